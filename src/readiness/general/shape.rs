//! What sort of thing an object is, as far as its kind and its spec show. That decides how much a word proves.

use super::words::{is_in, words};
use serde_json::Value;

fn ends_in(kind: &str, nouns: &str) -> bool {
    words(kind).last().is_some_and(|last| is_in(last, nouns))
}

/// A BackupJob is not ready until it has ended. A ScheduledBackup or a CronJob never ends.
pub fn runs_once(kind: &str) -> bool {
    let repeats = kind.starts_with("Cron") || kind.starts_with("Scheduled");
    !repeats && ends_in(kind, "job run task workflow build backup restore migration test scan experiment operation")
}

/// A start time is a hint only, since some services report one too.
pub fn may_run_once(kind: &str, object: &Value) -> bool {
    runs_once(kind)
        || ["startTime", "startedAt", "startTimestamp"].iter().any(|field| !object["status"][field].is_null())
}

/// Nothing suggests that it has Pods or machines to start, or a run to end, once its spec is applied.
pub fn is_configuration(kind: &str, object: &Value) -> bool {
    let starts_something = ends_in(kind, "cluster server instance deployment machine node")
        || describes_workload(&object["spec"], 3)
        || describes_workload(&object["status"], 0);
    !starts_something && !may_run_once(kind, object)
}

fn describes_workload(value: &Value, depth: usize) -> bool {
    // The last marks a resource that a cloud has to make.
    const WORKLOAD_FIELDS: &str =
        "replicas readyReplicas instances image containers podTemplate affinity tolerations requests forProvider";
    match value {
        Value::Object(fields) => fields
            .iter()
            .any(|(name, field)| is_in(name, WORKLOAD_FIELDS) || (depth > 0 && describes_workload(field, depth - 1))),
        Value::Array(items) => depth > 0 && items.iter().any(|item| describes_workload(item, depth - 1)),
        _ => false,
    }
}
