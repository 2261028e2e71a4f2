//! The two Flink operators: FlinkCluster (flinkoperator.k8s.io), and Apache's FlinkDeployment and FlinkSessionJob.

use super::evidence::{Judged, Step, expect, has_status, pending_if, provisional_failure, state_is};
use crate::model::object::{Fields, join_present};
use crate::model::verdict::Verdict;
use serde_json::Value;

pub fn cluster(object: &Value) -> Judged {
    has_status(object)?;
    if object.at("spec.job").is_null() {
        return cluster_running(object);
    }
    // The job decides: by default a failed one leaves the cluster Running, and a successful one leaves it Stopped.
    let (state, ended) = cluster_job_state(object);
    let failures = object.items("status.components.job.failureReasons");
    let failures: Vec<_> = failures.iter().filter_map(Value::as_str).collect();
    let reason = state_is("job", state, &failures.join("; "));
    match state {
        "Running" => cluster_running(object).map(|_| Verdict::ready("job is Running")),
        "Succeeded" => Ok(Verdict::ready("job is Succeeded")),
        _ if ended => Err(Verdict::failed(reason)),
        _ => Err(Verdict::pending(reason)),
    }
}

fn cluster_running(object: &Value) -> Judged {
    let running = expect("cluster", object.text("status.state"), "Running", "")?;
    let components = object.at("status.components");
    // In Application mode the JobManager is the job's own Pod, and is not listed.
    let first = usize::from(object.text("spec.job.mode") == "Application");
    for name in &["jobManager", "jobManagerService", "taskManager"][first..] {
        // Older releases name a component after its workload.
        let component = components.get(name).unwrap_or_else(|| &components[format!("{name}StatefulSet")]);
        expect(name, component.text("state"), "Ready", "")?;
    }
    Ok(running)
}

pub fn cluster_job_state(object: &Value) -> (&str, bool) {
    let state = object.text("status.components.job.state");
    let restarts = object.text("spec.job.restartPolicy") == "FromSavepointOnFailure";
    let broke = matches!(state, "Failed" | "DeployFailed" | "Lost");
    (state, matches!(state, "Succeeded" | "Cancelled") || (broke && !restarts))
}

pub fn cluster_stale(object: &Value) -> Option<String> {
    // Older releases keep the revisions at the top of the status.
    let revisions = object["status"].get("revision").unwrap_or(&object["status"]);
    let next = revisions.text("nextRevision");
    (revisions.text("currentRevision") != next).then(|| format!("updating to revision {next}"))
}

pub fn deployment(object: &Value) -> Judged {
    let manager = expect("JobManager", object.text("status.jobManagerDeploymentStatus"), "READY", "");
    if object.at("spec.job").is_null() {
        reconciled(object)?;
        return match object.text("status.error") {
            "" => manager,
            error => Err(Verdict::pending(join_present("the operator reports an error", error))),
        };
    }
    let job = session_job(object)?;
    // A job that has finished no longer needs its JobManager.
    if object.text("status.jobStatus.state") != "FINISHED" {
        manager?;
    }
    Ok(job)
}

pub fn session_job(object: &Value) -> Judged {
    reconciled(object)?;
    let (state, ended) = apache_job_state(object);
    let reason = state_is("job", state, object.text("status.error"));
    match state {
        "FINISHED" => Ok(Verdict::ready(reason)),
        "RUNNING" if object.text("status.error").is_empty() => Ok(Verdict::ready(reason)),
        // The operator's own configuration, which we cannot see, may restart it.
        _ if ended => Err(provisional_failure(reason)),
        _ => Err(Verdict::pending(reason)),
    }
}

/// What runs is the current spec. Suspending or upgrading stops a job as FINISHED, which is then no success.
fn reconciled(object: &Value) -> Step {
    has_status(object)?;
    pending_if(object.text("spec.job.state") == "suspended", "the job is suspended")?;
    let error = object.text("status.error");
    match object.text("status.reconciliationStatus.state") {
        "ROLLED_BACK" => Err(provisional_failure(join_present("rolled back to the last stable spec", error))),
        "" => Ok(()),
        state => expect("reconciliation", state, "DEPLOYED", error).map(drop),
    }
}

pub fn apache_job_state(object: &Value) -> (&str, bool) {
    let state = object.text("status.jobStatus.state");
    let restart = &object.at("spec.flinkConfiguration")["kubernetes.operator.job.restart.failed"];
    let restarts = restart == "true" || restart == true;
    let ended = matches!(state, "FINISHED" | "CANCELED") || (state == "FAILED" && !restarts);
    (state, ended && reconciled(object).is_ok())
}
