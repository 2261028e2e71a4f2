//! Replica counters, named as a Deployment or a StatefulSet names them.

use super::words::{has_any, words};
use crate::k8s::object::Fields;
use serde_json::Value;

const CAPACITY: &str =
    "addresses ips ports slots bytes capacity storage memory cpu cpus gpus connections size licenses quota";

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
    let status = &object["status"];
    desired(object).and_then(|desired| shortfall_in(status, desired)).or_else(|| other_shortfall(status))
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
pub fn shortfall_of_part(part: &Value) -> Option<String> {
    let desired = first_integer(part, &["desiredReplicas", "replicas"]);
    desired.and_then(|desired| shortfall_in(part, desired)).or_else(|| other_shortfall(part))
}

/// Counters of anything else that are named in pairs, such as `readyInstances` beside `desiredInstances` or `instances`.
fn other_shortfall(holder: &Value) -> Option<String> {
    for (field, count) in holder.as_object()? {
        let Some((word, noun)) =
            ["ready", "available", "healthy"].iter().find_map(|it| Some((it, field.strip_prefix(it)?)))
        else {
            continue;
        };
        // Of addresses or bytes, the available ones are those that are not in use.
        let runs = *word != "available" || !has_any(&words(noun), CAPACITY);
        let mut totals = vec![format!("desired{noun}"), format!("expected{noun}")];
        if runs {
            let bare = noun.split_at_checked(1).map_or("replicas".into(), |(first, rest)| first.to_lowercase() + rest);
            totals.extend([format!("total{noun}"), bare]);
        }
        let (have, want) = match count.as_str().and_then(|text| text.split_once('/')) {
            // As kubectl prints it: 1/3.
            Some((have, want)) if runs => (have.parse().ok(), want.parse().ok()),
            _ => (count.as_i64(), totals.iter().find_map(|total| holder[total].as_i64())),
        };
        if let (Some(have), Some(want)) = (have, want)
            && have < want
            && (noun != "Replicas" || count.is_string())
        {
            let noun = if noun.is_empty() { String::new() } else { format!("{} ", words(noun).join(" ")) };
            return Some(format!("{have} of {want} {noun}{word}"));
        }
    }
    None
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
