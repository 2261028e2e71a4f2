//! Which endpoints can take traffic, and whether there are enough of them.

use crate::k8s::object::Fields;
use crate::model::fact::{Backend, Endpoints, ServicePort};
use crate::model::{criteria::MinReplicas, verdict::Verdict};
use crate::text::count;
use k8s_openapi::api::core::v1::{EndpointSubset, ObjectReference};
use k8s_openapi::api::discovery::v1::{Endpoint, EndpointConditions};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

/// Reads an EndpointSlice or an Endpoints object. An entry that cannot be read is not usable.
pub fn read(object: &Value) -> Endpoints {
    let ports = object.items("ports").iter().filter(|port| port.integer("port").is_some_and(|number| number > 0));
    let mut endpoints = Endpoints { ports: ports.map(port_id).collect(), ..Endpoints::default() };
    for endpoint in object.items("endpoints") {
        match Endpoint::deserialize(endpoint).ok().and_then(usable_backend) {
            Some(backend) => endpoints.usable.push(backend),
            None => endpoints.unusable += 1,
        }
        endpoints.terminating += usize::from(endpoint.is_true("conditions.terminating"));
    }
    for subset in object.items("subsets").iter().filter_map(|subset| EndpointSubset::deserialize(subset).ok()) {
        let addresses = subset.addresses.into_iter().flatten();
        endpoints.usable.extend(addresses.map(|address| backend(address.target_ref, address.ip)));
        endpoints.unusable += subset.not_ready_addresses.map_or(0, |addresses| addresses.len());
    }
    endpoints
}

/// k8s.io/endpointslice/utils.go, podToEndpoint.
fn usable_backend(endpoint: Endpoint) -> Option<Backend> {
    // `publishNotReadyAddresses` forces `ready`, so only `serving` tells the truth then.
    let EndpointConditions { ready, serving, terminating } = endpoint.conditions.unwrap_or_default();
    let is_usable = ready != Some(false) && serving != Some(false) && terminating != Some(true);
    let address = endpoint.addresses.into_iter().next()?;
    is_usable.then(|| backend(endpoint.target_ref, address))
}

fn backend(target: Option<ObjectReference>, address: String) -> Backend {
    match target.and_then(|target| target.name).filter(|name| !name.is_empty()) {
        Some(pod) => Backend::Pod(pod.into()),
        None => Backend::Address { is_ipv6: address.contains(':'), address: address.into() },
    }
}

/// kube-proxy pairs a slice's port with a Service's by name and protocol, and passes over one that has no number:
/// pkg/proxy/endpointslicecache.go, endpointInfoByServicePort.
fn port_id(port: &Value) -> Box<str> {
    format!("{}/{}", port.text("name"), port["protocol"].as_str().unwrap_or("TCP")).into()
}

pub fn ports_of(service: &Value) -> Box<[ServicePort]> {
    let describe = |port: &Value| match (port["targetPort"].as_str(), port.text("name")) {
        (Some(target), _) => format!("{} (targetPort {target})", port["port"]),
        (None, "") => port["port"].to_string(),
        (None, name) => format!("{} (named {name})", port["port"]),
    };
    let ports = service.items("spec.ports").iter();
    ports.map(|port| ServicePort { id: port_id(port), description: describe(port).into() }).collect()
}

/// An EndpointSlice or an Endpoints object on its own.
pub fn ready(object: &Value, min_replicas: Option<MinReplicas>) -> Verdict {
    let endpoints = read(object);
    // The controller marks the slices of a headless Service, and any other Service has a port.
    let needs_a_port = object.label("endpointslice.kubernetes.io/managed-by")
        == Some("endpointslice-controller.k8s.io")
        && object.label("service.kubernetes.io/headless").is_none();
    if needs_a_port && endpoints.ports.is_empty() && !endpoints.usable.is_empty() {
        return Verdict::pending("its endpoints have none of their Service's ports");
    }
    verdict(&[&endpoints], &[], min_replicas)
}

/// Each of `ports` needs enough usable endpoints of its own. The controller lists a Pod that lacks a named `targetPort`
/// all the same, in a slice without that port: k8s.io/endpointslice/utils.go, getEndpointPorts.
pub fn verdict(slices: &[&Endpoints], ports: &[ServicePort], min_replicas: Option<MinReplicas>) -> Verdict {
    let overall = count_usable(slices.iter());
    let usable_for = |port: &ServicePort| {
        let with_port = slices.iter().filter(|slice| slice.ports.contains(&port.id));
        // Nearly always every slice has every port, and thousands of endpoints need not be counted again.
        if with_port.clone().count() == slices.len() { overall } else { count_usable(with_port) }
    };
    let scarcest = ports.iter().map(|port| (usable_for(port), port)).min_by_key(|(usable, _)| *usable);
    let usable = scarcest.map_or(overall, |(usable, _)| usable);
    let unusable: usize = slices.iter().map(|slice| slice.unusable).sum();
    let needed = min_replicas.map_or(1, |minimum| minimum.of(1));

    let mut reason = if usable == 0 { "no usable endpoint".into() } else { count(usable, "usable endpoint") };
    if let Some((_, port)) = scarcest.filter(|_| usable < overall) {
        reason += &format!(" for port {}, {} ready without that port", port.description, overall - usable);
    }
    if unusable > 0 {
        reason += &format!(", {unusable} not ready");
    }
    if needed > 1 {
        reason += &format!(", {needed} needed");
    }
    if usable >= needed { Verdict::ready(reason) } else { Verdict::pending(reason) }
}

/// A backend may be listed in several slices, and counts once.
fn count_usable<'a>(slices: impl Iterator<Item = &'a &'a Endpoints>) -> i64 {
    let distinct: BTreeSet<&Backend> = slices.flat_map(|slice| &slice.usable).collect();
    // With no Pod to tell by, one backend may be listed in both address families.
    let in_family = |ipv6: bool| {
        distinct
            .iter()
            .filter(|backend| matches!(backend, Backend::Address { is_ipv6, .. } if *is_ipv6 == ipv6))
            .count()
    };
    (distinct.len() - in_family(true).min(in_family(false))) as i64
}
