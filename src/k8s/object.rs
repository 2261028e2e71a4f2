//! Tolerant access to a Kubernetes object of any shape. Nothing here can fail or panic.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::time::{SystemTime, UNIX_EPOCH};

/// Kubernetes keeps times in whole seconds.
pub fn epoch_seconds(time: SystemTime) -> Option<i64> {
    time.duration_since(UNIX_EPOCH).ok()?.as_secs().try_into().ok()
}

/// Dotted-path access to JSON. A missing or mistyped step reads as null.
pub trait Fields {
    fn at(&self, path: &str) -> &Value;

    /// The string at `path`, or "" if there is none.
    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    /// The integer at `path`, also when it is written as a string.
    fn integer(&self, path: &str) -> Option<i64> {
        let value = self.at(path);
        value.as_i64().or_else(|| value.as_str()?.parse().ok())
    }

    /// The part at `path` as one of k8s-openapi's types, and its default if it is missing. `None` if it does not fit.
    fn decode<T: DeserializeOwned + Default>(&self, path: &str) -> Option<T> {
        Option::<T>::deserialize(self.at(path)).ok().map(Option::unwrap_or_default)
    }

    fn is_true(&self, path: &str) -> bool {
        self.at(path).as_bool() == Some(true)
    }

    /// The array at `path`, or an empty one.
    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    /// The conditions in the array at `path`, less entries that have no type.
    fn conditions_at(&self, path: &str) -> impl DoubleEndedIterator<Item = Condition<'_>> {
        self.items(path).iter().map(Condition).filter(|condition| !condition.kind().is_empty())
    }

    fn conditions(&self) -> impl DoubleEndedIterator<Item = Condition<'_>> {
        self.conditions_at("status.conditions")
    }

    fn condition(&self, kind: &str) -> Option<Condition<'_>> {
        self.condition_at("status.conditions", kind)
    }

    /// The newest condition of this type, in any case.
    fn condition_at(&self, path: &str, kind: &str) -> Option<Condition<'_>> {
        let repeats = self.conditions_at(path).filter(|condition| condition.kind().eq_ignore_ascii_case(kind));
        Condition::newest(&repeats.collect::<Vec<_>>())
    }

    fn name(&self) -> &str {
        self.text("metadata.name")
    }

    fn namespace(&self) -> &str {
        self.text("metadata.namespace")
    }

    fn uid(&self) -> &str {
        self.text("metadata.uid")
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.at("metadata.labels")[key].as_str()
    }

    fn generation(&self) -> Option<i64> {
        self.integer("metadata.generation")
    }

    fn is_terminating(&self) -> bool {
        !self.at("metadata.deletionTimestamp").is_null()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.at("metadata.annotations")[key].as_str()
    }
}

impl Fields for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Condition<'a>(pub &'a Value);

impl<'a> Condition<'a> {
    /// Some operators append rather than replace, so among repeats the newest counts; where times cannot tell, one
    /// that is not True does.
    pub fn newest(repeats: &[Self]) -> Option<Self> {
        let all_dated = repeats.iter().all(|condition| !condition.changed_at().is_empty());
        repeats
            .iter()
            .copied()
            .max_by_key(|condition| (all_dated.then(|| condition.changed_at()), !condition.is_true()))
    }

    pub fn kind(self) -> &'a str {
        self.0.text("type")
    }

    /// The status as text, also when it is written as a boolean.
    pub fn status(self) -> &'a str {
        match &self.0["status"] {
            Value::Bool(true) => "True",
            Value::Bool(false) => "False",
            other => other.as_str().unwrap_or("Unknown"),
        }
    }

    pub fn is_true(self) -> bool {
        self.status().eq_ignore_ascii_case("True")
    }

    pub fn is_false(self) -> bool {
        self.status().eq_ignore_ascii_case("False")
    }

    pub fn reason(self) -> &'a str {
        self.0.text("reason")
    }

    pub fn message(self) -> &'a str {
        self.0.text("message")
    }

    fn changed_at(self) -> &'a str {
        self.0.text("lastTransitionTime")
    }

    /// Whether the condition says that it was computed from an earlier generation of `object`.
    pub fn is_older_than(self, object: &Value) -> bool {
        matches!((self.0.integer("observedGeneration"), object.generation()), (Some(seen), Some(now)) if seen < now)
    }

    /// "Reason: message", or whichever of the two there is.
    pub fn detail(self) -> String {
        join_present(self.reason(), self.message())
    }

    /// "Ready is False: Reason: message".
    pub fn describe(self) -> String {
        join_present(&format!("{} is {}", self.kind(), self.status()), &self.detail())
    }
}

/// "first: second", or whichever is not empty.
pub fn join_present(first: &str, second: &str) -> String {
    match (first.trim(), second.trim()) {
        (only, "") | ("", only) => only.to_owned(),
        (first, second) => format!("{first}: {second}"),
    }
}
