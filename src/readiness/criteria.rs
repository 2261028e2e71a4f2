//! One object against one target's criteria, where `ready` is the user's rule for its kind, or else our own.

use super::evaluate::{self, Finding};
use super::{check, general, own_rule};
use crate::k8s::{owners, resource::Resource};
use crate::model::criteria::{Criteria, Rule};
use crate::model::verdict::{Outcome, State, Verdict};
use crate::model::{check::Check, fact::Judgement};
use serde_json::Value;

pub const FAILED_AND_CONTROLLED: Judgement = Judgement::LeftOut("it failed, and its controller decides what follows");

pub struct Case<'a> {
    resource: &'a Resource,
    object: &'a Value,
    /// The target's.
    criteria: &'a Criteria,
    /// Why the status is older than the spec, if it is.
    stale: Option<String>,
    /// A failed Pod that a selector matched may have a successor, which it matches too.
    pub is_under_selector: bool,
    /// What the watcher found when it called on the object's webhooks.
    pub serving: Option<&'a Verdict>,
}

impl<'a> Case<'a> {
    pub fn new(resource: &'a Resource, object: &'a Value, criteria: &'a Criteria) -> Self {
        let stale = own_rule::stale(resource, object);
        Case { resource, object, criteria, stale, is_under_selector: false, serving: None }
    }

    /// Judges the object as if it were not terminating, unless deletion is what is asked.
    pub fn judge(&self) -> Judgement {
        if self.criteria.is_deletion() {
            return Judgement::Verdict(Verdict::pending(own_rule::why_still_there(self.object)));
        }
        match self.given(self.by_own_rule()) {
            Finding::AskEndpoints => Judgement::AskEndpoints,
            Finding::Verdict(verdict) if verdict.state == State::Failed && self.is_replaced() => FAILED_AND_CONTROLLED,
            Finding::Verdict(verdict) => Judgement::Verdict(verdict),
        }
    }

    /// For an object that holds: whether it would not without our own rule's word that it is ready.
    pub fn rests_on_own_rule(&self) -> bool {
        self.given(Finding::Verdict(Verdict::pending(""))).verdict().is_some_and(|verdict| !verdict.is_ready())
    }

    /// For an object that is pending: whether all that it lacks is a status that the general rule can read.
    pub fn lacks_only_evidence(&self) -> bool {
        self.stale.is_none()
            && general::is_unreadable(&self.resource.kind, self.object)
            && self.given(Finding::Verdict(Verdict::ready(""))).verdict().is_some_and(|verdict| verdict.is_ready())
    }

    /// `ours` is what our own rule finds.
    fn given(&self, ours: Finding) -> Finding {
        let ready = match self.criteria.rules.find(self.resource) {
            Some(rule) => self.by_users_rule(rule, ours),
            None => ours,
        };
        self.against(self.criteria, Some(&ready))
    }

    fn by_own_rule(&self) -> Finding {
        match &self.stale {
            Some(why) => Finding::Verdict(Verdict::pending(why.clone())),
            None => own_rule::ready(self.resource, self.object, self.criteria.min_replicas),
        }
    }

    fn by_users_rule(&self, rule: &Rule, ours: Finding) -> Finding {
        // A rule replaces ours, failures included, unless it names `ready`.
        let mut findings = vec![self.against(&rule.criteria, rule.criteria.wants_ready().then_some(&ours))];
        // Only our own rule counts replicas, and a target's minReplicas must not go unheeded.
        if self.criteria.min_replicas.is_some() && !rule.criteria.checks.contains(&Check::Ready) {
            findings.push(ours);
        }
        let mut finding = evaluate::all_of(findings);
        if let Finding::Verdict(verdict) = &mut finding {
            verdict.reason = format!("{} (by the rule for {})", verdict.reason, rule.kind).into();
        }
        finding
    }

    /// `ready` is what the check of that name stands for.
    fn against(&self, criteria: &Criteria, ready: Option<&Finding>) -> Finding {
        evaluate::criteria(criteria, |check| self.test_for_failure(check), |check| self.check(check, ready))
    }

    fn check(&self, check: &Check, ready: Option<&Finding>) -> Finding {
        let verdict = match (check, ready) {
            (Check::ReadyOrFinished, _) if self.finished().is_ready() => self.finished(),
            (Check::Ready | Check::ReadyOrFinished | Check::Drained, Some(ready)) => return ready.clone(),
            (Check::Exists | Check::Deleted, _) => Verdict::ready("exists"),
            (Check::Finished, _) => self.finished(),
            (Check::Serving, _) => match self.serving {
                Some(verdict) => verdict.clone(),
                None => Verdict::pending("only a wait can tell whether its webhooks serve"),
            },
            _ => self.check_field(check, ready),
        };
        Finding::Verdict(verdict)
    }

    /// A field that is not as asked never will be once the object has failed, so the check has failed too.
    fn check_field(&self, check: &Check, ready: Option<&Finding>) -> Verdict {
        let verdict = match &self.stale {
            Some(why) => Verdict::pending(why.clone()),
            None => check::test(check, self.object, self.resource.holds_data()).into(),
        };
        // A Job shows FailureTarget before Failed; who waits for Failed is about to get it.
        if verdict.is_ready() || self.resource.is("Job") && check::awaits_condition(check, "Failed") {
            return verdict;
        }
        match ready {
            Some(Finding::Verdict(failure)) if failure.state == State::Failed => failure.clone(),
            _ => verdict,
        }
    }

    fn finished(&self) -> Verdict {
        match &self.stale {
            Some(why) => Verdict::pending(why.clone()),
            None => own_rule::finished(self.resource, self.object),
        }
    }

    /// A stale status can neither fail an object nor clear it, but the rest of the object is always current.
    fn test_for_failure(&self, check: &Check) -> Outcome {
        let reads_status = matches!(check, Check::Condition { .. }) || check.paths().any(|path| path.may_read_status());
        match &self.stale {
            Some(reason) if reads_status => Outcome::Undecided(reason.clone()),
            _ => check::test(check, self.object, self.resource.holds_data()),
        }
    }

    /// Whether a failed object is left to its controller. One that a `failOn` may have failed never is.
    fn is_replaced(&self) -> bool {
        if !self.is_under_selector || !self.resource.is("Pod") || owners::controller(self.object).is_none() {
            return false;
        }
        let of_rule = self.criteria.rules.find(self.resource).into_iter().flat_map(|rule| &rule.criteria.fail_on);
        let mut failures = self.criteria.fail_on.iter().chain(of_rule);
        failures.all(|check| matches!(self.test_for_failure(check), Outcome::Unmet(_)))
    }
}
