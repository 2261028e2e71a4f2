//! A job's state speaks of the present spec only once that is deployed.

use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

pub fn has_no_job(object: &Value) -> Option<String> {
    object.at("spec.job").is_null().then(String::new)
}

/// Suspending or upgrading stops a job as FINISHED, which is then no success.
pub fn undeployed(object: &Value) -> Option<String> {
    if object.text("spec.job.state") == "suspended" {
        return Some("the job is suspended".to_owned());
    }
    match object.text("status.reconciliationStatus.state") {
        "" | "DEPLOYED" => None,
        state => Some(with_error(&format!("reconciliation is {state}"), object)),
    }
}

pub fn job_ended(object: &Value) -> Option<String> {
    let state = object.text("status.jobStatus.state");
    let restart = &object.at("spec.flinkConfiguration")["kubernetes.operator.job.restart.failed"];
    let restarts = restart == "true" || restart == true;
    let has_ended = match state {
        // Deleting a cluster to restart it also writes FINISHED, which stays, with an error, if the restart fails.
        "FINISHED" => object.text("status.error").is_empty(),
        "CANCELED" => true,
        "FAILED" => !restarts,
        _ => false,
    };
    (has_ended && undeployed(object).is_none()).then(|| state.to_owned())
}

pub fn job_finished(object: &Value) -> Option<String> {
    job_ended(object).filter(|state| state == "FINISHED")
}

pub fn job_failed(object: &Value) -> Option<String> {
    let state = job_ended(object).filter(|state| state != "FINISHED")?;
    Some(with_error(&format!("job is {state}"), object))
}

pub fn rolled_back(object: &Value) -> Option<String> {
    let is_rolled_back = object.text("status.reconciliationStatus.state") == "ROLLED_BACK";
    (is_rolled_back && object.text("spec.job.state") != "suspended")
        .then(|| with_error("rolled back to the last stable spec", object))
}

fn with_error(reason: &str, object: &Value) -> String {
    join_present(reason, object.text("status.error"))
}
