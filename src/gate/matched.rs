//! The objects of one kind that match one target, counted by state as they come and go.

use crate::model::check::{Check, Criteria};
use crate::model::fact::{Details, Fact, Judgement, Key};
use crate::model::verdict::{Caveat, State, Verdict};
use std::collections::{BTreeMap, BTreeSet};
use std::{rc::Rc, time::Duration};

/// How long a provisional failure must stand.
pub const GRACE: Duration = Duration::from_secs(10);

pub struct Member {
    pub fact: Rc<Fact>,
    pub verdict: Verdict,
    pub presence: Presence,
    asks_endpoints: bool,
    /// For a Job: we saw it before it finished.
    seen_running: bool,
    /// When a provisional failure becomes, or became, a real one.
    fails_at: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Live,
    /// A Job that is gone, and whose result we know.
    Kept,
    /// A Job that is gone, and whose result we never saw.
    Unseen,
    /// It does not count; the verdict's reason says why.
    LeftOut,
}

/// An object as one target sees it.
pub struct Observation {
    pub fact: Rc<Fact>,
    pub judgement: Judgement,
    /// What the Service's EndpointSlices say, where the judgement asks for that.
    pub by_endpoints: Option<Verdict>,
}

#[derive(Default)]
pub struct Matched {
    counts_terminating: bool,
    keeps_results: bool,
    members: BTreeMap<Key, Member>,
    /// The members that count and are not ready, failed ones first.
    blockers: BTreeSet<(State, Key)>,
    /// Removed Jobs that block, until a new Job takes their place.
    departed: BTreeSet<Key>,
    provisional: BTreeSet<(Duration, Key)>,
    pub counted: usize,
    pub failed: usize,
    pub asking_endpoints: usize,
    pub ever_matched: bool,
}

impl Matched {
    pub fn new(criteria: &Criteria) -> Self {
        let counts_terminating = criteria.is_deletion();
        Matched {
            counts_terminating,
            keeps_results: !counts_terminating && !criteria.wants(&Check::Exists),
            ..Self::default()
        }
    }

    pub fn ready(&self) -> usize {
        self.counted - self.blockers.len()
    }

    pub fn get(&self, key: &Key) -> Option<&Member> {
        self.members.get(key)
    }

    /// Every member, also those that are left out.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.values()
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Member> {
        self.blockers.iter().filter_map(|(_, key)| self.members.get(key))
    }

    pub fn upsert(&mut self, observation: Observation, now: Duration) {
        self.record(observation, false, now);
    }

    pub fn remove(&mut self, observation: Observation, now: Duration) {
        self.record(observation, true, now);
    }

    /// Forgets what only an unbroken view can vouch for: results of removed Jobs, and how long a failure has stood.
    pub fn break_continuity(&mut self, still_listed: impl Fn(&Key) -> bool) {
        let keys: Vec<Key> = self.members.keys().cloned().collect();
        for key in keys {
            let Some(mut member) = self.take(&key) else { continue };
            member.fails_at = None;
            if still_listed(&key) {
                self.put(member);
            } else if self.keeps_result_of(&member.fact)
                && member.presence != Presence::LeftOut
                && !member.verdict.is_ready()
            {
                self.put(member.with_result_unseen());
            }
        }
    }

    fn keeps_result_of(&self, fact: &Fact) -> bool {
        self.keeps_results && matches!(fact.details, Details::Job { .. })
    }

    /// Files the latest state of an object, which `is_deleted` or not.
    ///
    /// An object that stays is a member. One that is leaving, by deletion or by terminating, no longer counts, with
    /// one exception: a Job is often removed as soon as it ends, so what we know of its result must outlive it.
    ///
    /// | A Job that is leaving | Becomes |
    /// |---|---|
    /// | has finished, and we saw it run or it has a TTL | `Kept`, with its result |
    /// | has finished before we came, with no TTL | gone: it was probably the last release's |
    /// | has not finished, and we saw it run | `Unseen`, which blocks until a new Job comes |
    fn record(&mut self, observation: Observation, is_deleted: bool, now: Duration) {
        // An object of the same name and another uid is a new one, and inherits nothing.
        let before = self.take(&observation.fact.key).filter(|before| before.fact.uid == observation.fact.uid);
        self.ever_matched |= !matches!(observation.judgement, Judgement::Unrelated(_));
        let mut member = Member::new(observation);
        let is_leaving = is_deleted || member.fact.terminating && !self.counts_terminating;
        let is_tracked_job = self.keeps_result_of(&member.fact) && member.presence == Presence::Live;
        let (finished, has_ttl) = match member.fact.details {
            Details::Job { finished, has_ttl, .. } => (finished, has_ttl),
            _ => (false, false),
        };
        member.seen_running = before.as_ref().is_some_and(|before| before.seen_running) || !finished && !is_leaving;

        if !is_leaving {
            if is_tracked_job && before.is_none() {
                self.drop_departed();
            }
            self.put(member.after_grace(before.and_then(|before| before.fails_at), now));
        } else if is_tracked_job && finished && (member.seen_running || has_ttl) {
            member.verdict.reason = format!("{} (the Job has since been removed)", member.verdict.reason).into();
            self.put(Member { presence: Presence::Kept, ..member });
        } else if is_tracked_job && member.seen_running {
            self.put(member.with_result_unseen());
        } else if !is_deleted {
            self.put(Member { verdict: Verdict::pending("it is terminating"), presence: Presence::LeftOut, ..member });
        }
    }

    fn drop_departed(&mut self) {
        for key in std::mem::take(&mut self.departed) {
            self.take(&key);
        }
    }

    /// When the next provisional failure becomes real.
    pub fn next_failure(&self) -> Option<Duration> {
        self.provisional.first().map(|(due, _)| *due)
    }

    pub fn confirm_failures(&mut self, now: Duration) {
        while let Some((_, key)) = self.provisional.first().filter(|(due, _)| *due <= now).cloned() {
            let Some(mut member) = self.take(&key) else { break };
            member.verdict.state = State::Failed;
            self.put(member);
        }
    }

    fn put(&mut self, member: Member) {
        let key = member.fact.key.clone();
        if member.presence != Presence::LeftOut {
            self.counted += 1;
            self.failed += usize::from(member.verdict.state == State::Failed);
            self.asking_endpoints += usize::from(member.asks_endpoints);
            if !member.verdict.is_ready() {
                self.blockers.insert((member.verdict.state, key.clone()));
                self.departed.extend((member.presence != Presence::Live).then(|| key.clone()));
            }
            let due = member.fails_at.filter(|_| member.verdict.state == State::Pending);
            self.provisional.extend(due.map(|due| (due, key.clone())));
        }
        self.members.insert(key, member);
    }

    fn take(&mut self, key: &Key) -> Option<Member> {
        let member = self.members.remove(key)?;
        if member.presence != Presence::LeftOut {
            self.counted -= 1;
            self.failed -= usize::from(member.verdict.state == State::Failed);
            self.asking_endpoints -= usize::from(member.asks_endpoints);
            self.blockers.remove(&(member.verdict.state, key.clone()));
            self.departed.remove(key);
            if let Some(due) = member.fails_at {
                self.provisional.remove(&(due, key.clone()));
            }
        }
        Some(member)
    }
}

impl Member {
    fn new(Observation { fact, judgement, by_endpoints }: Observation) -> Self {
        let asks_endpoints = by_endpoints.is_some();
        let (verdict, presence) = match judgement {
            Judgement::Verdict(verdict) => (verdict, Presence::Live),
            Judgement::AskEndpoints => (by_endpoints.unwrap_or(Verdict::pending("no endpoints")), Presence::Live),
            Judgement::LeftOut(why) | Judgement::Unrelated(why) => (Verdict::pending(why), Presence::LeftOut),
        };
        Member { fact, verdict, presence, asks_endpoints, seen_running: false, fails_at: None }
    }

    fn with_result_unseen(self) -> Self {
        let verdict = Verdict::pending("the Job was removed, and we did not see its result").with(Caveat::Warning);
        Member { verdict, presence: Presence::Unseen, ..self }
    }

    fn after_grace(mut self, fails_at: Option<Duration>, now: Duration) -> Self {
        if self.verdict.caveat == Some(Caveat::Provisional) {
            let due = *self.fails_at.insert(fails_at.unwrap_or(now + GRACE));
            self.verdict.state = if due <= now { State::Failed } else { State::Pending };
        }
        self
    }
}
