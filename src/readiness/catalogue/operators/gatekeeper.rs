//! Each of Gatekeeper's Pods loads a template or a constraint by itself, and has an entry in `status.byPod`.

use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

pub fn unloaded(object: &Value) -> Option<String> {
    let pods = object.items("status.byPod");
    if pods.is_empty() {
        return Some("no Pod of Gatekeeper's has reported yet".into());
    }
    for pod in pods {
        if let Some(generation) = object.generation().filter(|it| pod.integer("observedGeneration").unwrap_or(0) < *it)
        {
            return Some(format!("{} has not caught up with generation {generation}", pod.text("id")));
        }
        if let Some(error) = pod.items("errors").first() {
            return Some(format!("{}: {}", pod.text("id"), join_present(error.text("code"), error.text("message"))));
        }
    }
    None
}

pub fn unenforced(object: &Value) -> Option<String> {
    let pod = object.items("status.byPod").iter().find(|pod| !pod.is_true("enforced"))?;
    Some(format!("{} does not enforce it yet", pod.text("id")))
}
