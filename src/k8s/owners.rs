//! Whose an object is.

use super::{builtins::split_api_version, object::Fields};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Owner<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    /// Empty if the owner is known only by its name.
    pub uid: &'a str,
}

impl<'a> Owner<'a> {
    fn of(reference: &'a Value) -> Self {
        let (group, _) = split_api_version(reference.text("apiVersion"));
        Owner { group, kind: reference.text("kind"), name: reference.text("name"), uid: reference.text("uid") }
    }

    pub fn is(&self, kind: &str, name: &str) -> bool {
        (self.kind, self.name) == (kind, name)
    }
}

pub fn all(object: &Value) -> impl Iterator<Item = Owner<'_>> {
    object.items("metadata.ownerReferences").iter().map(Owner::of)
}

pub fn controller(object: &Value) -> Option<Owner<'_>> {
    object.items("metadata.ownerReferences").iter().find(|owner| owner.is_true("controller")).map(Owner::of)
}

pub fn controller_of_kind<'a>(object: &'a Value, kind: &str) -> Option<Owner<'a>> {
    controller(object).filter(|owner| owner.kind == kind)
}

/// The workload that `pod` belongs to: its controller or, for a ReplicaSet's Pod, the ReplicaSet's.
///
/// We may not be allowed to read ReplicaSets. But a Deployment or an Argo Rollout names each after itself and a hash that
/// the Pods carry, so the Pod tells both owners.
pub fn workload(pod: &Value) -> Option<Owner<'_>> {
    const ROLLOUTS: [(&str, &str, &str); 2] =
        [("apps", "Deployment", "pod-template-hash"), ("argoproj.io", "Rollout", "rollouts-pod-template-hash")];
    let controller = controller(pod)?;
    for (group, kind, label) in ROLLOUTS {
        let name = pod.label(label).and_then(|hash| controller.name.strip_suffix(hash)?.strip_suffix('-'));
        if let ("ReplicaSet", Some(name)) = (controller.kind, name) {
            return Some(Owner { group, kind, name, uid: "" });
        }
    }
    Some(controller)
}

/// Whether a Pod that `owner` selects is its own. A migration Job's Pod often has a Deployment's labels.
pub fn owns(owner: &Owner, pod: &Value) -> bool {
    // One with no controller is about to be adopted.
    let (Some(controller), Some(workload)) = (controller(pod), workload(pod)) else { return true };
    match owner.kind {
        // A ReplicaSet that is named after no Deployment may be one that it adopted.
        "Deployment" => workload.is("Deployment", owner.name) || workload.kind == "ReplicaSet",
        _ => controller.uid == owner.uid,
    }
}
