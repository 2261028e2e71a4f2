//! Replica counters, named as a Deployment or a StatefulSet names them.

use crate::k8s::object::Fields;
use serde_json::Value;

fn first_integer(holder: &Value, paths: &[&str]) -> Option<i64> {
    paths.iter().find_map(|path| holder.integer(path))
}

/// How many were asked for. `status.replicas` does not say: it grows as the Pods are made.
fn requested(object: &Value) -> Option<i64> {
    first_integer(object, &["spec.replicas", "status.desiredReplicas", "status.desiredNumberScheduled"])
}

fn desired(object: &Value) -> Option<i64> {
    requested(object).or_else(|| object.integer("status.replicas"))
}

fn updated(status: &Value) -> Option<i64> {
    first_integer(status, &["updatedReplicas", "upToDateReplicas", "updatedNumberScheduled"])
}

fn available(status: &Value) -> Option<i64> {
    let total = status.integer("replicas").unwrap_or(0);
    first_integer(status, &["availableReplicas", "readyReplicas", "numberAvailable", "numberReady"])
        .or_else(|| Some(total.saturating_sub(status.integer("unavailableReplicas")?).max(0)))
        // A kind that counts updated replicas counts available ones too, and has left out a zero.
        .or_else(|| updated(status).map(|_| 0))
}

/// Available and desired replicas of any kind that shows how many are available.
pub fn replicas(object: &Value) -> Option<(i64, i64)> {
    Some((available(&object["status"])?, desired(object)?))
}

/// The first of the object's counters that shows missing replicas or an unfinished rollout.
pub fn shortfall(object: &Value) -> Option<String> {
    shortfall_in(&object["status"], desired(object)?)
}

fn shortfall_in(status: &Value, desired: i64) -> Option<String> {
    let total = status.integer("replicas");
    let counters = [
        (available(status), desired, "available"),
        (total, desired, "created"),
        (updated(status), desired.max(total.unwrap_or(0)), "updated"),
    ];
    counters.into_iter().find_map(|(have, want, what)| {
        have.filter(|have| *have < want).map(|have| format!("{have} of {want} replicas {what}"))
    })
}

/// An operator with several workloads often copies each one's counters into a field, or a list, of its status.
pub fn shortfall_of_part(object: &Value) -> Option<String> {
    object["status"].as_object()?.iter().find_map(|(field, value)| {
        let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let why =
            parts.iter().find_map(|part| shortfall_in(part, first_integer(part, &["desiredReplicas", "replicas"])?))?;
        Some(format!("{why} in status.{field}"))
    })
}

/// "3 of 3 replicas available", if the counters are full and show that they are about the current spec.
pub fn complete(object: &Value) -> Option<String> {
    let status = &object["status"];
    let (available, requested) = (available(status)?, requested(object)?);
    let is_current =
        status.integer("observedGeneration").is_some() || updated(status).is_some() || object.generation() == Some(1);
    let has_surplus = status.integer("replicas").is_some_and(|total| total > requested);
    (is_current && requested > 0 && available == requested && !has_surplus)
        .then(|| format!("{available} of {requested} replicas available"))
}
