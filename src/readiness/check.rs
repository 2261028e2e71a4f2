//! `condition=` and `jsonpath=`, on an object or on a URL's JSON body.

use crate::model::check::Check;
use crate::model::jsonpath::JsonPath;
use crate::model::object::Fields;
use crate::model::text::{shorten, some_of};
use crate::model::verdict::Verdict;
use serde_json::Value;

/// With `hide_data`, the reason shows nothing that the path selected.
pub fn evaluate(check: &Check, object: &Value, hide_data: bool) -> Verdict {
    match check {
        Check::Condition { kind, status } => condition(object, kind, status),
        Check::JsonPath { path, value } => jsonpath(object, path, value.as_deref(), hide_data),
        _ => Verdict::pending("not a check on fields"),
    }
}

/// The failure for the first of `fail_on` that holds.
pub fn tripped(fail_on: &[Check], object: &Value, hide_data: bool) -> Option<Verdict> {
    let held = fail_on.iter().map(|check| evaluate(check, object, hide_data)).find(Verdict::is_ready)?;
    Some(Verdict::failed(format!("failOn holds: {}", held.reason)))
}

/// The worst of `verdicts` or, if all are ready, one that gives every reason.
pub fn all_of(verdicts: Vec<Verdict>) -> Verdict {
    let merge = |first: Verdict, second: Verdict| {
        if first.is_ready() && second.is_ready() {
            Verdict {
                caveat: first.caveat.or(second.caveat),
                ..Verdict::ready(format!("{}; {}", first.reason, second.reason))
            }
        } else {
            std::cmp::min_by_key(first, second, |verdict| verdict.state)
        }
    };
    verdicts.into_iter().reduce(merge).unwrap_or(Verdict::ready("exists"))
}

pub fn awaits_condition(check: &Check, wanted: &str) -> bool {
    matches!(check, Check::Condition { kind, status } if kind.eq_ignore_ascii_case(wanted) && status == "True")
}

pub fn condition(object: &Value, kind: &str, status: &str) -> Verdict {
    match object.condition(kind) {
        Some(found) if found.is_older_than(object) => {
            Verdict::pending(format!("the condition {kind} is older than the spec"))
        }
        Some(found) if found.status().eq_ignore_ascii_case(status) => Verdict::ready(found.describe()),
        Some(found) => Verdict::pending(found.describe()),
        None => match object.conditions().map(|found| found.kind()).collect::<Vec<&str>>()[..] {
            [] => Verdict::pending(format!("no {kind} condition yet")),
            ref others => Verdict::pending(format!("no {kind} condition yet; it has {}", some_of(others, 8))),
        },
    }
}

fn jsonpath(object: &Value, path: &JsonPath, expected: Option<&str>, hide_data: bool) -> Verdict {
    let results = path.select(object);
    let Some(expected) = expected.filter(|_| !results.is_empty()) else {
        return match results.iter().find(|result| is_empty(result)) {
            Some(_) => Verdict::pending(format!("{path} is empty")),
            None if results.is_empty() => Verdict::pending(format!("{path} is not set")),
            None => Verdict::ready(format!("{path} is set")),
        };
    };
    match results.iter().find(|result| !equals(result, expected)) {
        None if hide_data => Verdict::ready(format!("{path} has the given value")),
        None => Verdict::ready(format!("{path} is {expected}")),
        Some(_) if hide_data => Verdict::pending(format!("{path} has another value")),
        Some(Value::Array(_) | Value::Object(_)) => {
            Verdict::pending(format!("{path} is a list or a map, not one value"))
        }
        Some(other) => Verdict::pending(format!("{path} is {}, not {expected}", shorten(&other.to_string(), 100))),
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn equals(value: &Value, expected: &str) -> bool {
    match value {
        Value::String(text) => text.trim() == expected,
        Value::Bool(flag) => expected.parse() == Ok(*flag),
        Value::Number(number) if number.is_f64() => number.as_f64() == serde_json::from_str(expected).ok(),
        Value::Number(number) => number.to_string() == expected,
        _ => false,
    }
}
