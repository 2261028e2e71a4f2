//! The labels by which a Service selects a workload's Pods, each as `key=value`.
//!
//! A StatefulSet's controller numbers its Pods in two labels. The number is taken off, on both sides, so that the Service
//! of one replica selects the StatefulSet.

use super::object::Fields;
use serde_json::Value;

const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
const JOB_NAMES: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];

/// Those of `template`, and those that the controller of this built-in kind adds.
pub fn of(kind: &str, name: &str, template: &Value) -> Vec<String> {
    let mut labels = unnumbered(template.at("metadata.labels")).0;
    match kind {
        "StatefulSet" => labels.extend([format!("{POD_NAME}={name}-"), format!("{POD_INDEX}=")]),
        "Job" => labels.extend(JOB_NAMES.map(|key| format!("{key}={name}"))),
        _ => {}
    }
    labels
}

/// The labels of a map, and the ordinal that they name.
pub fn unnumbered(map: &Value) -> (Vec<String>, Option<i64>) {
    let (mut labels, mut ordinal) = (Vec::new(), None);
    for (key, value) in map.as_object().into_iter().flatten() {
        let mut value = value.as_str().unwrap_or_default();
        let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
        if matches!(key.as_str(), POD_NAME | POD_INDEX) {
            ordinal = value[stem.len()..].parse().ok();
            value = stem;
        }
        labels.push(format!("{key}={value}"));
    }
    (labels, ordinal)
}

pub fn names_a_job(label: &str) -> bool {
    label.split_once('=').is_some_and(|(key, _)| JOB_NAMES.contains(&key))
}
