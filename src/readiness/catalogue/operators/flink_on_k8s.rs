//! A FlinkCluster has no conditions and no observed generation.

use crate::k8s::object::{Fields, join_present};
use crate::readiness::general;
use serde_json::Value;

pub fn has_job(object: &Value) -> Option<String> {
    object.at("spec.job").is_object().then(String::new)
}

pub fn updating(object: &Value) -> Option<String> {
    // Older releases keep the revisions at the top of the status.
    let revisions = object["status"].get("revision").unwrap_or(&object["status"]);
    let next = revisions.text("nextRevision");
    (revisions.text("currentRevision") != next).then(|| format!("updating to revision {next}"))
}

pub fn not_running(object: &Value) -> Option<String> {
    if !general::has_status(object) {
        return None;
    }
    if object.text("status.state") != "Running" {
        return Some(state_of("cluster", &object["status"]));
    }
    let components = object.at("status.components");
    // In Application mode the JobManager is the job's own Pod, and is not listed.
    let first = usize::from(object.text("spec.job.mode") == "Application");
    for name in &["jobManager", "jobManagerService", "taskManager"][first..] {
        // Older releases name a component after its workload.
        let component = components.get(name).unwrap_or_else(|| &components[format!("{name}StatefulSet")]);
        if component.text("state") != "Ready" {
            return Some(state_of(name, component));
        }
    }
    // The one edit that shows before the operator has seen it.
    let (ready, desired) =
        (components.integer("taskManager.readyReplicas")?, object.integer("spec.taskManager.replicas")?);
    (ready != desired).then(|| format!("{ready} TaskManagers are ready, and the spec asks for {desired}"))
}

fn state_of(name: &str, part: &Value) -> String {
    format!("{name} is {}", part["state"].as_str().unwrap_or("not reported yet"))
}

/// The job broke and will not be restarted, or was cancelled on request.
pub fn job_failed(object: &Value) -> Option<String> {
    let job = object.at("status.components.job");
    let is_final = match job.text("state") {
        "Failed" | "DeployFailed" | "Lost" => object.text("spec.job.restartPolicy") != "FromSavepointOnFailure",
        "Cancelled" => object.is_true("spec.job.cancelRequested") || is_cancelled_by_control(object),
        _ => false,
    };
    let failures: Vec<_> = job.items("failureReasons").iter().filter_map(Value::as_str).collect();
    is_final.then(|| join_present(&state_of("job", job), &failures.join("; ")))
}

fn is_cancelled_by_control(object: &Value) -> bool {
    // The last control stays in the status through later updates.
    object.text("status.control.name") == "job-cancel" && !is_stopped_for_update(object)
}

/// An update stops the job with a savepoint, and then submits it again (`cancelledForUpdate`).
fn is_stopped_for_update(object: &Value) -> bool {
    object.text("status.savepoint.triggerReason") == "update"
}

pub fn job_cancelled(object: &Value) -> Option<String> {
    let is_cancelled = object.text("status.components.job.state") == "Cancelled";
    (is_cancelled && !is_stopped_for_update(object)).then(|| "job is Cancelled".to_owned())
}

pub fn job_ended(object: &Value) -> Option<String> {
    let state = object.text("status.components.job.state");
    (state == "Succeeded" || job_failed(object).or_else(|| job_cancelled(object)).is_some()).then(|| state.to_owned())
}
