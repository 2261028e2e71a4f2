//! What the evidence makes of one object's own verdict, and when it must be asked for next.

use super::history::{History, Standing};
use super::{Evidence, LONGEST_POLL, Topic, custom, settling, stuck};
use crate::k8s::resource::Resource;
use crate::model::custom::Custom;
use crate::model::evidence::{Answer, Question, Root};
use crate::model::fact::{Fact, Judgement};
use crate::model::verdict::{Caveat, State, Verdict};
use crate::readiness::shared;
use std::{rc::Rc, time::Duration};

/// An object, and what its status says.
struct Case<'a> {
    topic: Topic,
    resource: &'a Rc<Resource>,
    fact: &'a Rc<Fact>,
    own: &'a Verdict,
    /// Whether its Pods or its workloads decide.
    asks: bool,
}

impl Evidence {
    /// The judgement of a live object once the evidence has had its say. Notes what has yet to be asked.
    pub fn weigh(
        &mut self,
        topic: Topic,
        resource: &Rc<Resource>,
        fact: &Rc<Fact>,
        judgement: Rc<Judgement>,
        now: Duration,
    ) -> Rc<Judgement> {
        let target = &self.plan.targets[topic.target];
        let may_be_stuck = self.plan.patience.fail_stuck_after.is_some() && (fact.pods.is_some() || resource.is("Pod"));
        // A failOn that cannot be evaluated may be why it is pending.
        let is_idle_claim =
            target.from_manifest.as_ref().is_some_and(|it| it.lacks_consumer) && target.criteria.fail_on.is_empty();
        let case = |own, asks| Case { topic: topic.clone(), resource, fact, own, asks };
        let verdict = match (&*judgement, fact.custom()) {
            _ if target.criteria.is_deletion() => None,
            (Judgement::AskWorkloads(own), Some(custom)) => Some(self.weigh_custom(case(own, true), custom, now)),
            (Judgement::Verdict(own), Some(custom)) => Some(self.weigh_custom(case(own, false), custom, now)),
            (Judgement::AskPods(own), _) => Some(self.weigh_pods(case(own, true), now)),
            (Judgement::Verdict(own), _) if may_yet_hold(own) && is_idle_claim => {
                self.consult(topic, &fact.version, Question::Claim(fact.clone()), now)
            }
            (Judgement::Verdict(own), _) if may_yet_hold(own) && may_be_stuck => {
                Some(self.weigh_pods(case(own, false), now))
            }
            _ => {
                self.forget(&topic);
                None
            }
        };
        verdict.map_or(judgement, |verdict| shared(Judgement::Verdict(verdict)))
    }

    fn weigh_pods(&mut self, case: Case, now: Duration) -> Verdict {
        let (Case { topic, resource, fact, own, asks }, plan) = (&case, self.plan.clone());
        let target = &plan.targets[topic.target];
        let (desired, generation) = fact.pods.as_ref().map_or((0, 0), |pods| (pods.desired, pods.generation));
        let record = self.record(topic, format!("{} {generation} {asks}", fact.uid));
        let (verdict, ask_at) = match asks {
            false => ((*own).clone(), None),
            true if resource.is("Pod") => (settling::of_pod(record, fact, own, now), None),
            true => {
                let is_drain = plan.asks_drained(target, &plan.views[topic.view]);
                settling::of_workload(record, desired, own, target.criteria.min_replicas, is_drain)
            }
        };
        self.conclude(case, verdict, ask_at, now)
    }

    fn weigh_custom(&mut self, mut case: Case, custom: &Custom, now: Duration) -> Verdict {
        let (plan, uid) = (self.plan.clone(), &case.fact.uid);
        let history = self.records.entry(case.topic.clone()).or_default().history.get_or_insert_default();
        if history.uid != *uid {
            **history = History::of(uid);
        }
        let doubt = history.doubt(custom, plan.patience.settle, now);
        let standing = match (&plan.targets[case.topic.target].revision, &custom.release) {
            (Some(wanted), Some(release)) if case.own.caveat != Some(Caveat::Differs) => {
                history.standing(release, wanted, case.own)
            }
            _ => Standing::AtRevision,
        };
        case.asks &= matches!(standing, Standing::AtRevision);

        let revision = custom.release.as_ref().map(|release| &release.sources);
        let flags = [case.asks, case.own.is_ready(), doubt.is_some(), custom.stuck.is_some()];
        let record = self.record(&case.topic, format!("{uid} {} {flags:?} {revision:?}", custom.spec));
        let (mut verdict, ask_at) = match standing {
            Standing::AtRevision if case.asks => custom::with_workloads(record, custom, case.own),
            Standing::AtRevision => (case.own.clone(), None),
            Standing::Unproven(verdict) => (verdict, None),
            Standing::AtAnother(verdict) => {
                record.clocks.clear();
                (record.is_relied_on, record.is_awaited) = (false, false);
                return verdict;
            }
        };
        if let Some(until) =
            doubt.filter(|_| case.asks && verdict.is_ready() && custom::awaits_operator(record, custom))
        {
            let (reason, left) = (verdict.reason, settling::in_seconds(until - now));
            verdict = Verdict::pending(format!(
                "{reason}, but its spec has changed since; its operator has {left} more to answer"
            ));
            record.review_at = Some(until.min(now + LONGEST_POLL));
        }
        self.conclude(case, verdict, ask_at, now)
    }

    /// Fails an object that has been stuck for too long, and sets the next look.
    fn conclude(&mut self, case: Case, mut verdict: Verdict, mut ask_at: Option<Duration>, now: Duration) -> Verdict {
        let Case { topic, resource, fact, own, asks } = case;
        let target = &self.plan.targets[topic.target];
        let Some(record) = self.records.get_mut(&topic) else { return verdict };
        if let Some(after) = self.plan.patience.fail_stuck_after.filter(|_| may_yet_hold(&verdict)) {
            let (weighed, look_at) = stuck::weigh(record, fact, &target.criteria, after, verdict);
            (verdict, ask_at) = (weighed, ask_at.into_iter().chain([look_at]).min());
        }
        let has_answer = matches!(record.answer(), Some(Answer::Pods { .. }));
        record.is_relied_on = asks && verdict.is_ready() && has_answer && !resource.is("Pod");
        record.is_awaited = asks && !verdict.is_ready();
        let (resource, fact) = (resource.clone(), fact.clone());
        let question = match fact.custom() {
            Some(_) => Question::Workloads(Root {
                resource,
                fact,
                revision: target.revision.clone(),
                says_ready: own.is_ready(),
            }),
            None => Question::Pods { resource, fact },
        };
        self.schedule(topic, ask_at, question, now);
        verdict
    }
}

/// Trouble in an object that is not yet the manifest's is the last release's.
fn may_yet_hold(verdict: &Verdict) -> bool {
    match verdict.caveat {
        Some(Caveat::Differs) => false,
        Some(Caveat::Provisional) => true,
        _ => verdict.state == State::Pending,
    }
}
