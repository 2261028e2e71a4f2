//! Evidence beyond an object's own status: its Pods, its Events, or the workloads below it. This decides what to ask and when, and what an
//! answer is worth.
//!
//! Nothing is asked about a workload until its status says that it is ready, unless stuck Pods are to fail it. An answer
//! counts only if the status has said so ever since the question. It ages as a list does, so to `freshness` all the
//! answers that a pass rests on are one more view.

mod custom;
mod history;
mod record;
mod settling;
mod sharing;
mod stuck;
mod weigh;

use super::view::ViewState;
use crate::model::evidence::{Answer, Question};
use crate::model::{fact::Key, verdict::Verdict};
use crate::plan::Plan;
use record::Record;
use std::collections::BTreeMap;
use std::{rc::Rc, time::Duration};

/// How often we look at what may change at any moment.
const POLL: Duration = Duration::from_secs(1);
/// And at the least, so that a reason's time left is not far out.
const LONGEST_POLL: Duration = Duration::from_secs(5);
const PAUSE_PER_OBJECT: Duration = Duration::from_millis(10);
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
    /// The earliest time for the next look below custom resources.
    next_descent: Duration,
}

impl Evidence {
    pub fn new(plan: Rc<Plan>) -> Self {
        let (records, questions, asked) = Default::default();
        let (took, next_descent) = Default::default();
        Evidence { plan, records, questions, asked, states: 0, next_review: None, took, next_descent }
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

    pub fn take_questions(&mut self, now: Duration) -> Vec<Question> {
        if !self.asked.is_empty() {
            return Vec::new();
        }
        // One look below serves any number of objects, so those that turn ready one by one wait for each other.
        if self.questions.values().any(|question| matches!(question, Question::Workloads(_))) {
            let is_confirming =
                self.questions.keys().any(|topic| self.records.get(topic).is_some_and(|it| it.is_relied_on));
            if now < self.next_descent && !is_confirming {
                return Vec::new();
            }
            let pause = PAUSE_PER_OBJECT.saturating_mul(self.records.len().try_into().unwrap_or(u32::MAX));
            self.next_descent = now + pause.min(POLL);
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
            record.took = self.took;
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
