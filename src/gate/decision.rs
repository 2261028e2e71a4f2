//! Whether the run is decided, and what must be read again before it can be.

use super::view::{ViewState, ViewStatus};
use super::{EVIDENCE, Gate, freshness::Round, tracker::Tracker};
use crate::model::evidence::Answer;
use crate::model::update::{Change, FRESH};
use std::{collections::BTreeSet, time::Duration};

#[derive(Debug, PartialEq)]
pub enum Decision {
    Pass,
    Fail,
    /// List these views once more.
    Confirm(Vec<usize>),
    /// Nothing to do before the next update, or this time.
    Wait(Option<Duration>),
}

impl Gate {
    /// What to do now. The questions come in this order, and the first that applies gives the answer:
    ///
    /// 1. Has a provisional failure stood for its time? Its view may have been quiet, so it is confirmed first.
    /// 2. Has a target failed? Then so has the run, unless fail-fast is off.
    /// 3. Does some target not hold, or not yet for `stable_for`? Then wait.
    /// 4. Is some view's evidence too old to pass on? Then it is confirmed by a list. Otherwise the run passes.
    pub fn decide(&mut self, now: Duration) -> Decision {
        let due = self.evidence.take_due(now);
        if !due.is_empty() {
            self.review(due, now);
        }
        if self.next_timer.is_some_and(|due| due <= now) {
            let unconfirmed = self.run_timers(now);
            if !unconfirmed.is_empty() {
                return Decision::Confirm(unconfirmed);
            }
        }
        if self.failed > 0 && self.policy.fail_fast {
            return Decision::Fail;
        }
        let stable_at = self.holding_since.map(|since| since + self.policy.stable_for);
        if stable_at.is_none_or(|stable_at| now < stable_at) {
            return Decision::Wait(
                [stable_at, self.next_timer, self.evidence.next_review()].into_iter().flatten().min(),
            );
        }
        self.confirm(now)
    }

    /// Assesses every target again. Returns the views with a failure that is due, but that they have yet to confirm.
    fn run_timers(&mut self, now: Duration) -> Vec<usize> {
        self.next_timer = None;
        (0..self.trackers.len()).for_each(|target| self.assess(target, now));
        self.track_holding(now);
        let parts = self.trackers.iter().flat_map(|tracker| &tracker.parts);
        let overdue = parts.filter(|part| part.matched.next_failure().is_some_and(|due| due <= now));
        overdue.map(|part| part.view).filter(|view| self.views[*view].is_known()).collect()
    }

    /// Every target holds, so the run passes once `freshness` has no more to ask.
    fn confirm(&mut self, now: Duration) -> Decision {
        if self.confirming.as_ref().is_some_and(|round| !round.awaited.is_empty()) {
            return Decision::Wait(self.next_timer);
        }
        let evidence = self.evidence.as_view();
        let views = self.needed_views(|_| true).into_iter().map(|view| (view, &self.views[view]));
        let needed: Vec<_> = views.chain(evidence.as_ref().map(|evidence| (EVIDENCE, evidence))).collect();
        let next = match &self.confirming {
            None => Round::first(&needed, now, self.first_lists),
            Some(round) => round.next(&needed, now, self.resumed_at, self.first_lists),
        };
        let Some(round) = next else { return Decision::Pass };
        let mut views = self.confirming.insert(round).awaited.clone();
        if views.remove(&EVIDENCE) {
            self.renew_evidence(now, now);
        }
        Decision::Confirm(views.into_iter().collect())
    }

    fn needed_views(&self, is_wanted: impl Fn(&ViewState) -> bool) -> Vec<usize> {
        let needed = self.trackers.iter().flat_map(Tracker::needed_views);
        needed.filter(|view| is_wanted(&self.views[*view])).collect::<BTreeSet<usize>>().into_iter().collect()
    }

    /// The views that one last list, lasting at most `within`, could tell us more about.
    pub fn doubtful_views(&self, now: Duration, within: Duration) -> Vec<usize> {
        self.needed_views(|view| {
            !matches!(view.status, ViewStatus::Synced) || view.is_older_than(FRESH, now) && view.list_took < within
        })
    }

    /// Whether each needed view has answered or failed at least once.
    pub fn has_heard_from_all(&self) -> bool {
        self.trackers.iter().flat_map(Tracker::needed_views).all(|view| self.views[view].heard_at.is_some())
    }

    pub fn is_confirming(&self) -> bool {
        self.confirming.is_some()
    }

    /// At the end of a run: says why the views that we still wait for, or with `None` the evidence, gave no answer.
    pub fn give_up(&mut self, why: impl Fn(Option<usize>) -> String, now: Duration) {
        let mut unconfirmed = self.confirming.take().map(|round| round.awaited).unwrap_or_default();
        if unconfirmed.remove(&EVIDENCE) {
            let answers = vec![Answer::Failed(why(None)); self.evidence.questions_out()];
            self.hear(answers, now, now);
        }
        let silent = self.needed_views(|view| view.heard_at.is_none()).into_iter().chain(unconfirmed);
        self.apply(silent.map(|view| (view, Change::Broken(why(Some(view))))).collect(), now, now);
    }
}
