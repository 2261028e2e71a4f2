//! From facts and time to an outcome. No I/O and no clock: time is an argument, counted from the start of the run.

mod assess;
mod capacity;
mod decision;
mod evidence;
mod freshness;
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

pub use decision::Decision;
pub use freshness::SLOW_ROUND;
pub use inventory::Blocked;

use crate::model::evidence::{Answer, Question};
use crate::model::fact::Key;
use crate::model::update::{Change, Continuity, FRESH};
use crate::model::verdict::{Caveat, State, Verdict};
use crate::plan::Plan;
use assess::Assessor;
use evidence::{Evidence, Topic};
use freshness::Round;
use std::collections::{BTreeMap, BTreeSet};
use std::{rc::Rc, time::Duration};
use tracker::{Sight, Tracker};
use view::{ViewState, ViewStatus};

/// In a round of confirming, the evidence goes by this in the place of a view's number.
const EVIDENCE: usize = usize::MAX;
const FIRST_QUESTIONS: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct Policy {
    pub stable_for: Duration,
    pub fail_fast: bool,
}

pub struct Gate {
    plan: Rc<Plan>,
    policy: Policy,
    views: Vec<ViewState>,
    unheard_views: usize,
    first_heard_at: Option<Duration>,
    /// From then until the last view was first heard from.
    first_lists: Duration,
    evidence: Evidence,
    trackers: Vec<Tracker>,
    verdicts: Vec<Verdict>,
    /// When each target last changed its state.
    since: Vec<Duration>,
    changed: BTreeSet<usize>,
    ready: usize,
    failed: usize,
    /// No verdict changes by time alone before this.
    next_timer: Option<Duration>,
    holding_since: Option<Duration>,
    confirming: Option<Round>,
    /// When the last pause of this process ended.
    resumed_at: Duration,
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
            since: vec![Duration::ZERO; plan.targets.len()],
            unheard_views: plan.views.len(),
            first_heard_at: None,
            first_lists: Duration::ZERO,
            evidence: Evidence::new(plan.clone()),
            plan,
            policy,
            trackers,
            changed: BTreeSet::new(),
            ready: 0,
            failed: 0,
            next_timer: None,
            holding_since: None,
            confirming: None,
            resumed_at: Duration::ZERO,
        }
    }

    /// Takes in one update, and assesses the targets that it bears on.
    pub fn apply(&mut self, changes: Vec<(usize, Change)>, as_of: Duration, now: Duration) {
        // However long one list of every view took, there is nothing else that it has to agree with in time.
        let is_whole = changes.len() == self.views.len() && as_of >= self.resumed_at;
        let is_whole_list = is_whole && changes.iter().all(|(_, change)| change.ends_a_list());
        for (view, change) in changes {
            self.apply_to_view(view, change, as_of, now);
        }
        if is_whole_list {
            self.views.iter_mut().for_each(|view| view.as_of = now);
        }
        self.track_holding(now);
    }

    fn apply_to_view(&mut self, view: usize, mut change: Change, as_of: Duration, now: Duration) {
        if let Change::Listed { continuity, .. } = &mut change
            && !matches!(self.views[view].status, ViewStatus::Synced)
        {
            *continuity = Continuity::Broken;
        }
        if self.views[view].heard_at.is_none() {
            self.unheard_views = self.unheard_views.saturating_sub(1);
            self.first_lists = now - *self.first_heard_at.get_or_insert(now);
        }
        self.views[view].apply(&change, as_of, now, self.resumed_at);
        if let Some(round) = &mut self.confirming {
            round.hear(view, &self.views[view], change.ends_a_list());
        }
        let plan = self.plan.clone();
        for (slot, usage) in plan.views[view].uses.iter().enumerate() {
            let tracker = &mut self.trackers[usage.target];
            let needed_before = tracker.needed_views().count();
            let mut sight = Sight { views: &self.views, evidence: &mut self.evidence, now };
            let differed = tracker.apply(view, slot, &change, &mut sight);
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
    }

    /// Takes in the answers to the last questions.
    pub fn hear(&mut self, answers: Vec<Answer>, as_of: Duration, now: Duration) {
        let topics = self.evidence.take_in(answers, as_of, now);
        if let Some(round) = &mut self.confirming {
            round.awaited.remove(&EVIDENCE);
        }
        self.review(topics, now);
    }

    /// What to ask now. At the start this waits a moment for the other views' first lists, so that one list of Pods serves all.
    pub fn take_questions(&mut self, now: Duration) -> Vec<Question> {
        if self.unheard_views > 0 && self.first_heard_at.is_none_or(|at| now < at + FIRST_QUESTIONS) {
            return Vec::new();
        }
        self.evidence.take_questions(now)
    }

    pub fn awaits_answers(&self) -> bool {
        self.evidence.is_awaited()
    }

    /// Has the evidence from before `moment` asked for again.
    pub fn renew_evidence(&mut self, moment: Duration, now: Duration) {
        let topics = self.evidence.renew(moment);
        self.review(topics, now);
    }

    fn review(&mut self, topics: Vec<Topic>, now: Duration) {
        let mut keys: BTreeMap<usize, BTreeSet<Key>> = BTreeMap::new();
        topics.into_iter().for_each(|topic| _ = keys.entry(topic.view).or_default().insert(topic.key));
        // Any target of a view may share the evidence.
        let plan = self.plan.clone();
        for (view, keys) in keys {
            for target in plan.views[view].uses.iter().map(|usage| usage.target) {
                let mut sight = Sight { views: &self.views, evidence: &mut self.evidence, now };
                keys.iter().for_each(|key| self.trackers[target].review(view, key, &mut sight));
                self.assess(target, now);
            }
        }
        self.track_holding(now);
    }

    /// This process stood still from `paused_at` until `now`: it was stopped, frozen or starved of CPU.
    ///
    /// Until a view is listed again, its watch events no longer count as recent. After a long pause, the clocks that
    /// count on our having looked start again. One that had run out already stays so.
    pub fn resume(&mut self, paused_at: Duration, now: Duration) {
        self.resumed_at = now;
        if now <= paused_at + FRESH {
            return;
        }
        if self.held_for(paused_at).is_some_and(|held_for| held_for < self.policy.stable_for) {
            self.holding_since = None;
        }
        for target in 0..self.trackers.len() {
            if !self.verdicts[target].is_ready() {
                self.trackers[target].known_since = None;
                self.assess(target, now);
            }
        }
        self.track_holding(now);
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
        let (mut verdict, removed_job) = (assessor.verdict(now), assessor.removed_job());
        let failures = assessor.tracker.parts.iter().filter_map(|part| part.matched.next_failure());
        let timers = failures.chain(assessor.assumption().map(|(_, due)| due)).filter(|due| *due > now);
        self.next_timer = timers.chain(self.next_timer).min();
        if let Some((topic, uid)) = removed_job {
            let question = Question::RemovedJob { key: topic.key.clone(), uid: uid.clone() };
            verdict = self.evidence.consult(topic, &format!("removed {uid}"), question, now).unwrap_or(verdict);
        }
        if verdict != self.verdicts[target] {
            let before = std::mem::replace(&mut self.verdicts[target], verdict).state;
            let after = self.verdicts[target].state;
            if after != before {
                self.since[target] = now;
            }
            self.ready = self.ready + usize::from(after == State::Ready) - usize::from(before == State::Ready);
            self.failed = self.failed + usize::from(after == State::Failed) - usize::from(before == State::Failed);
            if self.verdicts[target].caveat == Some(Caveat::Unconfirmed) {
                self.changed.remove(&target);
            } else {
                self.changed.insert(target);
            }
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
