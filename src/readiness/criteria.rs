//! One object against one target's criteria, where `ready` is the user's rule for its kind, or else our own.

use super::check::{self, Outcome};
use crate::model::check::{Check, Criteria};
use crate::model::fact::Judgement;
use crate::model::object::Fields;
use crate::model::resource::Resource;
use crate::model::rule::Rule;
use crate::model::verdict::{State, Verdict};
use serde_json::Value;
use std::cell::{Cell, OnceCell};

pub fn judge(resource: &Resource, object: &Value, criteria: &Criteria, under_selector: bool) -> Judgement {
    let stale = super::stale(resource, object);
    let case = Case { resource, object, criteria, stale, is_clear_of_fail_on: Cell::new(true) };
    let verdict = match criteria.rules.find(resource) {
        Some(rule) => case.against(criteria, &|| case.by_rule(rule), true),
        None => case.against(criteria, &|| case.by_own_rule(), true),
    };
    let Some(verdict) = verdict else { return Judgement::AskEndpoints };
    let is_replaceable = under_selector && resource.is("Pod") && object.controller().is_some();
    if verdict.state == State::Failed && is_replaceable && case.is_clear_of_fail_on.get() {
        return super::FAILED_AND_CONTROLLED;
    }
    Judgement::Verdict(verdict)
}

/// Where a method gives `None`, the object is a Service of which all else holds: its EndpointSlices decide.
struct Case<'a> {
    resource: &'a Resource,
    object: &'a Value,
    /// The target's.
    criteria: &'a Criteria,
    /// Why the status is older than the spec, if it is.
    stale: Option<String>,
    /// Whether every `failOn` so far, a rule's too, is known not to hold. Only then may a failed Pod be left out.
    is_clear_of_fail_on: Cell<bool>,
}

impl Case<'_> {
    /// With `inherits_failure`, a check on a field that does not hold has failed if `ready` has.
    fn against(
        &self,
        criteria: &Criteria,
        ready: &dyn Fn() -> Option<Verdict>,
        inherits_failure: bool,
    ) -> Option<Verdict> {
        let Case { resource, object, .. } = *self;
        let once = OnceCell::new();
        let ready = || once.get_or_init(ready).clone();
        let finished = || self.if_stale().unwrap_or_else(|| super::finished(resource, object));
        let evaluate = |check: &Check| match check {
            Check::Ready => ready(),
            Check::ReadyOrFinished => Some(finished()).filter(Verdict::is_ready).or_else(ready),
            Check::Exists | Check::Deleted => Some(Verdict::ready("exists")),
            Check::Finished => Some(finished()),
            Check::Serving => Some(super::webhooks::serving(object)),
            Check::Condition { .. } | Check::JsonPath { .. } | Check::Http(_) | Check::Alive => {
                let verdict = self.if_stale().unwrap_or_else(|| check::evaluate(check, object, resource.holds_data()));
                // A Job shows FailureTarget before Failed; who waits for Failed is about to get it.
                let awaits_failure = resource.is("Job") && check::awaits_condition(check, "Failed");
                let failure = (inherits_failure && !verdict.is_ready() && !awaits_failure).then(ready).flatten();
                Some(failure.filter(|failure| failure.state == State::Failed).unwrap_or(verdict))
            }
        };
        check::combine(criteria, |check| self.test_for_failure(check), evaluate)
    }

    /// A stale status can neither fail an object nor clear it, but the rest of the object is always current.
    fn test_for_failure(&self, check: &Check) -> Outcome {
        let reads_status = matches!(check, Check::Condition { .. }) || check.paths().any(|path| path.may_read_status());
        let outcome = match &self.stale {
            Some(reason) if reads_status => Outcome::Undecided(reason.clone()),
            _ => check::test(check, self.object, self.resource.holds_data()),
        };
        self.is_clear_of_fail_on.update(|is_clear| is_clear && matches!(outcome, Outcome::Unmet(_)));
        outcome
    }

    fn if_stale(&self) -> Option<Verdict> {
        self.stale.clone().map(Verdict::pending)
    }

    fn by_own_rule(&self) -> Option<Verdict> {
        self.if_stale().or_else(|| super::ready(self.resource, self.object, self.criteria.min_replicas))
    }

    fn by_rule(&self, rule: &Rule) -> Option<Verdict> {
        // A rule replaces ours, failures included, unless it names `ready`.
        let mut verdicts =
            vec![self.against(&rule.criteria, &|| self.by_own_rule(), rule.criteria.wants(&Check::Ready))];
        // Only our own rule counts replicas, and a target's minReplicas must not go unheeded.
        if self.criteria.min_replicas.is_some() && !rule.criteria.checks.contains(&Check::Ready) {
            verdicts.push(self.by_own_rule());
        }
        let verdict = check::all_of_or_endpoints(verdicts)?;
        Some(Verdict { reason: format!("{} (by the rule for {})", verdict.reason, rule.kind).into(), ..verdict })
    }
}
