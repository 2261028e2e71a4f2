//! Argo CD, Argo Rollouts and Argo Workflows.

use super::evidence::{
    Conditions, Judged, annotation, enough, exists, expect, has_status, is_blank, not_suspended, pending_if,
    provisional_failure, rolled_out, state_is, within_progress_deadline, workload,
};
use crate::model::object::{Fields, join_present};
use crate::model::verdict::Verdict;
use serde_json::Value;

/// Never failed: Argo CD retries a sync, and a Degraded application often heals.
pub fn application(object: &Value) -> Judged {
    has_status(object)?;
    // These conditions have no status: being listed is what raises them.
    if let Some(error) = object.conditions().find(|condition| condition.kind().ends_with("Error")) {
        return Err(Verdict::pending(join_present(error.kind(), error.message())));
    }
    let operation = object.at("status.operationState");
    if !operation.is_null() {
        expect("the last sync", operation.text("phase"), "Succeeded", operation.text("message"))?;
    }
    pending_if(!object["operation"].is_null(), "a sync is requested")?;
    expect("sync status", object.text("status.sync.status"), "Synced", "")?;
    expect("health", object.text("status.health.status"), "Healthy", object.text("status.health.message"))?;
    Ok(Verdict::ready("Synced and Healthy"))
}

/// An Application has no observed generation, but its status repeats the source that was compared.
pub fn application_stale(object: &Value) -> Option<String> {
    let compared = object.at("status.sync.comparedTo");
    let field = if object.items("spec.sources").is_empty() { "source" } else { "sources" };
    (!compared.is_null() && !repeats(&compared[field], &object["spec"][field]))
        .then(|| "Argo CD has not compared the new source yet".to_owned())
}

/// Whether `copy` has all that `original` sets, allowing for the empty values that Go leaves out.
fn repeats(copy: &Value, original: &Value) -> bool {
    match original {
        Value::Object(fields) => fields.iter().all(|(key, value)| repeats(&copy[key], value)),
        Value::Array(items) => items.iter().enumerate().all(|(index, item)| repeats(&copy[index], item)),
        _ => copy == original || (copy.is_null() && (is_blank(original) || original == false)),
    }
}

pub fn application_set(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    conditions.forbid(&["ErrorOccurred", "RolloutProgressing"])?;
    conditions.require("ResourcesUpToDate")
}

pub fn rollout(object: &Value) -> Judged {
    has_status(object)?;
    let (phase, message) = (object.text("status.phase"), object.text("status.message"));
    // An invalid spec heals when the Service or template that it names appears.
    Conditions::of(object).forbid(&["InvalidSpec"])?;
    if object.is_true("status.abort") {
        return Err(provisional_failure(join_present("the rollout was aborted", message)));
    }
    within_progress_deadline(object)?;
    not_suspended(object)?;
    if let Some(pause) = object.items("status.pauseConditions").first() {
        return Err(Verdict::pending(join_present("paused", pause.text("reason"))));
    }
    pending_if(object.is_true("status.controllerPause"), "resuming from a pause")?;
    if !phase.is_empty() {
        return expect("phase", phase, "Healthy", message);
    }
    // Before 1.0 there is no phase.
    rolled_out(object)?;
    let promoted = ["status.stableRS", "status.canary.stableRS", "status.blueGreen.activeSelector"]
        .iter()
        .map(|path| object.text(path))
        .find(|hash| !hash.is_empty());
    pending_if(promoted != Some(object.text("status.currentPodHash")), "the new version is not promoted yet")?;
    enough(workload(object), "replicas available")
}

/// With `workloadRef` the Pod template lives in a Deployment, which has a generation of its own.
pub fn rollout_stale(object: &Value) -> Option<String> {
    let generation: i64 = annotation(object, "rollout.argoproj.io/workload-generation").parse().ok()?;
    (object.integer("status.workloadObservedGeneration")? != generation)
        .then(|| format!("the operator has not caught up with generation {generation} of the referenced workload"))
}

/// Workflow, AnalysisRun and Experiment.
pub fn run(object: &Value) -> Judged {
    let (phase, ended) = run_state(object);
    let reason = state_is("phase", phase, object.text("status.message"));
    match phase {
        "Succeeded" | "Successful" => Ok(Verdict::ready(reason)),
        _ if ended => Err(Verdict::failed(reason)),
        _ => Err(Verdict::pending(reason)),
    }
}

pub fn run_state(object: &Value) -> (&str, bool) {
    let phase = object.text("status.phase");
    (phase, matches!(phase, "Succeeded" | "Successful" | "Failed" | "Error" | "Inconclusive"))
}

/// Like a CronJob it only has to exist, but it can report that it is unable to run.
pub fn cron_workflow(object: &Value) -> Judged {
    Conditions::of(object).forbid(&["SpecError", "SubmissionError"])?;
    not_suspended(object)?;
    exists()
}
