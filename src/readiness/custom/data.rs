//! Databases, brokers, batch processing and storage.

use super::evidence::{
    Conditions, Judged, annotation, enough, expect, has_status, pending_if, provisional_failure, state_is,
};
use crate::model::object::{Fields, join_present};
use crate::model::verdict::Verdict;
use serde_json::Value;

/// Its Ready condition stays True through hibernation, so the phase and the instances decide.
pub fn cloudnative_pg(object: &Value) -> Judged {
    pending_if(annotation(object, "cnpg.io/hibernation") == "on", "hibernated")?;
    pending_if(annotation(object, "cnpg.io/reconciliationLoop") == "disabled", "reconciliation is disabled")?;
    let (phase, detail) = (object.text("status.phase"), object.text("status.phaseReason"));
    if phase.contains("unrecoverable") {
        return Err(provisional_failure(join_present(phase, detail)));
    }
    pending_if(phase.is_empty(), "no status yet")?;
    if phase != "Cluster in healthy state" {
        return Err(Verdict::pending(join_present(phase, detail)));
    }
    Conditions::of(object).agree(&["Ready"])?;
    enough(cloudnative_pg_instances(object), "instances ready")
}

pub fn cloudnative_pg_instances(object: &Value) -> (i64, i64) {
    (object.integer("status.readyInstances").unwrap_or(0), object.integer("spec.instances").unwrap_or(1))
}

/// CreateFailed, UpdateFailed and SyncFailed are only pending, since the next periodic sync may mend them.
pub fn zalando_postgres(object: &Value) -> Judged {
    match object.text("status.PostgresClusterStatus") {
        "Invalid" => Err(Verdict::failed("the manifest is invalid")),
        state => expect("cluster", state, "Running", ""),
    }
}

pub fn elasticsearch(object: &Value) -> Judged {
    let phase = object.text("status.phase");
    if phase == "Invalid" {
        return Err(provisional_failure("the spec is invalid".to_owned()));
    }
    expect("phase", phase, "Ready", "")?;
    enough(elasticsearch_nodes(object), "nodes available")?;
    expect("health", object.text("status.health"), "green", "")
}

pub fn elasticsearch_nodes(object: &Value) -> (i64, i64) {
    let counts = object.items("spec.nodeSets").iter().filter_map(|set| set.integer("count"));
    (object.integer("status.availableNodes").unwrap_or(0), counts.fold(0, i64::saturating_add).max(1))
}

pub fn rabbitmq(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    conditions.agree(&["ReconcileSuccess"])?;
    conditions.require("ClusterAvailable")?;
    conditions.require("AllReplicasReady")
}

/// Like a Flink job, it is ready while it runs and once it has succeeded.
pub fn spark(object: &Value) -> Judged {
    let (state, ended) = spark_state(object);
    let reason = state_is("application", state, object.text("status.applicationState.errorMessage"));
    match state {
        "RUNNING" => {
            let mut executors = object.at("status.executorState").as_object().into_iter().flatten();
            let has_executor = executors.any(|(_, state)| state == "RUNNING");
            pending_if(!has_executor && !object.is_true("spec.dynamicAllocation.enabled"), "no executor is running")?;
            Ok(Verdict::ready(reason))
        }
        "COMPLETED" => Ok(Verdict::ready(reason)),
        _ if ended => Err(Verdict::failed(reason)),
        _ => Err(Verdict::pending(reason)),
    }
}

/// FAILING and SUBMISSION_FAILED are not ends: the operator retries, or moves on to FAILED.
pub fn spark_state(object: &Value) -> (&str, bool) {
    let state = object.text("status.applicationState.state");
    (state, matches!(state, "COMPLETED" | "FAILED"))
}

/// An error is only a reason, since the snapshot controller keeps retrying.
pub fn snapshot(object: &Value) -> Judged {
    has_status(object)?;
    if object.is_true("status.readyToUse") {
        return Ok(Verdict::ready("ready to use"));
    }
    Err(Verdict::pending(join_present("not ready to use", object.text("status.error.message"))))
}
