//! Evidence beyond an object's own status: its Pods, or its Events. This decides what to ask and when, and what an
//! answer is worth.
//!
//! Nothing is asked about a workload until its status says that it is ready, unless stuck Pods are to fail it. An answer
//! counts only if the status has said so ever since the question. It ages as a list does, so to `freshness` all the
//! answers that a pass rests on are one more view.

mod record;
mod settling;
mod stuck;

use super::view::ViewState;
use crate::k8s::resource::Resource;
use crate::model::evidence::{Answer, Question};
use crate::model::fact::{Fact, Judgement, Key};
use crate::model::verdict::{Caveat, State, Verdict};
use crate::plan::Plan;
use crate::readiness::shared;
use record::Record;
use std::collections::BTreeMap;
use std::{rc::Rc, time::Duration};

/// How often we look at what may change at any moment.
const POLL: Duration = Duration::from_secs(1);
/// And at the least, so that a reason's time left is not far out.
const LONGEST_POLL: Duration = Duration::from_secs(5);
/// Thousands of Pods may each have a timer, so timers that are this close together run as one.
const TICK: u64 = 100;

/// One object, as one target has it from one view.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic {
    pub target: usize,
    pub view: usize,
    pub key: Key,
}

pub struct Evidence {
    plan: Rc<Plan>,
    records: BTreeMap<Topic, Record>,
    /// What to ask next.
    questions: BTreeMap<Topic, Question>,
    /// What has been asked, with the state of each object at the time. One set of questions is out at a time.
    asked: Vec<(Topic, u64)>,
    /// Counts the states that objects have been in.
    states: u64,
    next_review: Option<Duration>,
    /// How long the last answers took.
    took: Duration,
}

impl Evidence {
    pub fn new(plan: Rc<Plan>) -> Self {
        let (records, questions, asked) = Default::default();
        Evidence { plan, records, questions, asked, states: 0, next_review: None, took: Duration::ZERO }
    }

    /// The judgement of a live object once the evidence has had its say. Notes what has yet to be asked.
    pub fn weigh(
        &mut self,
        topic: Topic,
        resource: &Rc<Resource>,
        fact: &Rc<Fact>,
        judgement: Rc<Judgement>,
        now: Duration,
    ) -> Rc<Judgement> {
        let plan = self.plan.clone();
        let target = &plan.targets[topic.target];
        let (own, holds) = match &*judgement {
            Judgement::AskPods(own) => (own, true),
            Judgement::Verdict(own) if may_yet_hold(own) && !target.criteria.is_deletion() => (own, false),
            _ => {
                self.forget(&topic);
                return judgement;
            }
        };
        // A failOn that cannot be evaluated may be why it is pending.
        if target.from_manifest.as_ref().is_some_and(|it| it.lacks_consumer) && target.criteria.fail_on.is_empty() {
            let verdict = self.consult(topic, &fact.version, Question::Claim(fact.clone()), now);
            return verdict.map_or(judgement, |verdict| shared(Judgement::Verdict(verdict)));
        }
        let stuck_after = plan.patience.fail_stuck_after.filter(|_| fact.pods.is_some() || resource.is("Pod"));
        if !holds && stuck_after.is_none() {
            self.forget(&topic);
            return judgement;
        }

        let generation = fact.pods.as_ref().map_or(0, |pods| pods.generation);
        let record = self.record(&topic, format!("{} {generation} {holds}", fact.uid));
        let (mut verdict, mut ask_at) = (own.clone(), None);
        if holds && resource.is("Pod") {
            verdict = settling::of_pod(record, fact, own, now);
        } else if holds {
            let is_drain = plan.asks_drained(target, &plan.views[topic.view]);
            (verdict, ask_at) = settling::of_workload(record, fact, own, &target.criteria, is_drain);
        }
        if let Some(after) = stuck_after.filter(|_| !verdict.is_ready()) {
            let (failure, look_at) = stuck::weigh(record, fact, &target.criteria, after);
            ask_at = ask_at.into_iter().chain([look_at]).min();
            verdict = failure.unwrap_or(verdict);
        }
        record.is_relied_on =
            verdict.is_ready() && matches!(record.answer(), Some(Answer::Pods { .. })) && fact.pods.is_some();
        record.is_awaited = holds && !verdict.is_ready();
        self.schedule(topic, ask_at, Question::Pods { resource: resource.clone(), fact: fact.clone() }, now);
        shared(Judgement::Verdict(verdict))
    }

    /// For a question whose answer is a verdict. It is asked again whenever `state` changes, and until there is one.
    pub fn consult(&mut self, topic: Topic, state: &str, question: Question, now: Duration) -> Option<Verdict> {
        let record = self.record(&topic, state.to_owned());
        let (verdict, ask_at) = match record.answer() {
            None => (None, Some(Duration::ZERO)),
            Some(Answer::Verdict(Some(verdict))) => (Some(verdict.clone()), None),
            Some(Answer::Forbidden(_)) => (None, None),
            // An Event comes a moment after what it tells of, or never.
            Some(_) => (None, Some(record.as_of + (POLL * record.answers).min(6 * LONGEST_POLL))),
        };
        self.schedule(topic, ask_at, question, now);
        verdict
    }

    /// An answer is for the object in the `state` that it had when we asked.
    fn record(&mut self, topic: &Topic, state: String) -> &mut Record {
        let record = self.records.entry(topic.clone()).or_default();
        if record.state != state {
            self.states += 1;
            (record.state, record.state_number) = (state, self.states);
        }
        record.review_at = None;
        record
    }

    fn schedule(&mut self, topic: Topic, ask_at: Option<Duration>, question: Question, now: Duration) {
        let Some(record) = self.records.get_mut(&topic) else { return };
        let is_due = std::mem::take(&mut record.must_ask) || ask_at.is_some_and(|at| at <= now);
        let later = ask_at.filter(|_| !is_due).into_iter().chain(record.review_at).min();
        record.review_at = later.map(|at| Duration::from_millis((at.as_millis() as u64 / TICK + 1) * TICK));
        self.next_review = self.next_review.into_iter().chain(record.review_at).min();
        // The answer that is on its way will have us weigh it again.
        if is_due && !record.is_out {
            self.questions.insert(topic, question);
        }
    }

    pub fn forget(&mut self, topic: &Topic) {
        self.records.remove(topic);
        self.questions.remove(topic);
    }

    /// Drops the answer about an object that `is_still_there`, and all about any other.
    pub fn outdate(&mut self, topic: &Topic, is_still_there: bool) {
        match self.records.get_mut(topic) {
            Some(record) if is_still_there => record.state.clear(),
            _ => self.forget(topic),
        }
    }

    pub fn next_review(&self) -> Option<Duration> {
        self.next_review
    }

    /// The topics to weigh again, because of the time.
    pub fn take_due(&mut self, now: Duration) -> Vec<Topic> {
        if self.next_review.is_none_or(|at| at > now) {
            return Vec::new();
        }
        let due =
            self.records.iter_mut().filter_map(|(topic, it)| it.review_at.take_if(|at| *at <= now).map(|_| topic));
        let due: Vec<Topic> = due.cloned().collect();
        self.next_review = self.records.values().filter_map(|record| record.review_at).min();
        due
    }

    /// The topics to weigh again so that they are asked about afresh: those that hold, and those that only their Pods
    /// keep from it.
    pub fn renew(&mut self, older_than: Duration) -> Vec<Topic> {
        let mut topics = Vec::new();
        for (topic, record) in &mut self.records {
            if (record.is_relied_on || record.is_awaited && record.answers > 0) && record.as_of <= older_than {
                record.must_ask = true;
                topics.push(topic.clone());
            }
        }
        topics
    }

    pub fn take_questions(&mut self) -> Vec<Question> {
        if !self.asked.is_empty() {
            return Vec::new();
        }
        let mut questions = Vec::new();
        for (topic, question) in std::mem::take(&mut self.questions) {
            let Some(record) = self.records.get_mut(&topic) else { continue };
            record.is_out = true;
            self.asked.push((topic, record.state_number));
            questions.push(question);
        }
        questions
    }

    pub fn questions_out(&self) -> usize {
        self.asked.len()
    }

    pub fn is_awaited(&self) -> bool {
        !self.asked.is_empty() || !self.questions.is_empty()
    }

    /// Returns the topics to weigh again.
    pub fn take_in(&mut self, answers: Vec<Answer>, as_of: Duration, now: Duration) -> Vec<Topic> {
        self.took = now.saturating_sub(as_of);
        let mut topics = Vec::new();
        for ((topic, state_number), answer) in std::mem::take(&mut self.asked).into_iter().zip(answers) {
            let Some(record) = self.records.get_mut(&topic) else { continue };
            record.take_in(answer, state_number, as_of, now);
            if let Some(after) = self.plan.patience.fail_stuck_after {
                stuck::wind_clocks(record, after);
            }
            topics.push(topic);
        }
        topics
    }

    /// The answers that a pass would rest on, as a view that is as old as the oldest. `None` if there are none.
    pub fn as_view(&self) -> Option<ViewState> {
        let as_of = self.records.values().filter(|record| record.is_relied_on).map(|record| record.as_of).min()?;
        Some(ViewState::listed(as_of, self.took))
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
