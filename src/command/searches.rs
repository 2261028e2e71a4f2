//! When causes are looked for: for each reminder, shortly before the deadline, and at the end.

use super::reminders::{Reminder, Reminders};
use super::signals::Signals;
use crate::explain::{ASIDE, Causes, Explainer, SAMPLE};
use crate::gate::Gate;
use std::{rc::Rc, time::Duration};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::Instant;

/// The last search has under two seconds, which a struggling server may not meet. One that starts this long before
/// the deadline is there to fall back on. A short run does without it.
const HEAD_START: Duration = Duration::from_secs(4);
const SHORT_RUN: Duration = Duration::from_secs(10);

pub struct Searches {
    explainer: Rc<Explainer>,
    reminders: Reminders,
    head_start: Option<Instant>,
    running: Option<Running>,
    /// What the latest search has found.
    latest: Causes,
    latest_began: Instant,
}

struct Running {
    task: JoinHandle<()>,
    is_for_a_reminder: bool,
}

impl Searches {
    pub fn new(explainer: Explainer, started: Instant, deadline: Option<Duration>, is_live: bool) -> Self {
        let deadline = deadline.map(|deadline| started + deadline);
        Searches {
            explainer: Rc::new(explainer),
            reminders: Reminders::new(started, deadline, is_live),
            head_start: deadline.filter(|at| *at >= started + SHORT_RUN).map(|at| at - HEAD_START),
            running: None,
            latest: Causes::default(),
            latest_began: started,
        }
    }

    pub fn next_due(&self) -> Instant {
        self.head_start.map_or(self.reminders.next, |at| at.min(self.reminders.next))
    }

    /// Returns whether a reminder is due now, with no new causes.
    pub fn start_if_due(&mut self, gate: &Gate) -> bool {
        let now = Instant::now();
        let is_head_start = self.head_start.take_if(|at| *at <= now).is_some();
        let reminder = self.reminders.take_due(gate.verdicts(), now);
        if reminder == Some(Reminder::WithCauses) {
            self.start(gate, true);
        } else if is_head_start && self.running.is_none() {
            self.start(gate, false);
        }
        reminder == Some(Reminder::Plain)
    }

    fn start(&mut self, gate: &Gate, is_for_a_reminder: bool) {
        self.stop();
        (self.latest, self.latest_began) = (Causes::default(), Instant::now());
        let (explainer, blocked, causes) = (self.explainer.clone(), gate.blocked(SAMPLE), self.latest.clone());
        let until = self.latest_began + HEAD_START;
        let task = spawn_local(async move { _ = explainer.explain(blocked, false, &causes, until).await });
        self.running = Some(Running { task, is_for_a_reminder });
    }

    fn stop(&mut self) {
        if let Some(running) = self.running.take() {
            running.task.abort();
        }
    }

    /// The causes for a reminder, once its search has ended. Safe to cancel.
    pub async fn next_reminder(&mut self) -> Causes {
        if let Some(running) = &mut self.running {
            let _ = (&mut running.task).await;
            if self.running.take().is_some_and(|ended| ended.is_for_a_reminder) {
                return self.latest.clone();
            }
        }
        std::future::pending().await
    }

    /// The causes for the summary. A signal cuts the search short.
    pub async fn last(&mut self, gate: &Gate, is_news: bool, until: Instant, signals: &mut Signals) -> Causes {
        self.stop();
        let causes = Causes::default();
        let is_whole = tokio::select! {
            is_whole = self.explainer.explain(gate.blocked(SAMPLE), is_news, &causes, until) => is_whole,
            _ = signals.next() => return causes,
        };
        if is_whole {
            return causes;
        }
        for (target, verdict) in gate.verdicts().iter().enumerate() {
            if !verdict.is_ready() && causes.fall_back_on(&self.latest, target) {
                let age = self.latest_began.elapsed().as_secs();
                causes.add(target, ASIDE, &format!("that was {age}s ago; there was no time to look again"));
            }
        }
        causes
    }
}
