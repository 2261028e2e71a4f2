//! What lint keeps of each object, and when Helm or Argo CD would apply it.

use super::container::is_gate;
use crate::model::builtins::{self, split_api_version};
use crate::model::object::Fields;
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
    pub order: Order,
}

/// Everything here is in lower case and without dashes, so that the words of the two tools are alike.
pub struct Order {
    /// Empty unless it is a hook.
    pub events: Vec<String>,
    pub is_helm_hook: bool,
    /// Its weight, or its sync wave.
    pub rank: i64,
    pub is_deleted_on_success: bool,
}

/// When an object is made in the course of a deployment.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Phase {
    Before,
    Main,
    After,
}

impl Object {
    pub fn of(object: &Value, default_namespace: Option<&str>) -> Self {
        let (group, kind) = (split_api_version(object.text("apiVersion")).0, object.text("kind"));
        let pod = match (group, kind) {
            ("", "Pod") => object,
            ("batch", "CronJob") => object.at("spec.jobTemplate.spec.template"),
            _ => object.at("spec.template"),
        };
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
            order: Order::of(object),
        }
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind == kind && builtins::is_builtin_group(&self.group)
    }
}

impl Order {
    fn of(object: &Value) -> Self {
        let words = |name: &str| -> Vec<String> {
            let words = object.annotation(name).unwrap_or_default().split(',');
            words.map(|word| word.trim().to_lowercase().replace('-', "")).filter(|word| !word.is_empty()).collect()
        };
        let number = |name: &str| object.annotation(name)?.trim().parse().ok();
        let of_helm = words("helm.sh/hook");
        let policies = [words("helm.sh/hook-delete-policy"), words("argocd.argoproj.io/hook-delete-policy")].concat();
        Order {
            is_helm_hook: !of_helm.is_empty(),
            events: if of_helm.is_empty() { words("argocd.argoproj.io/hook") } else { of_helm },
            rank: number("argocd.argoproj.io/sync-wave").or(number("helm.sh/hook-weight")).unwrap_or(0),
            is_deleted_on_success: policies.iter().any(|policy| policy == "hooksucceeded"),
        }
    }

    pub fn has(&self, events: &[&str]) -> bool {
        self.events.iter().any(|event| events.contains(&event.as_str()))
    }

    /// In an install if it has a part in that, else in an upgrade. `None` for a hook of a test, a deletion or a rollback.
    pub fn phase(&self) -> Option<Phase> {
        let phases = [
            (self.has(&["preinstall", "presync"]), Phase::Before),
            (self.events.is_empty() || self.has(&["sync"]), Phase::Main),
            (self.has(&["postinstall", "postsync"]), Phase::After),
            (self.has(&["preupgrade"]), Phase::Before),
            (self.has(&["postupgrade"]), Phase::After),
        ];
        phases.into_iter().find_map(|(is_in_it, phase)| is_in_it.then_some(phase))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.kind.to_lowercase(), self.name)
    }
}
