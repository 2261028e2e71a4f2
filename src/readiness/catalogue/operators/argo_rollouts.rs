//! A Rollout, as `GetRolloutPhase` reads it.

use crate::k8s::object::{Fields, join_present};
use crate::readiness::general;
use serde_json::Value;

/// With `workloadRef` the Pod template lives in a Deployment, which has a generation of its own.
pub fn workload_unseen(object: &Value) -> Option<String> {
    let annotation = &object.at("metadata.annotations")["rollout.argoproj.io/workload-generation"];
    let generation: i64 = annotation.as_str()?.parse().ok()?;
    (object.integer("status.workloadObservedGeneration")? != generation)
        .then(|| format!("the operator has not caught up with generation {generation} of the referenced workload"))
}

pub fn given_up(object: &Value) -> Option<String> {
    // An invalid spec heals when the Service or template that it names appears. Until then, the rest is left over.
    if object.condition("InvalidSpec").is_some_and(|invalid| invalid.is_true()) {
        return None;
    }
    if object.is_true("status.abort") {
        return Some(join_present("the rollout was aborted", object.text("status.message")));
    }
    let progress = object.condition("Progressing")?;
    (progress.reason() == "ProgressDeadlineExceeded").then(|| progress.detail())
}

/// Before 1.0 there is no phase.
pub fn unfinished_without_phase(object: &Value) -> Option<String> {
    if !object.text("status.phase").is_empty() || !general::has_status(object) {
        return None;
    }
    let hashes = ["status.stableRS", "status.canary.stableRS", "status.blueGreen.activeSelector"];
    let promoted = hashes.iter().map(|path| object.text(path)).find(|hash| !hash.is_empty());
    let desired = object.integer("spec.replicas").unwrap_or(1);
    if promoted != Some(object.text("status.currentPodHash")) {
        return Some("the new version is not promoted yet".to_owned());
    }
    if desired > 0 && object.integer("status.availableReplicas").is_none() {
        return Some(format!("0 of {desired} replicas available"));
    }
    general::shortfall(object)
}
