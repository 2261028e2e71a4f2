//! Our own Pod and what stands or falls with it, which a selector must not wait for.

use crate::k8s::owners::{self, Owner};
use crate::k8s::{object::Fields, resource::Resource};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct PodName {
    pub namespace: String,
    pub name: String,
}

impl PodName {
    pub fn is(&self, namespace: &str, name: &str) -> bool {
        self.namespace == namespace && self.name == name
    }
}

pub struct OwnPod {
    pub pod: PodName,
    labels: Value,
    owner_uids: Vec<String>,
    /// Its kind and name.
    workload: Option<(String, String)>,
}

impl OwnPod {
    /// `object` is our Pod, or null if it could not be read.
    pub fn new(pod: PodName, object: &Value) -> Self {
        OwnPod {
            pod,
            labels: object.at("metadata.labels").clone(),
            owner_uids: owners::all(object).map(|owner| owner.uid.to_owned()).collect(),
            workload: owners::workload(object).map(|owner| (owner.kind.to_owned(), owner.name.to_owned())),
        }
    }

    /// For an object in our namespace.
    pub fn is_or_belongs_to(&self, kind: &str, name: &str) -> bool {
        (kind, name) == ("Pod", &self.pod.name)
            || self.workload.as_ref().is_some_and(|own| own.0 == kind && own.1 == name)
    }

    /// Why `object` is ours, if it is. Our fellow Pods and Services can be deleted without us, but not become ready.
    pub fn claim(&self, resource: &Resource, object: &Value, for_deletion: bool) -> Option<&'static str> {
        let is_owner_uid = |uid: &str| !uid.is_empty() && self.owner_uids.iter().any(|own| own == uid);
        let is_workload =
            |kind: &str, name: &str| self.workload.as_ref().is_some_and(|own| own.0 == kind && own.1 == name);
        let is_owner = |owner: Owner| is_owner_uid(owner.uid) || is_workload(owner.kind, owner.name);
        if object.namespace() != self.pod.namespace {
            None
        } else if resource.is("Pod") && object.name() == self.pod.name {
            Some("it is our own Pod")
        } else if is_owner_uid(object.uid()) || is_workload(&resource.kind, object.name()) {
            Some("it owns our own Pod")
        } else if for_deletion {
            None
        } else if resource.is("Service") {
            selects(object, &self.labels).then_some("it selects our own Pod")
        } else {
            let shares_owner = owners::all(object).chain(owners::workload(object)).any(is_owner);
            (shares_owner && (resource.is("Pod") || resource.is("ReplicaSet")))
                .then_some("it has the same owner as our Pod")
        }
    }
}

fn selects(service: &Value, labels: &Value) -> bool {
    let selector = service.at("spec.selector").as_object();
    selector.is_some_and(|selector| !selector.is_empty() && selector.iter().all(|(key, value)| labels[key] == *value))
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
            let resource = Resource::from(crate::k8s::builtins::find(kind, None).unwrap());
            let claims = |deletion| ourselves.claim(&resource, &object, deletion).is_some();
            assert_eq!((claims(false), claims(true)), (for_ready, for_deletion), "{kind} {object}");
        }
    }
}
