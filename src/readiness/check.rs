//! `condition=` and `jsonpath=`, on an object or on a URL's JSON body.

use super::comparison;
use crate::k8s::object::Fields;
use crate::model::check::Check;
use crate::model::verdict::{Outcome, Verdict};
use crate::text::some_of;
use serde_json::Value;

/// With `hide_data`, the reason shows nothing that a path selected.
pub fn test(check: &Check, object: &Value, hide_data: bool) -> Outcome {
    match check {
        Check::Condition { kind, status } => test_condition(object, kind, status),
        Check::JsonPath { path, comparison } => comparison::test(object, path, comparison.as_ref(), hide_data),
        _ => Outcome::Undecided("not a check on fields".into()),
    }
}

pub fn condition(object: &Value, kind: &str, status: &str) -> Verdict {
    test_condition(object, kind, status).into()
}

fn test_condition(object: &Value, kind: &str, status: &str) -> Outcome {
    let Some(found) = object.condition(kind) else {
        return Outcome::Unmet(match object.conditions().map(|found| found.kind()).collect::<Vec<&str>>()[..] {
            [] => format!("no {kind} condition yet"),
            ref others => format!("no {kind} condition yet; it has {}", some_of(others, 8)),
        });
    };
    let is_old = || format!("the condition {kind} is older than the spec");
    match (found.status().eq_ignore_ascii_case(status), found.is_older_than(object)) {
        (true, false) => Outcome::Holds(found.describe()),
        (false, false) => Outcome::Unmet(found.describe()),
        (true, true) => Outcome::Undecided(is_old()),
        (false, true) => Outcome::Unmet(is_old()),
    }
}

pub fn awaits_condition(check: &Check, wanted: &str) -> bool {
    matches!(check, Check::Condition { kind, status } if kind.eq_ignore_ascii_case(wanted) && status == "True")
}
