//! What a workload says of its Pods: which they are, and how to tell those of its current revision.

use crate::k8s::{object::Fields, resource::Resource, selector::Selector};
use crate::model::fact::{PodSet, Template};
use serde_json::Value;

pub const DEPLOYMENT_REVISION: &str = "deployment.kubernetes.io/revision";

pub fn of(resource: &Resource, object: &Value) -> Option<PodSet> {
    let selector = Some(object.at("spec.selector")).filter(|_| resource.is_workload())?;
    let counter = |name: &str| object.at("status").integer(name);
    let desired = object.integer("spec.replicas").or(counter("desiredNumberScheduled")).unwrap_or(1);
    let refusal = object.condition("ReplicaFailure").filter(|it| it.is_true() && it.reason() == "FailedCreate");
    Some(PodSet {
        selector: Selector::from_mapping(selector).ok()?.to_string().into(),
        desired: if object.is_true("spec.suspend") { 0 } else { desired },
        created: counter("replicas").or(counter("currentNumberScheduled")).unwrap_or(0),
        updated: counter("updatedReplicas").or(counter("updatedNumberScheduled")).unwrap_or(0),
        generation: object.generation().unwrap_or(0),
        template: template(resource, object),
        cannot_create: refusal.map(|refusal| crate::text::abridge(refusal.message(), 500).into()),
    })
}

fn template(resource: &Resource, object: &Value) -> Template {
    let annotation = |name: &str| object.annotation(name).unwrap_or_default().into();
    match resource.kind.as_str() {
        "Job" => Template::Only,
        _ if object.integer("status.observedGeneration") < object.generation() => Template::Unobserved,
        "Deployment" => Template::Deployment { revision: annotation(DEPLOYMENT_REVISION) },
        "StatefulSet" => Template::StatefulSet {
            hash: object.text("status.updateRevision").into(),
            is_ordered: object.text("spec.podManagementPolicy") != "Parallel",
        },
        "DaemonSet" => Template::DaemonSet { generation: annotation("deprecated.daemonset.template.generation") },
        _ => Template::Only,
    }
}
