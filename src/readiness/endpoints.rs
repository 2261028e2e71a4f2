//! Which endpoints can take traffic, and whether there are enough of them.

use crate::model::check::MinReplicas;
use crate::model::fact::{Backend, Endpoints};
use crate::model::object::Fields;
use crate::model::text::count;
use crate::model::verdict::Verdict;
use k8s_openapi::api::core::v1::{EndpointSubset, ObjectReference};
use k8s_openapi::api::discovery::v1::{Endpoint, EndpointConditions};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

/// Reads an EndpointSlice or an Endpoints object. An entry that cannot be read is not usable.
pub fn read(object: &Value) -> Endpoints {
    let mut endpoints = Endpoints::default();
    for endpoint in object.items("endpoints") {
        match Endpoint::deserialize(endpoint).ok().and_then(usable_backend) {
            Some(backend) => endpoints.usable.push(backend),
            None => endpoints.unusable += 1,
        }
    }
    for subset in object.items("subsets").iter().filter_map(|subset| EndpointSubset::deserialize(subset).ok()) {
        let addresses = subset.addresses.into_iter().flatten();
        endpoints.usable.extend(addresses.map(|address| backend(address.target_ref, address.ip)));
        endpoints.unusable += subset.not_ready_addresses.map_or(0, |addresses| addresses.len());
    }
    endpoints
}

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

pub fn verdict<'a>(slices: impl IntoIterator<Item = &'a Endpoints>, min_replicas: Option<MinReplicas>) -> Verdict {
    let (mut distinct, mut unusable) = (BTreeSet::new(), 0);
    for slice in slices {
        distinct.extend(&slice.usable);
        unusable += slice.unusable;
    }
    // With no Pod to tell by, one backend may be listed in both address families.
    let in_family = |ipv6: bool| {
        distinct
            .iter()
            .filter(|backend| matches!(backend, Backend::Address { is_ipv6, .. } if *is_ipv6 == ipv6))
            .count()
    };
    let usable = (distinct.len() - in_family(true).min(in_family(false))) as i64;
    let needed = min_replicas.map_or(1, |minimum| minimum.of(1));
    let mut reason = if usable == 0 { "no usable endpoint".into() } else { count(usable, "usable endpoint") };
    if unusable > 0 {
        reason += &format!(", {unusable} not ready");
    }
    if needed > 1 {
        reason += &format!(", {needed} needed");
    }
    if usable >= needed { Verdict::ready(reason) } else { Verdict::pending(reason) }
}
