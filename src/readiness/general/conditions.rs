//! What the conditions say against an object.

use super::words::{Meaning, has_any, is_about_whole, words};
use crate::k8s::object::{Condition, Fields};
use serde_json::Value;
use std::collections::HashMap;

/// Conditions that sum an object up, best first. The API conventions name Ready and Succeeded.
const SUMMARIES: &[&str] =
    &["Ready", "Available", "Healthy", "Succeeded", "Successful", "Complete", "Completed", "Established"];

pub fn summary(object: &Value) -> Option<Condition<'_>> {
    SUMMARIES.iter().find_map(|kind| object.condition(kind))
}

/// The condition, if it is True of the current spec.
pub fn raised<'a>(object: &'a Value, kind: &str) -> Option<Condition<'a>> {
    object.condition(kind).filter(|condition| condition.is_true() && !condition.is_older_than(object))
}

/// The newest condition of each type. A policy or a route in the Gateway API's style has a set for each parent.
pub fn all(object: &Value) -> Vec<Condition<'_>> {
    let parents = object.items("status.ancestors").iter().chain(object.items("status.parents"));
    std::iter::once(&object["status"]).chain(parents).flat_map(newest_of_each_type).collect()
}

fn newest_of_each_type(holder: &Value) -> Vec<Condition<'_>> {
    let mut repeats: HashMap<String, Vec<Condition>> = HashMap::new();
    let type_of = |condition: Condition| condition.kind().to_ascii_lowercase();
    for condition in holder.conditions_at("conditions") {
        repeats.entry(type_of(condition)).or_default().push(condition);
    }
    holder
        .conditions_at("conditions")
        .filter_map(|first| Condition::newest(&repeats.remove(&type_of(first))?))
        .collect()
}

/// Why the conditions show that the object is not ready, if they do.
pub fn objection(kind: &str, object: &Value) -> Option<String> {
    let summary = summary(object);
    if let Some(summary) = summary.filter(|summary| !summary.is_true()) {
        return Some(summary.describe());
    }
    let all = all(object);
    // Beside a summary, only a few others need be current: Initialized or Accepted may be written once and left.
    let is_vital = |condition: &Condition| match summary {
        Some(summary) => [summary.kind(), "Available", "Healthy", "Synced", "Reconciled"].contains(&condition.kind()),
        None => matches!(Meaning::of(condition.kind()), Meaning::Working | Meaning::Applied | Meaning::Accepted),
    };
    if let Some(old) = all.iter().find(|condition| is_vital(condition) && condition.is_older_than(object)) {
        return Some(format!("{} is from before the last change", old.kind()));
    }
    // Trouble with an earlier spec is set aside only if another condition speaks of the current spec.
    let has_current = super::generation::of_conditions(object) >= object.generation();
    all.into_iter()
        .filter(|condition| !(has_current && condition.is_older_than(object)))
        .find(|condition| is_bad_news(kind, object, *condition))
        .map(Condition::describe)
}

/// As `objection`, for the conditions of one `part` of `object`. A part may be idle or stopped, so fewer count.
pub fn objection_of_part(kind: &str, part: &Value, object: &Value) -> Option<String> {
    let summary = SUMMARIES.iter().find_map(|kind| part.condition_at("conditions", kind));
    let summary = summary.filter(|summary| summary.is_true()).map(|summary| Meaning::of(summary.kind()));
    let objects = |condition: &Condition| match Meaning::of(condition.kind()) {
        _ if condition.is_older_than(object) => false,
        Meaning::Failure => condition.is_true(),
        _ if Meaning::of(condition.reason()) != Meaning::Failure && !is_summary_of_part(condition.kind()) => false,
        _ => !condition.is_true() && is_unmet(*condition, summary, kind),
    };
    newest_of_each_type(part).into_iter().find(objects).map(Condition::describe)
}

fn is_summary_of_part(name: &str) -> bool {
    matches!(Meaning::of(name), Meaning::Working | Meaning::Applied | Meaning::Accepted)
}

pub fn is_bad_news(kind: &str, object: &Value, condition: Condition) -> bool {
    if condition.is_true() {
        return is_alarm(condition);
    }
    let summary = summary(object).filter(|summary| summary.is_true());
    is_unmet(condition, summary.map(|summary| Meaning::of(summary.kind())), kind)
}

/// Whether a True condition is bad news.
fn is_alarm(condition: Condition) -> bool {
    let reason = Meaning::of(condition.reason());
    match Meaning::of(condition.kind()) {
        // As in a Deployment, where Progressing stays True after the rollout and only the reason tells.
        _ if condition.kind() == "Progressing" => !matches!(reason, Meaning::Working | Meaning::Succeeded),
        // Complete=True with the reason JobFailed.
        meaning if meaning.is_good() => reason == Meaning::Failure,
        meaning => meaning.is_bad(),
    }
}

/// Whether a False or Unknown condition is bad news, given the meaning of the object's summary if that is True.
fn is_unmet(condition: Condition, summary: Option<Meaning>, kind: &str) -> bool {
    let (meaning, reason) = (Meaning::of(condition.kind()), Meaning::of(condition.reason()));
    match meaning {
        // Degraded=False often keeps the reason that it would have if it were True.
        Meaning::Failure | Meaning::Lacking => false,
        // Progressing=False with the reason ProgressDeadlineExceeded.
        Meaning::Changing => reason == Meaning::Failure,
        // The name gives no polarity, but the reason may.
        Meaning::Unknown => matches!(reason, Meaning::Failure | Meaning::Changing),
        _ if is_optional(condition) => false,
        // The last backup or test may have failed, and the summary knows whether that matters.
        Meaning::Succeeded if summary.is_some() && !is_about_whole(condition.kind(), kind) => false,
        _ if reason == Meaning::Failure => true,
        // Once a run has succeeded, it is no longer Running, and its Pods are not ready.
        _ if summary == Some(Meaning::Succeeded) && super::shape::runs_once(kind) => false,
        Meaning::Working | Meaning::Applied => true,
        Meaning::Accepted if is_about_whole(condition.kind(), kind) => true,
        // Beside a summary, the rest are often False for good, as Active is when there is nothing to do.
        _ => summary.is_none() || reason == Meaning::Changing,
    }
}

/// The condition is about a feature that is switched off.
fn is_optional(condition: Condition) -> bool {
    let (is_feature, reason) = (words(condition.kind()).len() > 1, words(condition.reason()));
    let is_unwanted =
        has_any(&reason, "no not") && has_any(&reason, "enabled configured required requested needed applicable");
    is_feature && (is_unwanted || has_any(&reason, "disabled skipped unused"))
}
