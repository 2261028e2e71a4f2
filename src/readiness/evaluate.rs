//! The one evaluator of `failOn`, `for` and `forAny`: for a target, a user's rule, a URL and the catalogue alike.

use crate::model::verdict::{Caveat, Outcome, State, Verdict};
use crate::model::{check::Check, criteria::Criteria};

#[derive(Clone, PartialEq)]
pub enum Finding {
    Verdict(Verdict),
    /// It is a Service of which all else holds, so its EndpointSlices decide.
    AskEndpoints,
}

/// Evaluates what a user wrote. `test` is for `failOn`, and `judge` for the rest.
pub fn criteria(criteria: &Criteria, test: impl Fn(&Check) -> Outcome, judge: impl Fn(&Check) -> Finding) -> Finding {
    let failures = criteria.fail_on.iter().map(|check| match test(check) {
        Outcome::Holds(reason) => Outcome::Holds(format!("failOn holds: {reason}")),
        other => other,
    });
    rule(failures, &criteria.checks, &criteria.any_of, judge)
}

/// A failure that holds decides at once. One that cannot be evaluated might hold, so it keeps the object pending.
pub fn rule<C>(
    failures: impl Iterator<Item = Outcome>,
    all: &[C],
    any: &[C],
    judge: impl Fn(&C) -> Finding,
) -> Finding {
    let mut doubt = None;
    for failure in failures {
        match failure {
            Outcome::Holds(reason) => return Finding::Verdict(Verdict::failed(reason)),
            Outcome::Undecided(reason) => doubt = doubt.or(Some(reason)),
            Outcome::Unmet(_) => {}
        }
    }
    let mut findings: Vec<Finding> = all.iter().map(&judge).collect();
    if !any.is_empty() {
        findings.push(any_of(any.iter().map(&judge).collect()));
    }
    if let Some(reason) = doubt {
        findings.push(Finding::Verdict(Verdict::pending(format!("failOn cannot be evaluated: {reason}"))));
    }
    all_of(findings)
}

/// The worst of `findings` or, if all are ready, one that gives every reason.
pub fn all_of(findings: Vec<Finding>) -> Finding {
    let (verdicts, asks_endpoints) = split(findings);
    let verdict = verdicts.into_iter().reduce(both).unwrap_or(Verdict::ready("exists"));
    if verdict.is_ready() && asks_endpoints { Finding::AskEndpoints } else { Finding::Verdict(verdict) }
}

pub fn both(first: Verdict, second: Verdict) -> Verdict {
    if !first.is_ready() || !second.is_ready() {
        return std::cmp::min_by_key(first, second, |verdict| verdict.state);
    }
    Verdict { caveat: first.caveat.or(second.caveat), ..Verdict::ready(format!("{}; {}", first.reason, second.reason)) }
}

/// The first that is ready. It has failed only if all have, since any other may yet come to hold.
fn any_of(findings: Vec<Finding>) -> Finding {
    let (mut verdicts, asks_endpoints) = split(findings);
    if let Some(held) = verdicts.iter().find(|verdict| verdict.is_ready()) {
        return Finding::Verdict(held.clone());
    }
    if asks_endpoints {
        return Finding::AskEndpoints;
    }
    verdicts.dedup();
    if verdicts.len() == 1 || verdicts.iter().all(|verdict| verdict.state == State::Failed) {
        return Finding::Verdict(verdicts.swap_remove(0));
    }
    let reasons: Vec<&str> = verdicts.iter().map(|verdict| &*verdict.reason).collect();
    let caveat = verdicts.iter().find_map(|verdict| verdict.caveat.filter(|caveat| *caveat == Caveat::Warning));
    Finding::Verdict(Verdict { caveat, ..Verdict::pending(format!("none of forAny holds: {}", reasons.join("; "))) })
}

/// The verdicts among `findings`, and whether any other asks the endpoints.
fn split(findings: Vec<Finding>) -> (Vec<Verdict>, bool) {
    let asks_endpoints = findings.contains(&Finding::AskEndpoints);
    (findings.into_iter().filter_map(Finding::verdict).collect(), asks_endpoints)
}

impl Finding {
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Finding::Verdict(verdict) => Some(verdict),
            Finding::AskEndpoints => None,
        }
    }
}
