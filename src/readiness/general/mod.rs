//! The rule for kinds that we have never seen: nothing objects, and there is positive evidence. It names no operator.
//!
//! It follows "Typical status properties" in the Kubernetes API conventions, and takes Reconciling and Stalled from
//! kstatus. Unlike kstatus, it does not take silence for success.

mod advice;
mod conditions;
mod edit;
mod evidence;
mod fields;
mod generation;
mod parts;
mod replicas;
mod run;
mod shape;
#[cfg(test)]
mod tests;
mod words;

pub use conditions::is_bad_news;
pub use edit::{is_dated, time_in_doubt};
pub use generation::{behind, stale};
pub use replicas::{replicas, shortfall};
pub use run::run_state;

use crate::k8s::object::Fields;
use crate::model::verdict::{Caveat, Verdict};
use serde_json::Value;

/// Judges an object that is neither being deleted nor [`stale`].
pub fn ready(group: &str, kind: &str, object: &Value) -> Verdict {
    if !has_status(object) {
        return Verdict::pending("no status yet");
    }
    if let Some(stalled) = conditions::raised(object, "Stalled") {
        return Verdict::failed(stalled.describe());
    }
    if let Some(why) = objection(kind, object) {
        return Verdict::pending(why);
    }
    match evidence::find(kind, object) {
        Some(why) => Verdict::ready(why),
        None => advice::cannot_tell(group, kind, object),
    }
}

/// Whether the status says nothing either way.
pub fn is_unreadable(kind: &str, object: &Value) -> bool {
    objection(kind, object).is_none() && evidence::find(kind, object).is_none()
}

fn objection(kind: &str, object: &Value) -> Option<String> {
    suspension(object)
        .or_else(|| conditions::objection(kind, object))
        .or_else(|| fields::objection(kind, object))
        .or_else(|| shortfall(object))
        .or_else(|| parts::objection(kind, object))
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
