//! What the evidence has shown of one object so far.

use super::history::History;
use crate::model::evidence::{Answer, Stage, Suspect};
use crate::model::fact::Unsettled;
use std::{collections::BTreeMap, time::Duration};

#[derive(Default)]
pub struct Record {
    /// All about the object that would outdate an answer if it changed.
    pub state: String,
    /// Differs for each new state, also one that the object has been in before.
    pub state_number: u64,
    /// The last answer, and the state that it is for.
    last: Option<(Answer, u64)>,
    pub answers: u32,
    pub as_of: Duration,
    pub took: Duration,
    /// By its uid, each unsettled Pod's or unproven workload's runs, and when it will have settled if they go on.
    settling: BTreeMap<Box<str>, (u64, Duration)>,
    /// By the suspect's id.
    pub clocks: BTreeMap<Box<str>, Clock>,
    /// For a custom resource.
    pub history: Option<Box<History>>,
    pub review_at: Option<Duration>,
    pub must_ask: bool,
    pub is_out: bool,
    /// The object holds because of the answer.
    pub is_relied_on: bool,
    /// The object would hold, but for its Pods.
    pub is_awaited: bool,
}

impl Record {
    /// The answer for the object as it is now.
    pub fn answer(&self) -> Option<&Answer> {
        self.last.as_ref().filter(|(_, state_number)| *state_number == self.state_number).map(|(answer, _)| answer)
    }

    /// For the clocks, which run on through the object's states.
    pub fn last_answer(&self) -> Option<&Answer> {
        self.last.as_ref().map(|(answer, _)| answer)
    }

    pub fn take_in(&mut self, answer: Answer, state_number: u64, as_of: Duration, now: Duration) {
        if let Answer::Pods { pods, workloads, .. } = &answer {
            let mut earlier = std::mem::take(&mut self.settling);
            let ready_pods = pods.iter().filter_map(|pod| match &pod.stage {
                Stage::Ready { unsettled, .. } => Some((&pod.uid, unsettled)),
                _ => None,
            });
            let ready_workloads = workloads.iter().filter(|it| it.verdict.is_ready()).map(|it| (&it.uid, &it.unproven));
            for (uid, unsettled) in ready_pods.chain(ready_workloads) {
                // Kept even if this answer finds it settled, or a watched Pod's timer would start again with each answer.
                self.settling.extend(earlier.remove_entry(uid));
                if let Some(unsettled) = unsettled {
                    self.note_unsettled(uid, unsettled, now);
                }
            }
        }
        (self.last, self.as_of, self.is_out) = (Some((answer, state_number)), as_of, false);
        self.answers = self.answers.saturating_add(1);
    }

    /// While a Pod's containers have not restarted, what we have watched of their run counts, by our own clock.
    pub fn note_unsettled(&mut self, uid: &str, unsettled: &Unsettled, now: Duration) {
        let at = now + unsettled.left;
        let earlier = self.settling.get(uid).filter(|(runs, _)| *runs == unsettled.runs);
        self.settling.insert(uid.into(), (unsettled.runs, earlier.map_or(at, |(_, earlier)| at.min(*earlier))));
    }

    pub fn settles_at(&self, uid: &str) -> Option<Duration> {
        self.settling.get(uid).map(|(_, at)| *at)
    }
}

/// Runs from a suspect's first trouble until it has settled, so a moment of Ready does not reset it.
pub struct Clock {
    pub due: Duration,
    /// How often it had crashed when we first looked after `due`.
    pub crashes_when_due: Option<i64>,
}

impl Clock {
    /// A container that is running when the time is up gets to finish that run.
    pub fn has_run_out(&self, suspect: &Suspect) -> bool {
        self.crashes_when_due.is_some_and(|crashes| suspect.is_stuck || suspect.crashes > crashes)
    }
}
