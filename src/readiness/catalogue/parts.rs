//! Conditions that sit in a part of the status, such as one listener, for the checks that are written in Rust.
//! Each function gives the reason to wait, if there is one.

use crate::k8s::object::{Condition, Fields};
use serde_json::Value;

/// The condition is missing, is not True, or speaks of an earlier generation of `object`.
pub fn unmet(part: &Value, kind: &str, object: &Value) -> Option<String> {
    match part.condition_at("conditions", kind) {
        Some(_) => unmet_if_present(part, kind, object),
        None => Some(format!("{kind} is not reported yet")),
    }
}

pub fn unmet_if_present(part: &Value, kind: &str, object: &Value) -> Option<String> {
    let condition = part.condition_at("conditions", kind)?;
    if condition.is_older_than(object) {
        return Some(format!("{kind} is from before the last change"));
    }
    (!condition.is_true()).then(|| condition.describe())
}

/// The condition is True of the present generation.
pub fn raised(part: &Value, kind: &str, object: &Value) -> Option<String> {
    let condition = part.condition_at("conditions", kind);
    condition.filter(|condition| condition.is_true() && !condition.is_older_than(object)).map(Condition::describe)
}
