//! Whether a status is about the current spec.

use crate::k8s::object::Fields;
use serde_json::Value;

/// Why the status is older than the spec, if the object shows that it is.
pub fn stale(object: &Value) -> Option<String> {
    let all_dated = || object.conditions().all(|condition| condition.0.integer("observedGeneration").is_some());
    let from_conditions = || of_conditions(object).filter(|_| all_dated());
    behind(object.integer("status.observedGeneration").or_else(from_conditions)?, object.generation()?)
}

pub fn behind(observed: i64, generation: i64) -> Option<String> {
    (observed < generation).then(|| format!("the operator has not caught up with generation {generation}"))
}

/// The newest generation that a condition speaks of.
pub fn of_conditions(object: &Value) -> Option<i64> {
    object.conditions().filter_map(|condition| condition.0.integer("observedGeneration")).max()
}
