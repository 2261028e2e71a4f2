//! Drives the gate with updates and the clock until the run is decided.

use super::{Decision, Gate, capacity::Capacity};
use crate::model::update::{Change, Update};
use crate::plan::feed::Inbox;
use std::{collections::BTreeSet, time::Duration};
use tokio::time::{Instant, sleep_until};

/// What the last lists may take of the 2 s after the deadline. The rest is for explaining.
pub const LAST_LISTS: Duration = Duration::from_secs(1);
/// With a timeout of 0 the first lists are the only ones, so they go on for as long as answers keep coming.
const ONCE_SILENCE: Duration = Duration::from_millis(1700);
const ONCE_LONGEST: Duration = Duration::from_secs(120);
/// How long a failure waits for the other views' first lists, so that the summary can speak of them.
const FIRST_LISTS: Duration = Duration::from_millis(500);
/// Nothing tells a process that it was frozen. So it wakes this often, and takes a missed beat for a pause.
const HEARTBEAT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Ready,
    Failed,
    Timeout,
    Interrupted,
    Error,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Outcome::Ready => "ready",
            Outcome::Failed => "failed",
            Outcome::Timeout => "timeout",
            Outcome::Interrupted => "interrupted",
            Outcome::Error => "error",
        }
    }
}

/// In every state but `Failing`, the run passes as soon as the gate says so.
enum State {
    /// Before the deadline, or with none.
    Waiting { deadline: Option<Duration> },
    /// The deadline has passed, and the views in doubt are listed once more. The run times out when they have answered.
    LastLists { awaited: BTreeSet<usize>, until: Duration },
    /// With a timeout of 0. The run times out when every view has answered, or the server falls silent.
    Once,
    /// The outcome stands, and waits only for the views that have not answered yet. `None` waits as `Once` does.
    Failing { outcome: Outcome, until: Option<Duration> },
}

pub struct Waiter {
    pub gate: Gate,
    capacity: Capacity,
    inbox: Inbox,
    started: Instant,
    state: State,
    /// When we last read the clock.
    awake_at: Duration,
    /// When the gate last asked for confirming lists, or for evidence.
    asked_at: Duration,
    /// With the outcome `Error`: what it was.
    pub error: Option<String>,
}

impl Waiter {
    pub fn new(gate: Gate, inbox: Inbox, started: Instant, timeout: Option<Duration>) -> Self {
        let state = if timeout == Some(Duration::ZERO) { State::Once } else { State::Waiting { deadline: timeout } };
        Waiter {
            gate,
            capacity: Capacity::default(),
            inbox,
            started,
            state,
            awake_at: started.elapsed(),
            asked_at: Duration::ZERO,
            error: None,
        }
    }

    pub fn now(&self) -> Duration {
        self.started.elapsed()
    }

    /// The time, once the gate knows of any pause before it.
    fn tick(&mut self) -> Duration {
        let now = self.now();
        if now > self.awake_at + 2 * HEARTBEAT {
            tracing::debug!("this process stood still for up to {:.1}s", (now - self.awake_at).as_secs_f64());
            self.gate.resume(self.awake_at, now);
        }
        self.awake_at = now;
        now
    }

    /// Takes one update or one timer. Safe to cancel. `progressed_at` is when the server last sent anything.
    pub async fn advance(&mut self, progressed_at: Option<Instant>) -> Option<Outcome> {
        let now = self.tick();
        let mut gate_wakes_at = None;
        let decision = self.gate.decide(now);
        if matches!(self.state, State::Waiting { deadline: Some(deadline) } if now >= deadline)
            && decision != Decision::Pass
        {
            self.gate.renew_evidence(now.saturating_sub(HEARTBEAT), now);
        }
        // An update that has already arrived may add to the questions.
        if self.inbox.updates.is_empty() || now > self.asked_at + HEARTBEAT {
            self.ask(now);
        }
        match decision {
            _ if matches!(self.state, State::Failing { .. }) => {}
            // An update that has already arrived may say otherwise.
            Decision::Pass if !self.inbox.updates.is_empty() => {}
            Decision::Pass => return Some(Outcome::Ready),
            Decision::Fail => self.fail(Outcome::Failed, now),
            Decision::Confirm(views) => {
                self.inbox.request_lists(&views);
                self.asked_at = now;
                return None;
            }
            Decision::Wait(until) => {
                // An answer may yet decide the run.
                if !self.gate.awaits_answers() {
                    self.inbox.request_watches();
                }
                self.inbox.request_polls(self.gate.held_for(now).is_some());
                gate_wakes_at = until;
            }
        }
        if let State::Waiting { deadline: Some(deadline) } = self.state
            && now >= deadline
        {
            let doubtful = self.gate.doubtful_views(now, LAST_LISTS);
            self.inbox.request_lists(&doubtful);
            self.state = State::LastLists { awaited: doubtful.into_iter().collect(), until: deadline + LAST_LISTS };
        }
        let ends_at = self.ends_at(progressed_at);
        if self.has_all_answers(now) || ends_at.is_some_and(|ends_at| now >= ends_at) {
            return Some(if let State::Failing { outcome, .. } = self.state { outcome } else { Outcome::Timeout });
        }
        let wakes_at = gate_wakes_at.into_iter().chain(ends_at).fold(now + HEARTBEAT, Duration::min);
        tokio::select! {
            biased;
            Some(update) = self.inbox.updates.recv() => self.apply(update),
            () = sleep_until(self.started + wakes_at) => {}
        }
        None
    }

    fn ask(&mut self, now: Duration) {
        let questions = self.gate.take_questions(now);
        if !questions.is_empty() {
            self.inbox.ask(questions);
            self.asked_at = now;
        }
    }

    /// When the present state ends at the latest.
    fn ends_at(&self, progressed_at: Option<Instant>) -> Option<Duration> {
        match self.state {
            State::Waiting { deadline } => deadline,
            State::LastLists { until, .. } | State::Failing { until: Some(until), .. } => Some(until),
            State::Once | State::Failing { until: None, .. } => {
                let progressed = progressed_at.map_or(Duration::ZERO, |at| at.duration_since(self.started));
                Some((progressed.max(self.asked_at) + ONCE_SILENCE).min(ONCE_LONGEST))
            }
        }
    }

    /// Whether the present state has nothing left to wait for.
    fn has_all_answers(&self, now: Duration) -> bool {
        let may_yet_pass =
            self.gate.is_confirming() || !self.inbox.updates.is_empty() && self.gate.held_for(now).is_some();
        match &self.state {
            State::Waiting { .. } => false,
            _ if self.gate.awaits_answers() => false,
            State::LastLists { awaited, .. } => awaited.is_empty() && !may_yet_pass,
            State::Once => !may_yet_pass && self.gate.has_heard_from_all(),
            State::Failing { .. } => self.gate.has_heard_from_all(),
        }
    }

    fn fail(&mut self, outcome: Outcome, now: Duration) {
        let until = if matches!(self.state, State::Once) { None } else { Some(now + FIRST_LISTS) };
        self.state = State::Failing { outcome, until };
    }

    fn apply(&mut self, Update { mut changes, answers, as_of }: Update) {
        let now = self.tick();
        if !answers.is_empty() {
            return self.gate.hear(answers, as_of.duration_since(self.started), now);
        }
        for (view, change) in &mut changes {
            self.capacity.admit(&self.gate, *view, change);
            match (&*change, &mut self.state) {
                (_, State::Failing { .. }) => {}
                (Change::Fatal(reason), _) => {
                    let plan = self.gate.plan();
                    let target = plan.views[*view].uses.first().map(|usage| plan.targets[usage.target].to_string());
                    self.error = Some(format!("{}: {reason}", target.unwrap_or_default()));
                    self.fail(Outcome::Error, now);
                }
                (change, State::LastLists { awaited, .. }) if change.ends_a_list() => _ = awaited.remove(view),
                _ => {}
            }
        }
        self.gate.apply(changes, as_of.duration_since(self.started), now);
    }
}
