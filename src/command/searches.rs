//! When causes are looked for: for each reminder, shortly before the deadline, and at the end.

use super::signals::Signals;
use crate::explain::{ASIDE, Causes, Explainer, SAMPLE};
use crate::gate::Gate;
use std::{rc::Rc, time::Duration};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::Instant;

/// When the first reminder comes, and how often the others do. On a terminal, somebody is watching.
const REMINDERS: (Duration, Duration) = (Duration::from_secs(30), Duration::from_secs(30));
const LIVE_REMINDERS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(5));
/// The last search has under two seconds, which a struggling server may not meet. One that starts this long before
/// the deadline is there to fall back on. A short run does without it.
const HEAD_START: Duration = Duration::from_secs(4);
const SHORT_RUN: Duration = Duration::from_secs(10);
/// How long a pass may be held up for a word on restarts.
const LOOK_FOR_RESTARTS: Duration = Duration::from_millis(300);

pub struct Searches {
    explainer: Rc<Explainer>,
    next_reminder: Instant,
    interval: Duration,
    head_start: Option<Instant>,
    deadline: Option<Instant>,
    /// The search under way, and whether a reminder waits for it.
    running: Option<(JoinHandle<()>, bool)>,
    /// What the latest search found, and when it began.
    latest: (Causes, Instant),
}

impl Searches {
    pub fn new(explainer: Explainer, started: Instant, timeout: Option<Duration>, is_live: bool) -> Self {
        let (first, interval) = if is_live { LIVE_REMINDERS } else { REMINDERS };
        Searches {
            explainer: Rc::new(explainer),
            next_reminder: started + first,
            interval,
            head_start: timeout.filter(|timeout| *timeout >= SHORT_RUN).map(|timeout| started + timeout - HEAD_START),
            deadline: timeout.filter(|timeout| !timeout.is_zero()).map(|timeout| started + timeout),
            running: None,
            latest: (Causes::default(), started),
        }
    }

    pub fn next_due(&self) -> Instant {
        self.head_start.map_or(self.next_reminder, |at| at.min(self.next_reminder))
    }

    pub fn start_if_due(&mut self, gate: &Gate) {
        let now = Instant::now();
        let is_head_start = self.head_start.is_some_and(|at| at <= now);
        if is_head_start {
            self.head_start = None;
        }
        let mut is_reminder = self.next_reminder <= now;
        if is_reminder {
            self.next_reminder = now + self.interval;
            // The summary is about to say the same.
            is_reminder = self.deadline.is_none_or(|deadline| now + Duration::from_secs(1) < deadline);
        }
        if is_reminder || is_head_start && self.running.is_none() {
            self.stop();
            let (explainer, blocked, causes) = (self.explainer.clone(), gate.blocked(SAMPLE), Causes::default());
            self.latest = (causes.clone(), now);
            let search = spawn_local(async move { _ = explainer.explain(blocked, &causes, now + HEAD_START).await });
            self.running = Some((search, is_reminder));
        }
    }

    /// The causes for a reminder, once its search has ended. Safe to cancel.
    pub async fn next_reminder(&mut self) -> Causes {
        if let Some((search, _)) = &mut self.running {
            let _ = search.await;
            if let Some((_, true)) = self.running.take() {
                return self.latest.0.clone();
            }
        }
        std::future::pending().await
    }

    fn stop(&mut self) {
        if let Some((search, _)) = self.running.take() {
            search.abort();
        }
    }

    /// The causes for the summary. A signal cuts the search short.
    pub async fn last(&mut self, gate: &Gate, until: Instant, signals: &mut Signals) -> Causes {
        self.stop();
        let (causes, (earlier, began)) = (Causes::default(), &self.latest);
        let is_whole = tokio::select! {
            is_whole = self.explainer.explain(gate.blocked(SAMPLE), &causes, until) => is_whole,
            _ = signals.next() => return causes,
        };
        for target in (0..gate.verdicts().len()).filter(|target| !is_whole && !gate.verdicts()[*target].is_ready()) {
            if causes.fall_back_on(earlier, target) {
                let age = began.elapsed().as_secs();
                causes.add(target, ASIDE, &format!("that was {age}s ago; there was no time to look again"));
            }
        }
        causes
    }

    /// The remarks for the summary of a pass. `awaited` are the targets that took a while, in order.
    pub async fn after_pass(&mut self, gate: &Gate, awaited: &[usize]) -> Causes {
        self.stop();
        self.explainer.restarts(gate, awaited, Instant::now() + LOOK_FOR_RESTARTS).await
    }
}
