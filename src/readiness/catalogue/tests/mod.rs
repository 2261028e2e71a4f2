//! Every operator's test objects get their verdicts, and between them they exercise every rule.

mod cases;
mod docs;
mod properties;

use super::clause::Clause;
use super::operators::OPERATORS;
use super::rule::names;
use super::{finished, ready, replicas, rule_for, stale};
use crate::model::check::Check;
use crate::model::verdict::{Caveat, Verdict};
use cases::Case;
use serde_json::{Value, json};

/// The `ready` check, in the order in which it is applied.
fn judge(case: &Case, object: &Value) -> Verdict {
    let (group, kind) = (&case.group, &case.kind);
    stale(group, kind, object).map_or_else(|| ready(group, kind, object, true), Verdict::pending)
}

fn assert_none(mistakes: &[String]) {
    assert!(mistakes.is_empty(), "\n{}\n", mistakes.join("\n"));
}

#[test]
fn every_object_gets_its_verdict() {
    let mut mistakes = Vec::new();
    for case in cases::all() {
        let Case { group, kind, object, .. } = &case;
        let verdict = judge(&case, object);
        let state = if verdict.caveat == Some(Caveat::Provisional) { "provisional" } else { verdict.state.as_str() };
        if state != case.outcome.0 || !verdict.reason.contains(&case.outcome.1) {
            mistakes.push(format!("{case}\n  is {state}: {}", verdict.reason));
        }
        let ended = stale(group, kind, object).is_none() && finished(group, kind, object).is_ready();
        if case.finished.as_ref().is_some_and(|expected| *expected != ended) {
            mistakes.push(format!("{case}\n  has finished: {ended}"));
        }
        let counts = json!(replicas(group, kind, object));
        if case.replicas.as_ref().is_some_and(|expected| *expected != counts) {
            mistakes.push(format!("{case}\n  has the replicas {counts}"));
        }
    }
    assert_none(&mistakes);
}

#[test]
fn every_kind_and_every_objection_has_a_case() {
    let cases = cases::all();
    let mut mistakes = Vec::new();
    for (file, rule) in OPERATORS.iter().flat_map(|operator| operator.rules().iter().map(|rule| (operator.name, rule)))
    {
        let uses_it = |case: &&Case| {
            rule_for(&case.group, &case.kind, &case.object).is_some_and(|found| std::ptr::eq(found, rule))
        };
        let own: Vec<_> = cases.iter().filter(uses_it).collect();
        for pattern in &rule.kinds {
            if !own.iter().any(|case| names(pattern, &case.group, &case.kind)) {
                mistakes.push(format!("{file}: no case uses a rule for {pattern}"));
            }
        }
        let objections = [
            ("staleOn", &rule.stale_on),
            ("failOn", &rule.fail_on),
            ("provisionalFailOn", &rule.provisional_fail_on),
            ("pendingOn", &rule.pending_on),
            ("stuckOn", &rule.stuck_on),
            ("warnOn", &rule.warn_on),
        ];
        for (key, clauses) in objections {
            for (index, clause) in clauses.iter().enumerate() {
                if !own.iter().any(|case| clause.held(&case.object).is_some()) {
                    mistakes.push(format!("{file}: {key}[{index}] of {:?} holds in no case", rule.kinds));
                }
            }
        }
    }
    assert_none(&mistakes);
}

/// A path is no reason to show to someone who did not write it.
#[test]
fn every_path_that_can_be_reported_is_put_in_words() {
    for operator in &OPERATORS {
        for rule in operator.rules() {
            let objections =
                [&rule.stale_on, &rule.fail_on, &rule.provisional_fail_on, &rule.pending_on, &rule.stuck_on];
            for clause in objections.into_iter().chain([&rule.all_of, &rule.any_of, &rule.finished_on]).flatten() {
                let Clause::Checks { alternatives, wording } = clause else { continue };
                let words_itself = matches!(alternatives[0], Check::Ready | Check::Exists | Check::Condition { .. });
                assert!(words_itself || !wording.is_empty(), "{}: {:?}", operator.name, alternatives[0]);
            }
        }
    }
}

#[test]
fn only_a_kind_with_no_rule_is_ready_for_want_of_a_status_subresource() {
    for object in [json!({}), json!({"status": {}})] {
        assert!(ready("example.com", "Widget", &object, false).is_ready());
        assert!(!ready("example.com", "Widget", &object, true).is_ready());
        for kind in ["Application", "Workflow", "AnalysisRun"] {
            assert!(!ready("argoproj.io", kind, &object, false).is_ready(), "{kind}");
        }
    }
}
