//! Replica counters, named as a Deployment names them.

use crate::model::object::Fields;
use serde_json::Value;

fn first_integer(object: &Value, paths: &[&str]) -> Option<i64> {
    paths.iter().find_map(|path| object.integer(path))
}

fn desired_replicas(object: &Value) -> Option<i64> {
    first_integer(object, &["spec.replicas", "status.desiredReplicas", "status.replicas"])
}

/// Available and desired replicas of any kind that shows how many are available.
pub fn replicas(object: &Value) -> Option<(i64, i64)> {
    let total = object.integer("status.replicas").unwrap_or(0);
    let available = first_integer(object, &["status.availableReplicas", "status.readyReplicas"])
        .or_else(|| Some(total.saturating_sub(object.integer("status.unavailableReplicas")?).max(0)))
        // A kind that counts updated replicas counts available ones too, and has left out a zero.
        .or_else(|| object.integer("status.updatedReplicas").map(|_| 0));
    Some((available?, desired_replicas(object)?))
}

/// The first of the object's counters that shows missing replicas or an unfinished rollout.
pub fn shortfall(object: &Value) -> Option<String> {
    let desired = desired_replicas(object)?;
    let total = object.integer("status.replicas");
    let updated = first_integer(object, &["status.updatedReplicas", "status.upToDateReplicas"]);
    let counters = [
        (replicas(object).map(|(available, _)| available), desired, "available"),
        (total, desired, "created"),
        (updated, desired.max(total.unwrap_or(0)), "updated"),
    ];
    counters.into_iter().find_map(|(have, want, what)| {
        have.filter(|have| *have < want).map(|have| format!("{have} of {want} replicas {what}"))
    })
}
