//! What a CloudNativePG status says in a sentence, or by leaving a count out.

use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

/// The phase has been worded in more than one way.
pub fn unrecoverable(object: &Value) -> Option<String> {
    let phase = object.text("status.phase");
    phase.contains("unrecoverable").then(|| join_present(phase, object.text("status.phaseReason")))
}

/// `instances` counts Pods whether or not they are ready, so it must not serve `minReplicas`.
pub fn pooler_short(object: &Value) -> Option<String> {
    let (created, desired) =
        (object.integer("status.instances").unwrap_or(0), object.integer("spec.instances").unwrap_or(1));
    (created != desired).then(|| format!("{created} Pods are created, and the spec asks for {desired}"))
}
