use super::{Table, check};
use crate::model::verdict::State::{Pending, Ready};

#[rustfmt::skip]
pub const CASES: Table = &[
    ("GatewayClass.gateway.networking.k8s.io", &[
        (Ready, "Accepted", "status: {conditions: [Accepted=True]}"),
        (Pending, "Unknown", "status: {conditions: [Accepted=Unknown/Pending]}"),
    ]),
    ("Gateway.gateway.networking.k8s.io", &[
        (Ready, "Programmed",
            "status: {conditions: [Accepted=True, Programmed=True], listeners: [{conditions: [Conflicted=False]}]}"),
        (Pending, "Programmed is not reported", "status: {conditions: [Accepted=True]}"),
        (Pending, "listener tls: ResolvedRefs",
            "status: {conditions: [Programmed=True], listeners: [{name: tls, conditions: [ResolvedRefs=False]}]}"),
    ]),
    ("HTTPRoute.gateway.networking.k8s.io", &[
        (Ready, "accepted",
            "metadata: {namespace: shop}, spec: {parentRefs: [{name: a}]}, status: {parents: [{parentRef: {name: a, \
             namespace: shop}, conditions: [Accepted=True]}]}"),
        (Pending, "a: has not seen",
            "metadata: {namespace: shop}, spec: {parentRefs: [{name: a, namespace: edge}]}, status: {parents: \
             [{parentRef: {name: a}, conditions: [Accepted=True]}]}"),
        (Ready, "accepted",
            "spec: {parentRefs: [{name: a}]}, status: {parents: [{parentRef: {name: gone}}, {parentRef: {name: a}, \
             conditions: [Accepted=True]}]}"),
        (Pending, "b: has not seen",
            "spec: {parentRefs: [{name: a}, {name: b}]}, status: {parents: [{parentRef: {name: a}, conditions: \
             [Accepted=True]}]}"),
        (Pending, "BackendNotFound",
            "status: {parents: [{conditions: [Accepted=True, ResolvedRefs=False/BackendNotFound]}]}"),
        (Pending, "PartiallyInvalid", "status: {parents: [{conditions: [Accepted=True, PartiallyInvalid=True]}]}"),
        (Pending, "before the last change",
            "metadata: {generation: 5}, status: {parents: [{conditions: [Accepted=True@4]}]}"),
    ]),
    ("GRPCRoute.gateway.networking.k8s.io", &[
        (Ready, "accepted", "status: {parents: [{conditions: [Accepted=True]}]}"),
        (Pending, "no parent", "status: {parents: []}"),
    ]),
    ("BackendTLSPolicy.gateway.networking.k8s.io", &[
        (Ready, "accepted", "status: {ancestors: [{conditions: [Accepted=True]}]}"),
        (Pending, "b: Accepted is False",
            "status: {ancestors: [{conditions: [Accepted=True]}, {ancestorRef: {name: b}, conditions: \
             [Accepted=False]}]}"),
    ]),
    ("Route.route.openshift.io", &[
        (Ready, "admitted", "status: {ingress: [{conditions: [Admitted=True]}]}"),
        (Pending, "router inner",
            "status: {ingress: [{conditions: [Admitted=True]}, {routerName: inner, conditions: [Admitted=False]}]}"),
    ]),
];

#[test]
fn verdicts() {
    check(CASES);
}
