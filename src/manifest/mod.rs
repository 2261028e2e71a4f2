//! Kubernetes objects as they are written in files. `-f`, `judge` and `lint` all read them through here.

mod documents;
pub mod hook;
mod reader;

pub use reader::{Reader, has_manifest_extension};

use crate::k8s::{builtins::split_api_version, object::Fields};
use serde_json::Value;

/// The Pod, or the template of the Pods, that `object` runs. Null if it has none.
pub fn pod_template(object: &Value) -> &Value {
    match (split_api_version(object.text("apiVersion")).0, object.text("kind")) {
        ("", "Pod") => object,
        ("batch", "CronJob") => object.at("spec.jobTemplate.spec.template"),
        // Custom workloads, such as an Argo Rollout, have theirs where a Deployment has.
        _ => object.at("spec.template"),
    }
}
