//! The steps that rules are made of. A step that objects returns its verdict as `Err`, so `?` ends the rule there.

use crate::model::object::{Condition, Fields, join_present};
use crate::model::verdict::{Caveat, Verdict};
use crate::readiness::general;
use serde_json::Value;

pub type Judged = Result<Verdict, Verdict>;
pub type Step = Result<(), Verdict>;

pub fn exists() -> Judged {
    Ok(general::exists())
}

pub fn pending_if(blocked: bool, reason: &'static str) -> Step {
    if blocked { Err(Verdict::pending(reason)) } else { Ok(()) }
}

pub fn has_status(object: &Value) -> Step {
    pending_if(!general::has_status(object), "no status yet")
}

pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// "phase is Running: detail".
pub fn state_is(what: &str, state: &str, detail: &str) -> String {
    let head = if state.is_empty() { format!("{what} is not reported yet") } else { format!("{what} is {state}") };
    join_present(&head, detail)
}

pub fn expect(what: &str, state: &str, wanted: &str, detail: &str) -> Judged {
    if state == wanted {
        Ok(Verdict::ready(state_is(what, state, "")))
    } else {
        Err(Verdict::pending(state_is(what, state, detail)))
    }
}

/// The condition is True, and was computed from the current spec.
pub fn holds(condition: Condition, object: &Value) -> Judged {
    if condition.is_older_than(object) {
        Err(Verdict::pending(format!("{} is from before the last change", condition.kind())))
    } else if condition.is_true() {
        Ok(Verdict::ready(state_is(condition.kind(), "True", "")))
    } else {
        Err(Verdict::pending(condition.describe()))
    }
}

/// A list of conditions, which may sit in a part of the object's status.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    object: &'a Value,
    holder: &'a Value,
}

impl<'a> Conditions<'a> {
    pub fn of(object: &'a Value) -> Self {
        Self::within(&object["status"], object)
    }

    pub fn within(holder: &'a Value, object: &'a Value) -> Self {
        Conditions { object, holder }
    }

    fn get(self, kind: &str) -> Option<Condition<'a>> {
        self.holder.condition_at("conditions", kind)
    }

    pub fn require(self, kind: &str) -> Judged {
        holds(self.get(kind).ok_or_else(|| Verdict::pending(state_is(kind, "", "")))?, self.object)
    }

    /// Each of these holds, if it is there at all.
    pub fn agree(self, kinds: &[&str]) -> Step {
        kinds.iter().filter_map(|kind| self.get(kind)).try_for_each(|condition| holds(condition, self.object).map(drop))
    }

    /// The condition, if it is True of the current spec.
    pub fn raised(self, kind: &str) -> Option<Condition<'a>> {
        self.get(kind).filter(|condition| condition.is_true() && !condition.is_older_than(self.object))
    }

    /// Pending if one of these is raised.
    pub fn forbid(self, kinds: &[&str]) -> Step {
        let raised = kinds.iter().find_map(|kind| self.raised(kind));
        raised.map_or(Ok(()), |condition| Err(Verdict::pending(condition.describe())))
    }

    /// Failed if one of these is raised.
    pub fn fail_on(self, kinds: &[&str]) -> Step {
        self.forbid(kinds).map_err(|verdict| Verdict::failed(verdict.reason))
    }
}

/// A failure that may be left over from an earlier attempt, or that the operator may be about to retry.
pub fn provisional_failure(reason: String) -> Verdict {
    Verdict::failed(reason).with(Caveat::Provisional)
}

pub fn within_progress_deadline(object: &Value) -> Step {
    let missed = object.condition("Progressing").filter(|condition| condition.reason() == "ProgressDeadlineExceeded");
    missed.map_or(Ok(()), |condition| Err(provisional_failure(condition.detail())))
}

pub fn not_suspended(object: &Value) -> Step {
    let flag = ["spec.suspend", "spec.suspended", "spec.paused"].into_iter().find(|path| object.is_true(path));
    flag.map_or(Ok(()), |path| Err(Verdict::pending(format!("suspended by {path}"))))
}

pub fn annotation<'a>(object: &'a Value, key: &str) -> &'a str {
    object.at("metadata.annotations")[key].as_str().unwrap_or_default()
}

/// Pending with "1 of 3 `what`" if there are too few.
pub fn enough((have, want): (i64, i64), what: &str) -> Judged {
    let reason = format!("{have} of {want} {what}");
    if have < want { Err(Verdict::pending(reason)) } else { Ok(Verdict::ready(reason)) }
}

/// Available and desired replicas of a kind that is known to count them as a Deployment does.
pub fn workload(object: &Value) -> (i64, i64) {
    (object.integer("status.availableReplicas").unwrap_or(0), object.integer("spec.replicas").unwrap_or(1))
}

pub fn rolled_out(object: &Value) -> Step {
    general::shortfall(object).map_or(Ok(()), |why| Err(Verdict::pending(why)))
}
