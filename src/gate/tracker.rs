//! Applies the changes in a target's views to its matched sets.

use super::backends::Backends;
use super::matched::{Matched, Observation, Presence};
use crate::model::check::MinReplicas;
use crate::model::fact::{Details, Fact, Judgement, Key};
use crate::model::target::Target;
use crate::model::update::{Change, Continuity};
use crate::plan::{Purpose, Source, View};
use crate::readiness::reduce::STARTED_BY_CRON_JOB;
use std::{collections::BTreeSet, rc::Rc, time::Duration};

/// A target's objects of one kind.
pub struct Part {
    pub view: usize,
    /// The target's place among the uses of the view.
    slot: usize,
    /// Which entry of the target's list of kinds this serves.
    pub entry: usize,
    among_all: bool,
    holds_services: bool,
    pub matched: Matched,
}

#[derive(Default)]
pub struct Tracker {
    pub parts: Vec<Part>,
    pub endpoints_view: Option<usize>,
    context: Context,
    /// Since when every view has been known, without a break.
    pub known_since: Option<Duration>,
}

/// What other views say about an object.
#[derive(Default)]
struct Context {
    backends: Backends,
    min_replicas: Option<MinReplicas>,
    jobs_from_cron_jobs: BTreeSet<Box<str>>,
}

impl Tracker {
    pub fn follow(&mut self, target: &Target, index: usize, view: &View, slot: usize) {
        self.context.min_replicas = target.criteria.min_replicas;
        let Purpose::Objects { entry, among_all } = view.uses[slot].purpose else {
            self.endpoints_view = Some(index);
            return;
        };
        let holds_services = matches!(&view.source, Source::Cluster(read) if read.kind.is("Service"));
        self.parts.push(Part {
            view: index,
            slot,
            entry,
            among_all,
            holds_services,
            matched: Matched::new(&target.criteria),
        });
    }

    /// The views that the target's state rests on. EndpointSlices are among them only while a Service needs them.
    pub fn needed_views(&self) -> impl Iterator<Item = usize> {
        let needs_endpoints = self.parts.iter().any(|part| part.matched.asking_endpoints > 0);
        self.parts.iter().map(|part| part.view).chain(self.endpoints_view.filter(|_| needs_endpoints))
    }

    /// Returns whether a list differed from what we knew.
    pub fn apply(&mut self, view: usize, slot: usize, change: &Change, now: Duration) -> bool {
        let Some(part) = self.parts.iter_mut().find(|part| (part.view, part.slot) == (view, slot)) else {
            return self.apply_to_endpoints(change, now);
        };
        let (arrived, differed) = match change {
            Change::Listed { objects, continuity, .. } => {
                (&objects[..], part.replace(objects, *continuity, &self.context, now))
            }
            Change::Unserved { .. } => (&[][..], part.replace(&[], Continuity::Broken, &self.context, now)),
            Change::Applied(fact) => {
                part.upsert(fact, &self.context, now);
                (std::slice::from_ref(fact), false)
            }
            Change::Deleted(fact) => {
                part.matched.remove(part.observation(fact, &self.context), now);
                return false;
            }
            Change::Bookmark | Change::Broken(_) | Change::Fatal(_) => return false,
        };
        if part.among_all {
            self.learn_of_cron_jobs(arrived, now);
        }
        differed
    }

    fn learn_of_cron_jobs(&mut self, arrived: &[Rc<Fact>], now: Duration) {
        let known = self.context.jobs_from_cron_jobs.len();
        let jobs = arrived.iter().filter(|fact| matches!(fact.details, Details::Job { from_cron_job: true, .. }));
        self.context.jobs_from_cron_jobs.extend(jobs.map(|job| job.uid.clone()));
        if self.context.jobs_from_cron_jobs.len() > known {
            for part in &mut self.parts {
                part.judge_again(|fact| matches!(fact.details, Details::PodOfJob { .. }), &self.context, now);
            }
        }
    }

    fn apply_to_endpoints(&mut self, change: &Change, now: Duration) -> bool {
        let Some(services) = self.parts.iter_mut().find(|part| part.holds_services) else { return false };
        let backends = &mut self.context.backends;
        let touched = match change {
            Change::Applied(slice) => [backends.remove(&slice.key), backends.insert(slice)],
            Change::Deleted(slice) => [backends.remove(&slice.key), None],
            Change::Listed { objects, .. } => {
                let before = std::mem::take(backends);
                objects.iter().for_each(|slice| drop(backends.insert(slice)));
                let differed = services.matched.members().any(|service| !before.agree_on(backends, &service.fact));
                services.judge_again(|_| true, &self.context, now);
                return differed;
            }
            _ => return false,
        };
        for key in touched.iter().flatten() {
            if let Some(service) = services.matched.get(key).map(|member| member.fact.clone()) {
                services.upsert(&service, &self.context, now);
            }
        }
        false
    }
}

impl Part {
    fn observation(&self, fact: &Rc<Fact>, context: &Context) -> Observation {
        let judgement = match &fact.details {
            Details::PodOfJob { job_uid } if self.among_all && context.jobs_from_cron_jobs.contains(job_uid) => {
                Judgement::Unrelated(STARTED_BY_CRON_JOB)
            }
            _ => fact.judgements[self.slot].clone(),
        };
        let by_endpoints =
            (judgement == Judgement::AskEndpoints).then(|| context.backends.verdict(fact, context.min_replicas));
        Observation { fact: fact.clone(), judgement, by_endpoints }
    }

    fn upsert(&mut self, fact: &Rc<Fact>, context: &Context, now: Duration) {
        self.matched.upsert(self.observation(fact, context), now);
    }

    fn judge_again(&mut self, is_affected: impl Fn(&Fact) -> bool, context: &Context, now: Duration) {
        let affected: Vec<Rc<Fact>> =
            self.matched.members().map(|member| &member.fact).filter(|fact| is_affected(fact)).cloned().collect();
        affected.iter().for_each(|fact| self.upsert(fact, context, now));
    }

    /// Returns whether `objects` differed from what we knew.
    fn replace(&mut self, objects: &[Rc<Fact>], continuity: Continuity, context: &Context, now: Duration) -> bool {
        let listed: BTreeSet<&Key> = objects.iter().map(|fact| &fact.key).collect();
        if continuity == Continuity::Broken {
            self.matched.break_continuity(|key| listed.contains(key));
        }
        let present =
            self.matched.members().filter(|member| matches!(member.presence, Presence::Live | Presence::LeftOut));
        let gone: Vec<Rc<Fact>> =
            present.filter(|member| !listed.contains(&member.fact.key)).map(|member| member.fact.clone()).collect();
        let mut differed = !gone.is_empty();
        for fact in &gone {
            self.matched.remove(self.observation(fact, context), now);
        }
        for fact in objects {
            differed |= self.matched.get(&fact.key).is_none_or(|known| known.fact.version != fact.version);
            self.upsert(fact, context, now);
        }
        differed
    }
}
