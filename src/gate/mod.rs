//! From facts and time to an outcome. No I/O and no clock: time is an argument, counted from the start of the run.

mod assess;
mod index;
mod inventory;
mod joins;
mod matched;
mod member;
#[cfg(test)]
mod tests;
mod tracker;
mod view;
pub mod waiter;

pub use inventory::{Blocked, Entry};

use crate::model::update::{Change, Continuity, FRESH, Update};
use crate::model::verdict::{State, Verdict};
use crate::plan::Plan;
use assess::Assessor;
use std::{collections::BTreeSet, rc::Rc, time::Duration};
use tracker::Tracker;
use view::{ViewState, ViewStatus};

/// When a confirming list is slow, the other views age meanwhile. Past this age they are confirmed again.
const AGED: Duration = Duration::from_secs(2);
/// Several slow views would otherwise age each other for ever.
const MAX_ROUNDS: u8 = 3;
/// Listing more aged views than this would take long enough to age the rest, and end no fresher.
const MAX_AGED_VIEWS: usize = 32;

#[derive(Clone, Copy)]
pub struct Policy {
    pub stable_for: Duration,
    pub fail_fast: bool,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Pass,
    Fail,
    /// List these views once more.
    Confirm(Vec<usize>),
    /// Nothing to do before the next update, or this time.
    Wait(Option<Duration>),
}

pub struct Gate {
    plan: Rc<Plan>,
    policy: Policy,
    views: Vec<ViewState>,
    trackers: Vec<Tracker>,
    verdicts: Vec<Verdict>,
    changed: BTreeSet<usize>,
    ready: usize,
    failed: usize,
    /// No verdict changes by time alone before this.
    next_timer: Option<Duration>,
    holding_since: Option<Duration>,
    confirming: Option<Round>,
}

struct Round {
    number: u8,
    began: Duration,
    unheard: BTreeSet<usize>,
}

impl Gate {
    pub fn new(plan: Rc<Plan>, policy: Policy) -> Self {
        let mut trackers: Vec<Tracker> = plan.targets.iter().map(|_| Tracker::default()).collect();
        for (index, view) in plan.views.iter().enumerate() {
            for (slot, usage) in view.uses.iter().enumerate() {
                trackers[usage.target].follow(&plan.targets[usage.target], index, view, slot);
            }
        }
        Gate {
            views: plan.views.iter().map(|_| ViewState::default()).collect(),
            verdicts: vec![assess::UNANSWERED; plan.targets.len()],
            plan,
            policy,
            trackers,
            changed: BTreeSet::new(),
            ready: 0,
            failed: 0,
            next_timer: None,
            holding_since: None,
            confirming: None,
        }
    }

    /// Takes in what one view says, and assesses the targets that use it.
    pub fn apply(&mut self, update: Update, now: Duration) {
        let Update { view, mut change, mut age } = update;
        if change.ends_a_list() {
            self.views[view].list_took = age;
        }
        // However long a lone view's list took, there is nothing else that it has to agree with in time.
        if self.views.len() == 1 && change.ends_a_list() {
            age = Duration::ZERO;
        }
        if let Change::Listed { continuity, .. } = &mut change
            && !matches!(self.views[view].status, ViewStatus::Synced)
        {
            *continuity = Continuity::Broken;
        }
        self.views[view].apply(&change, now, age);
        if let Some(round) = self.confirming.as_mut().filter(|_| change.ends_a_list() || age.is_zero()) {
            round.unheard.remove(&view);
        }
        let plan = self.plan.clone();
        for (slot, usage) in plan.views[view].uses.iter().enumerate() {
            let tracker = &mut self.trackers[usage.target];
            let needed_before = tracker.needed_views().count();
            let differed = tracker.apply(view, slot, &change, &self.views, now);
            let missed_changes = match change {
                Change::Listed { continuity: Continuity::Broken, .. } => true,
                Change::Listed { continuity: Continuity::Watched, .. } => differed,
                _ => false,
            };
            if missed_changes && tracker.needed_views().any(|needed| needed == view) {
                tracker.known_since = None;
                if !self.policy.stable_for.is_zero() {
                    self.holding_since = None;
                }
            }
            if tracker.needed_views().count() > needed_before {
                self.confirming = None;
            }
            self.assess(usage.target, now);
        }
        self.track_holding(now);
    }

    /// What to do now. The questions come in this order, and the first that applies gives the answer:
    ///
    /// 1. Has a provisional failure stood for its time? Its view may have been quiet, so it is confirmed first.
    /// 2. Has a target failed? Then so has the run, unless fail-fast is off.
    /// 3. Does some target not hold, or not yet for `stable_for`? Then wait.
    /// 4. Is some view's evidence too old to pass on? Then it is confirmed by a list. Otherwise the run passes.
    pub fn decide(&mut self, now: Duration) -> Decision {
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
            return Decision::Wait(stable_at.into_iter().chain(self.next_timer).min());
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

    /// Every target holds. A dead connection looks like a quiet one, so views with old evidence are listed again, in
    /// rounds: while one round's lists are on their way, the other views age.
    fn confirm(&mut self, now: Duration) -> Decision {
        let (number, unheard) = match &self.confirming {
            None => (1, self.needed_views(|view| !view.is_fresh_at(now))),
            Some(round) if !round.unheard.is_empty() => return Decision::Wait(self.next_timer),
            Some(round) if round.number == MAX_ROUNDS => return Decision::Pass,
            Some(round) => {
                let is_unconfirmed = |view: &ViewState| !view.is_fresh_at(round.began);
                let aged =
                    self.needed_views(|view| is_unconfirmed(view) || view.heard_at.is_none_or(|at| at + AGED < now));
                (round.number + 1, if aged.len() <= MAX_AGED_VIEWS { aged } else { self.needed_views(is_unconfirmed) })
            }
        };
        if unheard.is_empty() {
            return Decision::Pass;
        }
        self.confirming = Some(Round { number, began: now, unheard: unheard.iter().copied().collect() });
        Decision::Confirm(unheard)
    }

    fn needed_views(&self, is_wanted: impl Fn(&ViewState) -> bool) -> Vec<usize> {
        let needed = self.trackers.iter().flat_map(Tracker::needed_views);
        needed.filter(|view| is_wanted(&self.views[*view])).collect::<BTreeSet<usize>>().into_iter().collect()
    }

    /// The views that one last list, lasting at most `within`, could tell us more about.
    pub fn doubtful_views(&self, now: Duration, within: Duration) -> Vec<usize> {
        self.needed_views(|view| {
            !matches!(view.status, ViewStatus::Synced) || !view.is_fresh_at(now) && view.list_took < within
        })
    }

    /// Whether each needed view has answered or failed at least once.
    pub fn has_heard_from_all(&self) -> bool {
        self.trackers.iter().flat_map(Tracker::needed_views).all(|view| self.views[view].heard_at.is_some())
    }

    pub fn is_confirming(&self) -> bool {
        self.confirming.is_some()
    }

    /// At the end of a run: says why the views that we still wait for gave no answer.
    pub fn give_up(&mut self, why: impl Fn(usize) -> String, now: Duration) {
        let unconfirmed = self.confirming.take().map(|round| round.unheard).unwrap_or_default();
        for view in self.needed_views(|view| view.heard_at.is_none()).into_iter().chain(unconfirmed) {
            self.apply(Update { view, change: Change::Broken(why(view)), age: Duration::ZERO }, now);
        }
    }

    fn assessor(&self, target: usize) -> Assessor<'_> {
        Assessor {
            plan: &self.plan,
            target: &self.plan.targets[target],
            tracker: &self.trackers[target],
            views: &self.views,
        }
    }

    fn assess(&mut self, target: usize, now: Duration) {
        let tracker = &mut self.trackers[target];
        let is_known = tracker.needed_views().all(|view| self.views[view].is_known());
        tracker.known_since = is_known.then(|| tracker.known_since.unwrap_or(now));
        for part in &mut tracker.parts {
            // A failure has stood only for as long as its view has been heard from.
            let heard_at = self.views[part.view].heard_at.unwrap_or_default();
            part.matched.confirm_failures(now.min(heard_at + FRESH));
        }
        let assessor = self.assessor(target);
        let verdict = assessor.verdict(now);
        let failures = assessor.tracker.parts.iter().filter_map(|part| part.matched.next_failure());
        let timers = failures.chain(assessor.assumption().map(|(_, due)| due)).filter(|due| *due > now);
        self.next_timer = timers.chain(self.next_timer).min();
        if verdict != self.verdicts[target] {
            let before = std::mem::replace(&mut self.verdicts[target], verdict).state;
            let after = self.verdicts[target].state;
            self.ready = self.ready + usize::from(after == State::Ready) - usize::from(before == State::Ready);
            self.failed = self.failed + usize::from(after == State::Failed) - usize::from(before == State::Failed);
            self.changed.insert(target);
        }
    }

    fn track_holding(&mut self, now: Duration) {
        let all_hold = self.ready == self.verdicts.len();
        if !all_hold || self.holding_since.is_none() {
            (self.holding_since, self.confirming) = (all_hold.then_some(now), None);
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// For how long every target has held, if all do.
    pub fn held_for(&self, now: Duration) -> Option<Duration> {
        self.holding_since.map(|since| now.saturating_sub(since))
    }

    /// The targets whose state or reason has changed since the last call.
    pub fn take_changed(&mut self) -> BTreeSet<usize> {
        std::mem::take(&mut self.changed)
    }
}
