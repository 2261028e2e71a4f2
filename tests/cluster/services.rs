//! Services, judged by their EndpointSlices, and the endpoint kinds themselves.

use crate::support::*;

fn set_endpoints(slice: &Object, endpoints: &[Value]) -> Object {
    slice.patch(json!({"endpoints": endpoints}))
}

fn endpoint_with(conditions: Value) -> Value {
    json!({"addresses": ["192.0.2.1"], "conditions": conditions})
}

#[test]
fn waits_on_only_unready_endpoints_and_passes_with_one_sick_backend_of_two() {
    let ns = Namespace::new();
    ns.create(service("db"));
    let slice = ns.create(endpoint_slice("db-a", "db", &[endpoint(1, false), endpoint(2, false)]));
    let mut gate = ns.gate("svc/db").start();
    gate.assert_waits("service/db");
    set_endpoints(&slice, &[endpoint(1, false), endpoint(2, true)]);
    gate.assert_passes();
}

#[test]
fn published_unready_addresses_do_not_count() {
    let ns = Namespace::new();
    ns.create(service("db").with_spec(json!({"publishNotReadyAddresses": true})));
    let slice = ns.create(endpoint_slice("db-a", "db", &[endpoint_with(json!({"ready": true, "serving": false}))]));
    let mut gate = ns.gate("svc/db").start();
    gate.assert_waits("service/db");
    set_endpoints(&slice, &[endpoint(1, true)]);
    gate.assert_passes();
}

#[test]
fn a_terminating_endpoint_does_not_count_and_absent_conditions_do() {
    let ns = Namespace::new();
    ns.create(service("db"));
    let leaving = endpoint_with(json!({"ready": true, "serving": true, "terminating": true}));
    let slice = ns.create(endpoint_slice("db-a", "db", &[leaving]));
    ns.gate("svc/db").look().assert_pending();
    set_endpoints(&slice, &[endpoint_with(json!({}))]);
    ns.gate("svc/db").run().assert_ready();
}

#[test]
fn only_its_own_slices_count() {
    let (ns, elsewhere) = (Namespace::new(), Namespace::new());
    ns.create(service("db"));
    ns.create(endpoint_slice("db", "cache", &[endpoint(1, true)]));
    elsewhere.create(endpoint_slice("db", "db", &[endpoint(1, true)]));
    let mut gate = ns.gate("svc/db").start();
    gate.assert_waits("service/db");
    ns.create(endpoint_slice("any-name", "db", &[endpoint(1, true)]));
    gate.assert_passes();
}

#[test]
fn a_slice_without_its_service_is_not_enough() {
    let ns = Namespace::new();
    ns.create(endpoint_slice("db-a", "db", &[endpoint(1, true)]));
    let mut gate = ns.gate("svc/db").start();
    gate.assert_waits("service/db");
    gate.assert_passes_on(&ns.create(service("db")));
}

#[test]
fn a_service_whose_slice_is_removed_is_pending_again() {
    let ns = Namespace::new();
    ns.create(service("db"));
    let slice = ns.create(endpoint_slice("db-a", "db", &[endpoint(1, true)]));
    let mut gate = ns.gate("svc/db\ncm/never").start();
    gate.wait_for_state("service/db", "ready");
    gate.assert_waits_after("service/db", || slice.delete());
}

#[test]
fn each_selected_service_needs_an_endpoint_in_its_own_namespace() {
    let (ns, other, label) = (Namespace::new(), Namespace::new(), format!("suite={}", unique("s")));
    ns.create(service("db").labelled(&label));
    other.create(service("db").labelled(&label));
    ns.create(endpoint_slice("db-a", "db", &[endpoint(1, true)]));
    let mut gate = ns.gate(&format!("svc -l {label} -A")).start();
    gate.assert_waits(&label);
    other.create(endpoint_slice("db-a", "db", &[endpoint(1, true)]));
    assert_eq!(gate.assert_passes().object_names(), ["db", "db"]);
}

#[test]
fn an_external_name_service_needs_only_to_exist() {
    let ns = Namespace::new();
    let spec = json!({"spec": {"type": "ExternalName", "externalName": "db.example.com"}});
    ns.gate("svc/db").start().assert_passes_on(&ns.create(manifest("v1", "Service", "db", spec)));
}

#[test]
fn a_load_balancer_address_is_needed_only_on_request() {
    let ns = Namespace::new();
    let web = ns.create(service("web").with_spec(json!({"type": "LoadBalancer", "clusterIP": null})));
    ns.create(endpoint_slice("web-a", "web", &[endpoint(1, true)]));
    for target in ["svc/web", "svc --all"] {
        let outcome = ns.gate(target).run().assert_ready();
        assert_contains(&outcome.target("service")["reason"].to_string(), &["its load balancer has no address yet"]);
    }
    let mut gate = ns.gate("svc/web --for=ready --for=jsonpath={.status.loadBalancer.ingress}").start();
    gate.assert_waits("service/web");
    gate.assert_passes_on(&web.set_status(json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.9"}]}})));
    assert_lacks(&ns.gate("svc/web").run().reasons(), &["load balancer"]);
}

#[test]
fn an_endpoint_slice_needs_one_usable_endpoint() {
    let ns = Namespace::new();
    let slice = ns.create(endpoint_slice("db-a", "db", &[endpoint(1, false)]));
    let mut gate = ns.gate("endpointslice/db-a").start();
    gate.assert_waits("db-a");
    gate.assert_passes_on(&set_endpoints(&slice, &[endpoint(1, true)]));
}

#[test]
fn an_endpoints_object_needs_one_ready_address() {
    let ns = Namespace::new();
    let subsets = |key: &str| json!({"subsets": [{key: [{"ip": "192.0.2.1"}], "ports": [{"port": 80}]}]});
    let endpoints = ns.create(manifest("v1", "Endpoints", "db", subsets("notReadyAddresses")));
    let mut gate = ns.gate("ep/db").start();
    gate.assert_waits("endpoints/db");
    gate.assert_passes_on(&endpoints.patch(subsets("addresses")));
}

#[test]
fn each_port_needs_a_usable_endpoint_of_its_own() {
    let ns = Namespace::new();
    let ports =
        json!([{"name": "web", "port": 80}, {"name": "dns", "port": 53, "protocol": "UDP", "targetPort": "dns"}]);
    ns.create(service("db").with_spec(json!({"ports": ports})));
    let slice = |name: &str, number: u8, ports: Value| {
        ns.create(endpoint_slice(name, "db", &[endpoint(number, true)]).with(json!({"ports": ports})))
    };
    slice("no-ports", 1, json!([]));
    slice("web-only", 2, json!([{"name": "web", "port": 8080}]));
    slice("other-protocol", 3, json!([{"name": "dns", "port": 53}]));
    slice("no-number", 4, json!([{"name": "dns", "protocol": "UDP"}]));
    let mut gate = ns.gate("svc/db").start();
    assert_contains(&gate.assert_waits("service/db"), &["no usable endpoint for port 53 (targetPort dns)"]);
    slice("dns-only", 5, json!([{"name": "dns", "port": 5353, "protocol": "UDP"}]));
    gate.assert_passes();
    ns.gate("svc/db --min-replicas=2").look().assert_pending();
}

#[test]
fn a_headless_service_with_no_ports_needs_only_an_endpoint() {
    let ns = Namespace::new();
    ns.create(service("db").with_spec(json!({"ports": []})));
    ns.create(endpoint_slice("db-a", "db", &[endpoint(1, true)]).with(json!({"ports": []})));
    ns.gate("svc/db").run().assert_ready();
}
