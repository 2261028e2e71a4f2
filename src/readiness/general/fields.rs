//! What a status says outside its conditions: phases, flags and errors.

use super::shape::runs_once;
use super::words::{Meaning, has_any, is_about_whole, is_in, words};
use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

/// A field that sums up a state in a word or a few, such as `phase: Running`.
pub struct Phase<'a> {
    /// The path below `status`.
    pub field: String,
    pub value: &'a str,
}

impl Phase<'_> {
    pub fn meaning(&self) -> Meaning {
        let meaning = Meaning::of(self.value);
        // A phase is one state among several, so CopyingData and DataCopying are changes whatever their verb.
        let words = words(self.value);
        let is_participle = || [words.first(), words.last()].into_iter().flatten().any(|word| word.ends_with("ing"));
        if meaning == Meaning::Unknown && is_participle() { Meaning::Changing } else { meaning }
    }

    /// The field of the status that it is, or is in.
    fn name(&self) -> &str {
        self.field.split('.').next().unwrap_or_default()
    }

    /// Provisioning or updating is all that a controller does, so its state is no part's.
    fn is_of_whole(&self, kind: &str) -> bool {
        is_about_whole(self.name(), kind)
            || matches!(&words(self.name())[..], [work, _] if is_in(work, "provisioning update"))
    }

    pub fn describe(&self) -> String {
        format!("{} is {}", self.field, self.value)
    }
}

pub const PHASE_FIELDS: &str = "phase state status health";

/// Every field that is named as a phase, `phase` itself first. One that holds a mapping has its word inside.
fn all_phases(object: &Value) -> Vec<Phase<'_>> {
    let status = &object["status"];
    let is_compound =
        |field: &&str| !is_in(field, PHASE_FIELDS) && words(field).last().is_some_and(|last| is_in(last, PHASE_FIELDS));
    let compounds = status.as_object().into_iter().flatten().map(|(field, _)| field.as_str()).filter(is_compound);
    let mut phases = Vec::new();
    for field in PHASE_FIELDS.split(' ').chain(compounds) {
        let inner = PHASE_FIELDS.split(' ').map(|inner| (format!("{field}.{inner}"), &status[field][inner]));
        for (field, value) in inner.chain([(field.to_owned(), &status[field])]) {
            phases.extend(value.as_str().filter(|value| !value.is_empty()).map(|value| Phase { field, value }));
        }
    }
    phases
}

/// The phases of the whole object: also `currentState`, or a Widget's `widgetStatus`.
pub fn phases<'a>(kind: &str, object: &'a Value) -> Vec<Phase<'a>> {
    all_phases(object).into_iter().filter(|phase| phase.is_of_whole(kind)).collect()
}

/// Fields such as `ready: true`, which are conditions in all but form.
pub fn flags(holder: &Value) -> impl Iterator<Item = (&str, bool)> {
    let names = ["ready", "available", "healthy", "synced", "applied", "valid"];
    let flag = |value: &Value| value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok());
    names.into_iter().filter_map(move |name| Some((name, flag(&holder[name])?)))
}

/// Why these fields show that the object is not ready, if they do.
pub fn objection(kind: &str, object: &Value) -> Option<String> {
    if let Some(phase) = all_phases(object).into_iter().find(|phase| is_unsettled(phase, kind)) {
        return Some(join_present(&phase.describe(), object.text("status.message")));
    }
    if let Some(error) = error(&object["status"]) {
        return Some(format!("status.{error}"));
    }
    let (flag, value) = flags(&object["status"]).find(|(_, is_set)| !is_set).or_else(|| alarm(object))?;
    Some(join_present(&format!("status.{flag} is {value}"), object.text("status.message")))
}

/// A flag such as `upgradeInProgress: true`.
fn alarm(object: &Value) -> Option<(&str, bool)> {
    let mut fields = object["status"].as_object()?.iter();
    fields.find(|(name, value)| **value == true && Meaning::of(name).is_bad()).map(|(name, _)| (name.as_str(), true))
}

fn is_unsettled(phase: &Phase, kind: &str) -> bool {
    if phase.is_of_whole(kind) {
        return phase.meaning().is_bad() || (phase.meaning() == Meaning::Running && runs_once(kind));
    }
    // A part, as in `proxyStatus`, may well be absent or stopped. And `desiredState` is not the present.
    let is_present = !has_any(&words(phase.name()), "previous prev desired target next");
    is_present && matches!(Meaning::of(phase.value), Meaning::Failure | Meaning::Changing)
}

/// `lastError` and the like are left out, since they outlive the trouble.
pub fn error(holder: &Value) -> Option<String> {
    ["error", "errorMessage", "failureMessage", "failureReason", "errors", "problems"].iter().find_map(|field| {
        let value = &holder[field];
        let first = value.get(0).unwrap_or(value);
        let text = first.as_str().unwrap_or(first.text("message"));
        (!text.is_empty()).then(|| format!("{field}: {text}"))
    })
}
