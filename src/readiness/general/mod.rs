//! The rule for kinds that we have never seen: positive evidence, and nothing that contradicts it.
//! It follows the Kubernetes API conventions, and names no operator.

mod replicas;
#[cfg(test)]
mod tests;

pub use replicas::{replicas, shortfall};

use crate::model::object::{Condition, Fields, join_present};
use crate::model::verdict::{Caveat, Verdict};
use serde_json::Value;

/// Conditions that sum an object up, best first.
const SUMMARIES: &[&str] = &["Ready", "Available", "Healthy", "Succeeded", "Complete", "Established"];
/// Conditions that prove nothing alone, but must hold when they are there.
const COMPANIONS: &[&str] = &["Ready", "Available", "Healthy", "Synced", "Reconciled"];
/// A condition whose type ends in one of these is bad news when True.
#[rustfmt::skip]
const ABNORMAL: &[&str] = &[
    "Reconciling", "Progressing", "Pending", "Creating", "Provisioning", "Updating", "Upgrading", "RollingOut",
    "ScalingUp", "ScalingDown", "Deleting", "Terminating", "Paused", "Suspended", "Degraded", "Failed", "Failure",
    "Error", "NotReady", "Unhealthy", "Unavailable",
];

/// Where a status keeps a one-word summary.
const PHASE_FIELDS: &[&str] = &["phase", "state", "status", "health"];
const SETTLED: &[&str] = &["Ready", "Available", "Healthy", "Bound", "Established", "green"];
/// Ready for a service, but "not done yet" for something that runs once.
const UNDER_WAY: &[&str] = &["Running", "Serving", "Active"];
const ENDED_WELL: &[&str] = &["Succeeded", "Successful", "Success", "Completed", "Complete"];
const ENDED_BADLY: &[&str] = &["Failed", "Cancelled", "Canceled", "Aborted"];
/// A phase that holds one of these, in lower case, is bad news.
#[rustfmt::skip]
const TROUBLE: &[&str] = &[
    "fail", "error", "invalid", "degraded", "unhealthy", "unavailable", "notready", "unknown", "paused",
    "suspended", "stopped", "cancel", "abort", "progress",
];
const RUN_ONCE_KINDS: &[&str] = &["Job", "Run", "Task", "Workflow", "Build", "Backup", "Restore", "Migration"];

/// Judges an object that is neither being deleted nor [`stale`].
pub fn ready(_group: &str, kind: &str, object: &Value) -> Verdict {
    if !has_status(object) {
        return Verdict::pending("no status yet");
    }
    if let Some(stalled) = raised(object, "Stalled") {
        return Verdict::failed(stalled.describe());
    }
    if let Some(why) = suspension(object).or_else(|| contradiction(kind, object)) {
        return Verdict::pending(why);
    }
    if let Some(summary) = SUMMARIES.iter().find_map(|summary| object.condition(summary)) {
        return Verdict::ready(format!("{} is True", summary.kind()));
    }
    if object.is_true("status.ready") {
        return Verdict::ready("status.ready is true");
    }
    match phases(object).find(|(_, phase)| is_good_phase(phase, kind, object)) {
        Some((field, phase)) => Verdict::ready(format!("{field} is {phase}")),
        None => unreadable(object),
    }
}

pub fn exists() -> Verdict {
    Verdict::ready("exists; this kind has no status to check").with(Caveat::Warning)
}

pub fn has_status(object: &Value) -> bool {
    let reported = |(key, value): (&String, &Value)| key != "observedGeneration" && !is_blank(value);
    object["status"].as_object().is_some_and(|status| status.iter().any(reported))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub fn suspension(object: &Value) -> Option<String> {
    let flag = ["spec.suspend", "spec.suspended", "spec.paused"].into_iter().find(|path| object.is_true(path))?;
    Some(format!("suspended by {flag}"))
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn raised<'a>(object: &'a Value, kind: &str) -> Option<Condition<'a>> {
    object.condition(kind).filter(|condition| condition.is_true() && !condition.is_older_than(object))
}

fn contradiction(kind: &str, object: &Value) -> Option<String> {
    let summary = SUMMARIES.iter().find_map(|summary| object.condition(summary));
    for condition in summary.into_iter().chain(COMPANIONS.iter().filter_map(|kind| object.condition(kind))) {
        if condition.is_older_than(object) {
            return Some(format!("{} is from before the last change", condition.kind()));
        }
        if !condition.is_true() {
            return Some(condition.describe());
        }
    }
    if let Some(condition) = abnormal_condition(object) {
        return Some(condition.describe());
    }
    let unfinished = |phase| is_one_of(phase, UNDER_WAY) && ends_in(kind, RUN_ONCE_KINDS);
    if let Some((field, phase)) = phases(object).find(|(_, phase)| is_bad_phase(phase) || unfinished(phase)) {
        return Some(join_present(&format!("{field} is {phase}"), object.text("status.message")));
    }
    if object.at("status.ready") == false {
        return Some("status.ready is false".into());
    }
    shortfall(object)
}

fn abnormal_condition(object: &Value) -> Option<Condition<'_>> {
    // A condition about an earlier spec is set aside only if another one speaks of the current spec.
    let has_current = newest_condition_generation(object) >= object.generation();
    object
        .conditions()
        .filter(|condition| is_abnormal(*condition) && !(has_current && condition.is_older_than(object)))
        .filter_map(|condition| object.condition(condition.kind()))
        .find(|newest| is_abnormal(*newest))
}

fn is_abnormal(condition: Condition) -> bool {
    let (kind, reason) = (condition.kind(), condition.reason());
    match kind {
        // As in a Deployment, where Progressing stays True after the rollout and only the reason tells.
        "Progressing" if reason == "ProgressDeadlineExceeded" => true,
        "Progressing" if ends_in(reason, &["Available"]) => false,
        _ if SUMMARIES.contains(&kind) => condition.is_true() && ends_in(reason, &["Failed"]),
        _ => condition.is_true() && ends_in(kind, ABNORMAL),
    }
}

/// Whether a CamelCase name ends in one of these words, and does not negate it as NoError does.
fn ends_in(name: &str, words: &[&str]) -> bool {
    let is_negated = |start: &str| start.ends_with("No") || start.ends_with("Not");
    words.iter().any(|word| name.strip_suffix(word).is_some_and(|start| !is_negated(start)))
}

fn phases(object: &Value) -> impl Iterator<Item = (&'static str, &str)> {
    PHASE_FIELDS.iter().map(|field| (*field, object["status"].text(field))).filter(|(_, phase)| !phase.is_empty())
}

fn is_good_phase(phase: &str, kind: &str, object: &Value) -> bool {
    let has_start = ["startTime", "startedAt", "startTimestamp"].iter().any(|field| !object["status"][field].is_null());
    let may_run_once = has_start || ends_in(kind, RUN_ONCE_KINDS);
    is_one_of(phase, SETTLED) || is_one_of(phase, ENDED_WELL) || (is_one_of(phase, UNDER_WAY) && !may_run_once)
}

fn is_bad_phase(phase: &str) -> bool {
    let phase = phase.to_ascii_lowercase();
    // Pending, Creating, ScalingUp: a participle names a change that is still going on.
    let in_transit = ["ing", "ingup", "ingdown"].iter().any(|end| phase.ends_with(end));
    (in_transit && !is_one_of(&phase, UNDER_WAY))
        || is_one_of(&phase, &["red", "yellow"])
        || TROUBLE.iter().any(|word| phase.contains(word))
}

fn unreadable(object: &Value) -> Verdict {
    const MOST_SHOWN: usize = 8;
    let conditions = object.conditions().map(|condition| format!("{}={}", condition.kind(), condition.status()));
    let phases = phases(object).map(|(field, phase)| format!("{field}={phase}"));
    let seen: Vec<_> = phases.chain(conditions).take(MOST_SHOWN).collect();
    let seen = if seen.is_empty() { "no conditions".to_owned() } else { seen.join(", ") };
    let check = match object.conditions().find(|condition| condition.is_true()).or(object.conditions().next()) {
        Some(condition) => format!("condition={}", condition.kind()),
        None => {
            let field = self::phases(object).next().map_or("FIELD", |(field, _)| field);
            format!("jsonpath={{.status.{field}}}=VALUE")
        }
    };
    Verdict::pending(format!("cannot tell readiness from this status ({seen}); set a check, such as `for: {check}`"))
        .with(Caveat::Warning)
}

fn newest_condition_generation(object: &Value) -> Option<i64> {
    object.conditions().filter_map(|condition| condition.0.integer("observedGeneration")).max()
}

pub fn stale(object: &Value) -> Option<String> {
    let all_dated = || object.conditions().all(|condition| condition.0.integer("observedGeneration").is_some());
    let from_conditions = || newest_condition_generation(object).filter(|_| all_dated());
    behind(object.integer("status.observedGeneration").or_else(from_conditions)?, object.generation()?)
}

pub fn behind(observed: i64, generation: i64) -> Option<String> {
    (observed < generation).then(|| format!("the operator has not caught up with generation {generation}"))
}

/// The word that says how far a run has come, and whether it has ended.
pub fn run_state(object: &Value) -> (&str, bool) {
    if let Some(end) = ["Succeeded", "Complete", "Completed", "Failed"].iter().find_map(|kind| raised(object, kind)) {
        return (end.kind(), true);
    }
    // Succeeded=False is a failure for some operators and "not yet" for others. A completion time settles it.
    let unsuccessful = object.condition("Succeeded").is_some_and(|end| end.is_false() && !end.is_older_than(object));
    if unsuccessful && !object.text("status.completionTime").is_empty() {
        return ("Succeeded is False", true);
    }
    let phase = phases(object).next().map_or("", |(_, phase)| phase);
    (phase, is_one_of(phase, ENDED_WELL) || is_one_of(phase, ENDED_BADLY))
}
