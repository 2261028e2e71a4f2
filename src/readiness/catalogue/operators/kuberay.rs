use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

/// Either count is left out when it is zero, and a cluster may be a head alone.
pub fn missing_workers(object: &Value) -> Option<String> {
    let desired = object.integer("status.desiredWorkerReplicas")?;
    // Before 1.2, which also brought the times of transitions, only running workers are counted.
    let running = object.integer("status.availableWorkerReplicas");
    let before_1_2 = running.filter(|_| object.at("status.stateTransitionTimes").is_null());
    let ready = object.integer("status.readyWorkerReplicas").or(before_1_2).unwrap_or(0);
    (ready < desired).then(|| format!("{ready} of {desired} workers ready"))
}

pub fn unsettled_application(object: &Value) -> Option<String> {
    let applications = object.at("status.activeServiceStatus.applicationStatuses").as_object()?;
    let (name, application) = applications.iter().find(|(_, application)| application["status"] != "RUNNING")?;
    Some(join_present(&format!("application {name} is {}", application.text("status")), application.text("message")))
}

pub fn stopped_job(object: &Value) -> Option<String> {
    let is_stopped =
        object.text("status.jobDeploymentStatus") == "Complete" && object.text("status.jobStatus") == "STOPPED";
    is_stopped.then(|| "the job was stopped".to_owned())
}
