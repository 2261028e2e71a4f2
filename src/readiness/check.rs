//! `condition=` and `jsonpath=`, on an object or on a URL's JSON body, and how the verdicts of checks add up.

use super::{bulk, comparison};
use crate::model::check::{Check, Criteria};
use crate::model::object::Fields;
use crate::model::text::some_of;
use crate::model::verdict::{Caveat, State, Verdict};
use serde_json::Value;

/// What a check on fields comes to, and why.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Holds(String),
    Unmet(String),
    /// It cannot be evaluated. That is as bad as `Unmet` in `for`, and must not count as `Unmet` in `failOn`.
    Undecided(String),
}

/// With `hide_data`, the reason shows nothing that a path selected.
pub fn test(check: &Check, object: &Value, hide_data: bool) -> Outcome {
    if let Some(reason) = bulk::hinders_check(check, object) {
        return Outcome::Undecided(reason);
    }
    match check {
        Check::Condition { kind, status } => test_condition(object, kind, status),
        Check::JsonPath { path, comparison } => comparison::test(object, path, comparison.as_ref(), hide_data),
        _ => Outcome::Undecided("not a check on fields".into()),
    }
}

/// The check as a part of `for`: ready or pending.
pub fn evaluate(check: &Check, object: &Value, hide_data: bool) -> Verdict {
    test(check, object, hide_data).into()
}

pub fn condition(object: &Value, kind: &str, status: &str) -> Verdict {
    test_condition(object, kind, status).into()
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Holds(reason) => Verdict::ready(reason),
            Outcome::Unmet(reason) | Outcome::Undecided(reason) => Verdict::pending(reason),
        }
    }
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

/// Adds up `failOn`, `for` and `forAny`. `test` is for the first, and `evaluate` for the other two.
///
/// `None`, from `evaluate` and from here, means that all is well so far and a Service's EndpointSlices decide.
pub fn combine(
    criteria: &Criteria,
    test: impl Fn(&Check) -> Outcome,
    evaluate: impl Fn(&Check) -> Option<Verdict>,
) -> Option<Verdict> {
    let mut undecided = None;
    for check in &criteria.fail_on {
        match test(check) {
            Outcome::Holds(reason) => return Some(Verdict::failed(format!("failOn holds: {reason}"))),
            Outcome::Undecided(reason) => undecided = undecided.or(Some(reason)),
            Outcome::Unmet(_) => {}
        }
    }
    let mut verdicts: Vec<Option<Verdict>> = criteria.checks.iter().map(&evaluate).collect();
    if !criteria.any_of.is_empty() {
        verdicts.push(any_of(criteria.any_of.iter().map(&evaluate).collect()));
    }
    verdicts.extend(undecided.map(|reason| Some(Verdict::pending(format!("failOn cannot be evaluated: {reason}")))));
    all_of_or_endpoints(verdicts)
}

/// As [`all_of`], where `None` is as in [`combine`].
pub fn all_of_or_endpoints(verdicts: Vec<Option<Verdict>>) -> Option<Verdict> {
    let asks_endpoints = verdicts.contains(&None);
    Some(all_of(verdicts.into_iter().flatten().collect())).filter(|verdict| !(verdict.is_ready() && asks_endpoints))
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

/// The first that is ready. It has failed only if all have, since any other may yet come to hold.
fn any_of(verdicts: Vec<Option<Verdict>>) -> Option<Verdict> {
    if let Some(held) = verdicts.iter().flatten().find(|verdict| verdict.is_ready()) {
        return Some(held.clone());
    }
    let mut verdicts: Vec<Verdict> = verdicts.into_iter().collect::<Option<_>>()?;
    verdicts.dedup();
    if verdicts.len() == 1 || verdicts.iter().all(|verdict| verdict.state == State::Failed) {
        return Some(all_of(verdicts));
    }
    let reasons: Vec<&str> = verdicts.iter().map(|verdict| &*verdict.reason).collect();
    let caveat = verdicts.iter().find_map(|verdict| verdict.caveat.filter(|caveat| *caveat == Caveat::Warning));
    Some(Verdict { caveat, ..Verdict::pending(format!("none of forAny holds: {}", reasons.join("; "))) })
}

pub fn awaits_condition(check: &Check, wanted: &str) -> bool {
    matches!(check, Check::Condition { kind, status } if kind.eq_ignore_ascii_case(wanted) && status == "True")
}
