//! What lint keeps of each object.

use super::recognise::is_gate;
use crate::k8s::builtins::{self, split_api_version};
use crate::k8s::object::Fields;
use crate::manifest::{hook::Hook, pod_template};
use serde_json::Value;
use std::fmt;

pub struct Object {
    pub group: String,
    pub kind: String,
    pub name: String,
    /// `None` is the release's, whatever that will be.
    pub namespace: Option<String>,
    pub labels: Value,
    /// Null unless it runs Pods.
    pub pod_labels: Value,
    /// Null unless it has a gate.
    pub pod_spec: Value,
    /// A Service's selector, or a ConfigMap's data.
    pub detail: Value,
    pub has_ttl: bool,
    pub hook: Hook,
}

impl Object {
    pub fn of(object: &Value, default_namespace: Option<&str>) -> Self {
        let (group, kind) = (split_api_version(object.text("apiVersion")).0, object.text("kind"));
        let pod = pod_template(object);
        let has_gate = pod.items("spec.initContainers").iter().chain(pod.items("spec.containers")).any(is_gate);
        Object {
            group: group.into(),
            kind: kind.into(),
            name: Some(object.name())
                .filter(|it| !it.is_empty())
                .unwrap_or(object.text("metadata.generateName"))
                .into(),
            namespace: Some(object.namespace()).filter(|it| !it.is_empty()).or(default_namespace).map(str::to_owned),
            labels: object.at("metadata.labels").clone(),
            pod_labels: pod.at("metadata.labels").clone(),
            pod_spec: if has_gate { pod["spec"].clone() } else { Value::Null },
            detail: match (group, kind) {
                ("", "Service") => object.at("spec.selector").clone(),
                ("", "ConfigMap") => object["data"].clone(),
                _ => Value::Null,
            },
            has_ttl: !object.at("spec.ttlSecondsAfterFinished").is_null(),
            hook: Hook::of(object),
        }
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind == kind && builtins::is_builtin_group(&self.group)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.kind.to_lowercase(), self.name)
    }
}
