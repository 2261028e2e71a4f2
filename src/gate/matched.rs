//! The objects of one kind that match one target, sorted by state as they come and go.

use super::member::{Member, Presence};
use crate::model::check::Check;
use crate::model::fact::{Details, Fact, Judgement, Key};
use crate::model::target::Target;
use crate::model::verdict::{Caveat, State, Verdict};
use crate::readiness::shared;
use std::collections::{BTreeMap, BTreeSet};
use std::{rc::Rc, time::Duration};

/// How long a provisional failure must stand.
pub const GRACE: Duration = Duration::from_secs(10);
/// How many removed Jobs that succeeded are kept, unless `minObjects` needs more. Forgetting one can pass nothing.
const MAX_KEPT_SUCCESSES: usize = 1000;

/// An object as one target sees it.
pub struct Observation {
    pub fact: Rc<Fact>,
    pub judgement: Rc<Judgement>,
    /// The judgement came from the Service's EndpointSlices.
    pub asks_endpoints: bool,
}

#[derive(Default)]
pub struct Matched {
    counts_terminating: bool,
    keeps_results: bool,
    /// Then its absence is a pass, so nothing that we have seen of it may be forgotten.
    is_hook: bool,
    /// Where it is compared with a manifest: whether it has run what that says.
    has_been_the_manifests: Option<bool>,
    max_kept_successes: usize,

    // Each member is in one of these five.
    failed: BTreeSet<Member>,
    pending: BTreeSet<Member>,
    ready: BTreeSet<Member>,
    kept_successes: BTreeSet<Member>,
    left_out: BTreeSet<Member>,

    /// Removed Jobs that block, until a new Job takes their place.
    departed: BTreeSet<Key>,
    /// The ready members whose reason is worth telling.
    remarked: BTreeSet<Key>,
    /// When each provisional failure becomes, or became, a real one.
    fails_at: BTreeMap<Key, Duration>,
    /// Those of them that are still pending, soonest first.
    provisional: BTreeSet<(Duration, Key)>,
    pub asking_endpoints: usize,
    pub ever_matched: bool,
}

impl Matched {
    pub fn new(target: &Target) -> Self {
        let counts_terminating = target.criteria.is_deletion();
        Matched {
            counts_terminating,
            keeps_results: !counts_terminating && !target.criteria.wants(&Check::Exists),
            is_hook: target.may_be_absent(),
            has_been_the_manifests: target.version().map(|_| false),
            max_kept_successes: MAX_KEPT_SUCCESSES.max(target.min_objects.unwrap_or(0)),
            ..Self::default()
        }
    }

    pub fn failed(&self) -> usize {
        self.failed.len()
    }

    pub fn ready(&self) -> usize {
        self.ready.len() + self.kept_successes.len()
    }

    pub fn counted(&self) -> usize {
        self.failed() + self.pending.len() + self.ready()
    }

    /// How many members there are, also those that are left out.
    pub fn size(&self) -> usize {
        self.counted() + self.left_out.len()
    }

    fn sets(&self) -> [&BTreeSet<Member>; 5] {
        [&self.failed, &self.pending, &self.ready, &self.kept_successes, &self.left_out]
    }

    pub fn get(&self, key: &Key) -> Option<&Member> {
        self.sets().into_iter().find_map(|set| set.get(key))
    }

    /// Every member, with those that are left out last.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.sets().into_iter().flatten()
    }

    /// The members that count and are not ready, failed ones first.
    pub fn blockers(&self) -> impl Iterator<Item = &Member> {
        self.failed.iter().chain(&self.pending)
    }

    /// One with a remark, if there is any.
    pub fn first_ready(&self) -> Option<&Member> {
        let remarked = self.remarked.first().and_then(|key| self.ready.get(key));
        remarked.or(self.ready.first()).or(self.kept_successes.first())
    }

    /// The facts of the members that have one of `keys`. It walks the smaller side, since either may be thousands.
    pub fn facts_among(&self, keys: &BTreeSet<Key>) -> Vec<Rc<Fact>> {
        if keys.len() <= self.size() {
            keys.iter().filter_map(|key| self.get(key)).map(|member| member.fact.clone()).collect()
        } else {
            self.members().map(|member| &member.fact).filter(|fact| keys.contains(&fact.key)).cloned().collect()
        }
    }

    pub fn upsert(&mut self, observation: Observation, now: Duration) {
        self.record(observation, false, now);
    }

    pub fn remove(&mut self, observation: Observation, now: Duration) {
        self.record(observation, true, now);
    }

    /// Forgets what only an unbroken view can vouch for: results of removed Jobs, and how long a failure has stood.
    pub fn break_continuity(&mut self, still_listed: impl Fn(&Key) -> bool) {
        let keys: Vec<Key> = self.members().map(|member| member.fact.key.clone()).collect();
        for key in keys {
            let Some((member, _)) = self.take(&key) else { continue };
            if still_listed(&key) {
                self.put(member, None);
            } else if self.keeps_result_of(&member) && member.state != State::Ready {
                self.put(member.with_result_unseen(), None);
            }
        }
    }

    fn keeps_result_of(&self, member: &Member) -> bool {
        let is_the_last_releases = member.caveat() == Some(Caveat::Differs) && member.state != State::Failed;
        let is_ours = member.presence != Presence::LeftOut && !is_the_last_releases;
        self.keeps_results && matches!(member.fact.details, Details::Job { .. }) && is_ours
    }

    /// Files the latest state of an object, which `is_deleted` or not.
    fn record(&mut self, observation: Observation, is_deleted: bool, now: Duration) {
        let Observation { fact, judgement, asks_endpoints } = observation;
        self.ever_matched |= !matches!(*judgement, Judgement::Unrelated(_));
        let mut member = Member { asks_endpoints, ..Member::new(fact, judgement) };
        // An object of the same name and another uid is a new one, and inherits nothing.
        let before = self.take(&member.fact.key).filter(|(before, _)| before.fact.uid == member.fact.uid);
        member.seen_running = before.as_ref().is_some_and(|(before, _)| before.seen_running);
        let is_leaving = is_deleted || member.fact.terminating && !self.counts_terminating;

        if member.caveat() != Some(Caveat::Differs) {
            self.has_been_the_manifests = self.has_been_the_manifests.map(|has| has || !is_leaving);
        } else if self.has_been_the_manifests == Some(true) {
            let failure =
                Verdict::failed(format!("it was replaced: {}", member.verdict().reason)).with(Caveat::Differs);
            member = Member::new(member.fact, shared(Judgement::Verdict(failure)));
        }
        // A Pod that is stopped may well exit with 0.
        let was_stopped =
            before.as_ref().is_some_and(|(it, _)| it.presence == Presence::Unseen && it.fact.pods.is_none());
        if is_leaving && was_stopped && member.state != State::Failed {
            return self.put(member.with_result_unseen(), None);
        }
        if is_leaving {
            return self.record_departure(member, is_deleted);
        }
        member.seen_running |= matches!(member.fact.details, Details::Job { finished: false, .. });
        if before.is_none() && self.keeps_result_of(&member) {
            self.drop_departed();
        }
        self.put_with_grace(member, before.and_then(|(_, fails_at)| fails_at), now);
    }

    /// An object that is deleted or terminating no longer counts. But a Job is often removed as soon as it ends, so what
    /// we know of its result must outlive it.
    fn record_departure(&mut self, member: Member, is_deleted: bool) {
        if let Details::Job { finished, has_ttl, .. } = member.fact.details
            && self.keeps_result_of(&member)
        {
            // One that ended before we came, and that somebody has removed, was probably the last release's.
            if finished && (member.seen_running || has_ttl) || self.is_hook && member.state == State::Failed {
                self.put(Member { presence: Presence::Kept, ..member }, None);
                if self.kept_successes.len() > self.max_kept_successes {
                    self.kept_successes.pop_first();
                }
                return;
            }
            if member.seen_running || self.is_hook && !finished {
                return self.put(member.with_result_unseen(), None);
            }
        }
        if !is_deleted {
            self.put(Member::new(member.fact, shared(Judgement::LeftOut("it is terminating"))), None);
        }
    }

    fn drop_departed(&mut self) {
        for key in std::mem::take(&mut self.departed) {
            self.take(&key);
        }
    }

    /// A provisional failure is pending until `fails_at`, which is set when it is first seen.
    fn put_with_grace(&mut self, member: Member, fails_at: Option<Duration>, now: Duration) {
        if member.caveat() != Some(Caveat::Provisional) {
            return self.put(member, None);
        }
        let due = fails_at.unwrap_or(now + GRACE);
        self.put(Member { state: if due <= now { State::Failed } else { State::Pending }, ..member }, Some(due));
    }

    /// When the next provisional failure becomes real.
    pub fn next_failure(&self) -> Option<Duration> {
        self.provisional.first().map(|(due, _)| *due)
    }

    pub fn confirm_failures(&mut self, now: Duration) {
        while let Some((_, key)) = self.provisional.first().filter(|(due, _)| *due <= now).cloned() {
            let Some((member, fails_at)) = self.take(&key) else { break };
            self.put(Member { state: State::Failed, ..member }, fails_at);
        }
    }

    fn put(&mut self, member: Member, fails_at: Option<Duration>) {
        let key = &member.fact.key;
        self.asking_endpoints += usize::from(member.asks_endpoints);
        if matches!(member.presence, Presence::Kept | Presence::Unseen) && member.state != State::Ready {
            self.departed.insert(key.clone());
        }
        if member.state == State::Ready && member.caveat() == Some(Caveat::Remark) {
            self.remarked.insert(key.clone());
        }
        if let Some(due) = fails_at {
            self.fails_at.insert(key.clone(), due);
            if member.state == State::Pending {
                self.provisional.insert((due, key.clone()));
            }
        }
        let set = match (member.presence, member.state) {
            (Presence::LeftOut, _) => &mut self.left_out,
            (Presence::Kept, State::Ready) => &mut self.kept_successes,
            (_, State::Ready) => &mut self.ready,
            (_, State::Failed) => &mut self.failed,
            (_, State::Pending | State::Unknown) => &mut self.pending,
        };
        set.insert(member);
    }

    /// Undoes `put`.
    fn take(&mut self, key: &Key) -> Option<(Member, Option<Duration>)> {
        let sets = [&mut self.failed, &mut self.pending, &mut self.ready, &mut self.kept_successes, &mut self.left_out];
        let member = sets.into_iter().find_map(|set| set.take(key))?;
        self.asking_endpoints -= usize::from(member.asks_endpoints);
        self.departed.remove(key);
        self.remarked.remove(key);
        let fails_at = self.fails_at.remove(key);
        if let Some(due) = fails_at {
            self.provisional.remove(&(due, key.clone()));
        }
        Some((member, fails_at))
    }
}
