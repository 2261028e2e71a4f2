//! Our own Pod and what stands or falls with it, which a selector must not wait for.

use crate::model::object::Fields;
use crate::model::resource::Resource;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct PodName {
    pub namespace: String,
    pub name: String,
}

pub struct OwnPod {
    pub pod: PodName,
    labels: Value,
    owner_uids: Vec<String>,
    /// The kind and name of the owner of our ReplicaSet.
    rollout: Option<(&'static str, String)>,
}

impl OwnPod {
    /// `object` is our Pod, or null if it could not be read.
    pub fn new(pod: PodName, object: &Value) -> Self {
        OwnPod {
            pod,
            labels: object.at("metadata.labels").clone(),
            owner_uids: object.owners().iter().map(|owner| owner.text("uid").to_owned()).collect(),
            rollout: rollout_of(object).map(|(kind, name)| (kind, name.to_owned())),
        }
    }

    /// Why `object` is ours, if it is. Our fellow Pods and Services can be deleted without us, but not become ready.
    pub fn claim(&self, resource: &Resource, object: &Value, for_deletion: bool) -> Option<&'static str> {
        let is_owner_uid = |uid: &str| !uid.is_empty() && self.owner_uids.iter().any(|own| own == uid);
        let is_rollout =
            |kind: &str, name: &str| self.rollout.as_ref().is_some_and(|own| own.0 == kind && own.1 == name);
        let is_owner =
            |owner: &Value| is_owner_uid(owner.text("uid")) || is_rollout(owner.text("kind"), owner.text("name"));
        if object.namespace() != self.pod.namespace {
            None
        } else if resource.is("Pod") && object.name() == self.pod.name {
            Some("it is our own Pod")
        } else if is_owner_uid(object.uid()) || is_rollout(&resource.kind, object.name()) {
            Some("it owns our own Pod")
        } else if for_deletion {
            None
        } else if resource.is("Service") {
            selects(object, &self.labels).then_some("it selects our own Pod")
        } else {
            let shares_owner = object.owners().iter().any(is_owner)
                || rollout_of(object).is_some_and(|(kind, name)| is_rollout(kind, name));
            (shares_owner && (resource.is("Pod") || resource.is("ReplicaSet")))
                .then_some("it has the same owner as our Pod")
        }
    }
}

fn selects(service: &Value, labels: &Value) -> bool {
    let selector = service.at("spec.selector").as_object();
    selector.is_some_and(|selector| !selector.is_empty() && selector.iter().all(|(key, value)| labels[key] == *value))
}

/// The kind and name of the workload that `pod` belongs to.
pub fn workload_of(pod: &Value) -> Option<(&str, &str)> {
    rollout_of(pod).or_else(|| pod.controller().map(|owner| (owner.text("kind"), owner.text("name"))))
}

/// A Deployment names each ReplicaSet after itself and a hash that the Pods carry, so one read tells both owners.
fn rollout_of(pod: &Value) -> Option<(&'static str, &str)> {
    let replica_set = pod.controller().filter(|owner| owner.text("kind") == "ReplicaSet")?.text("name");
    [("Deployment", "pod-template-hash"), ("Rollout", "rollouts-pod-template-hash")]
        .into_iter()
        .find_map(|(kind, label)| Some((kind, replica_set.strip_suffix(pod.label(label)?)?.strip_suffix('-')?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn pod(name: &str, replica_set: &str, hash: &str) -> Value {
        json!({"metadata": {"namespace": "shop", "name": name, "labels": {"app": "web", "pod-template-hash": hash},
            "ownerReferences": [{"kind": "ReplicaSet", "name": replica_set, "uid": replica_set, "controller": true}]}})
    }

    #[test]
    fn our_relatives_are_left_out_and_strangers_are_not() {
        let name = PodName { namespace: "shop".into(), name: "me".into() };
        let ourselves = OwnPod::new(name, &pod("me", "web-new", "new"));
        let named = |name: &str| json!({"metadata": {"namespace": "shop", "name": name, "uid": name}});
        let service =
            |selector| json!({"metadata": {"namespace": "shop", "name": "s"}, "spec": {"selector": selector}});
        for (kind, object, for_ready, for_deletion) in [
            ("Pod", named("me"), true, true),
            ("Pod", json!({"metadata": {"namespace": "other", "name": "me"}}), false, false),
            ("Pod", pod("twin", "web-new", "new"), true, false),
            ("Pod", pod("elder", "web-old", "old"), true, false),
            ("Pod", pod("stranger", "web-api-new", "new"), false, false),
            ("ReplicaSet", named("web-new"), true, true),
            ("Deployment", named("web"), true, true),
            ("StatefulSet", named("web"), false, false),
            ("Service", service(json!({"app": "web"})), true, false),
            ("Service", service(json!({"app": "web", "tier": "db"})), false, false),
            ("Service", service(json!({})), false, false),
        ] {
            let resource = Resource::from(crate::model::builtins::find(kind, None).unwrap());
            let claims = |deletion| ourselves.claim(&resource, &object, deletion).is_some();
            assert_eq!((claims(false), claims(true)), (for_ready, for_deletion), "{kind} {object}");
        }
    }
}
