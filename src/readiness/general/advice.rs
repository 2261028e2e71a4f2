//! What we say of a status that we cannot read: what it shows, and a rule to paste.

use super::{conditions, fields, words::Meaning};
use crate::k8s::object::Condition;
use crate::model::verdict::{Caveat, Verdict};
use crate::text::{shorten, some_of};
use serde_json::Value;

pub fn cannot_tell(group: &str, kind: &str, object: &Value) -> Verdict {
    let phases = fields::phases(kind, object).into_iter().map(|phase| format!("{}={}", phase.field, phase.value));
    let conditions = conditions::all(object).into_iter().map(|found| format!("{}={}", found.kind(), found.status()));
    let seen: Vec<String> = phases.chain(conditions).collect();
    let seen: Vec<&str> = seen.iter().map(String::as_str).collect();
    // A long reason is cut in the middle, which would spoil the rule.
    let seen = if seen.is_empty() { "no conditions".to_owned() } else { shorten(&some_of(&seen, 8), 160) };
    let (question, checks) = match checks(kind, object) {
        checks if checks.is_empty() => ("it only has to exist", "exists".to_owned()),
        checks => ("this is how it looks when ready", format!("[\"{}\"]", checks.join("\", \""))),
    };
    let rule = format!("[{{kind: {kind}.{group}, for: {checks}}}]");
    Verdict::pending(format!("cannot tell readiness from this status ({seen}); if {question}, set WAIT_RULES='{rule}'"))
        .with(Caveat::Warning)
}

/// Checks that hold now, and name no trouble. One that does not hold yet might be waiting for a failure.
fn checks(kind: &str, object: &Value) -> Vec<String> {
    const MOST: usize = 3;
    let phases = fields::phases(kind, object).into_iter().filter(|phase| {
        phase.field.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '.') && is_plain(phase.value)
    });
    let phases = phases.map(|phase| format!("jsonpath={{.status.{}}}={}", phase.field, phase.value));
    let is_fit = |found: &Condition| {
        let can_be_pasted = is_plain(found.kind()) && !found.kind().contains(' ');
        let names_trouble = Meaning::of(found.kind()).is_bad() || Meaning::of(found.reason()).is_bad();
        // `condition=` does not see those of a parent.
        let is_own = conditions::raised(object, found.kind()).is_some();
        found.is_true() && can_be_pasted && is_own && !names_trouble
    };
    // Controllers add conditions as they go, so the last ones say the most.
    let conditions = conditions::all(object).into_iter().rev().filter(is_fit);
    phases.chain(conditions.map(|found| format!("condition={}", found.kind()))).take(MOST).collect()
}

/// The text is the object's, and will be pasted into a shell and read as YAML.
fn is_plain(text: &str) -> bool {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || " ._-/".contains(letter);
    text.len() <= 48 && text.trim() == text && text.chars().all(is_safe)
}
