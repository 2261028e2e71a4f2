//! Jobs. Only conditions decide, since the counters mean different things under each completion mode and policy.

use super::true_condition;
use crate::k8s::object::Fields;
use crate::model::verdict::Verdict;
use crate::text::count;
use serde_json::Value;

/// pkg/controller/job/util/utils.go, FinishedCondition.
pub fn has_ended(job: &Value) -> bool {
    true_condition(job, &["Complete", "Failed"]).is_some()
}

/// pkg/controller/job/util/utils.go, IsJobSucceeded. FailureTarget announces Failed, which waits for the Pods to stop:
/// k8s.io/api/batch/v1/types.go.
pub fn ready(job: &Value) -> Verdict {
    if let Some(failure) = true_condition(job, &["Failed", "FailureTarget"]) {
        let detail = failure.detail();
        return Verdict::failed(if detail.is_empty() { "the Job failed".into() } else { detail });
    }
    if true_condition(job, &["Complete"]).is_some() {
        return Verdict::ready("complete");
    }
    if job.is_true("spec.suspend") {
        return Verdict::pending("suspended");
    }
    let counter = |name: &str| job.at("status").integer(name).unwrap_or(0);
    let past = ["succeeded", "failed"].into_iter().filter(|name| counter(name) > 0);
    let past: String = past.map(|name| format!(", {} {name}", counter(name))).collect();
    let running = if counter("active") > 0 { count(counter("active"), "Pod") } else { "no Pod".into() };
    Verdict::pending(format!("not complete: {running} active{past}"))
}
