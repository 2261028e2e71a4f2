//! What lint keeps of each object.

use super::recognise::is_gate;
use crate::k8s::builtins::{self, split_api_version};
use crate::k8s::{object::Fields, selector::Selector};
use crate::manifest::{hook::Hook, pod_template};
use serde_json::Value;
use std::fmt;

type Labels = Vec<(String, String)>;

pub struct Object {
    pub group: String,
    pub kind: String,
    pub name: String,
    /// `None` is the release's, whatever that will be.
    pub namespace: Option<String>,
    pub labels: Labels,
    /// `None` unless it runs Pods.
    pub pod_labels: Option<Labels>,
    /// As JSON text, which is far smaller than a map, and only if it has a gate.
    pod_spec: Option<Box<str>>,
    /// A Service's.
    pub selector: Option<Selector>,
    /// A ConfigMap's.
    pub data: Value,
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
            labels: labels_of(object).unwrap_or_default(),
            pod_labels: labels_of(pod),
            pod_spec: has_gate.then(|| pod["spec"].to_string().into()),
            selector: Selector::from_mapping(object.at("spec.selector"))
                .ok()
                .filter(|_| (group, kind) == ("", "Service")),
            data: if (group, kind) == ("", "ConfigMap") { object["data"].clone() } else { Value::Null },
            has_ttl: !object.at("spec.ttlSecondsAfterFinished").is_null(),
            hook: Hook::of(object),
        }
    }

    /// Null unless it has a gate.
    pub fn pod_spec(&self) -> Value {
        self.pod_spec.as_deref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind == kind && builtins::is_builtin_group(&self.group)
    }
}

fn labels_of(object: &Value) -> Option<Labels> {
    let labels = object.at("metadata.labels").as_object()?.iter();
    Some(labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect())
}

impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.kind.to_lowercase(), self.name)
    }
}
