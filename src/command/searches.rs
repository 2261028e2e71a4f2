//! When causes are looked for: for each reminder, shortly before the deadline, and at the end.

use super::signals::Signals;
use crate::explain::{Causes, Explainer, SAMPLE};
use crate::gate::Gate;
use std::{rc::Rc, time::Duration};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::Instant;

const REMINDER_INTERVAL: Duration = Duration::from_secs(30);
/// The last search has under two seconds, which a struggling server may not meet. One that starts this long before
/// the deadline is there to fall back on. A short run does without it.
const HEAD_START: Duration = Duration::from_secs(4);
const SHORT_RUN: Duration = Duration::from_secs(10);

pub struct Searches {
    explainer: Option<Rc<Explainer>>,
    next_reminder: Instant,
    head_start: Option<Instant>,
    deadline: Option<Instant>,
    /// The search under way, and whether a reminder waits for it.
    running: Option<(JoinHandle<()>, bool)>,
    /// What the latest search found, and when it began.
    latest: (Causes, Instant),
}

impl Searches {
    pub fn new(explainer: Option<Explainer>, started: Instant, timeout: Option<Duration>) -> Self {
        Searches {
            explainer: explainer.map(Rc::new),
            next_reminder: started + REMINDER_INTERVAL,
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
            self.next_reminder = now + REMINDER_INTERVAL;
            // The summary is about to say the same.
            is_reminder = self.deadline.is_none_or(|deadline| now + Duration::from_secs(1) < deadline);
        }
        if is_reminder || is_head_start && self.running.is_none() {
            self.stop();
            let (explainer, blocked, causes) = (self.explainer.clone(), gate.blocked(SAMPLE), Causes::default());
            self.latest = (causes.clone(), now);
            let search = spawn_local(async move {
                if let Some(explainer) = explainer {
                    explainer.explain(blocked, &causes, now + HEAD_START).await;
                }
            });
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
        let causes = Causes::default();
        let Some(explainer) = &self.explainer else { return causes };
        let unfinished = tokio::select! {
            unfinished = explainer.explain(gate.blocked(SAMPLE), &causes, until) => unfinished,
            _ = signals.next() => return causes,
        };
        let (earlier, began) = &self.latest;
        for target in unfinished {
            let (found, found_earlier) = (causes.of(target), earlier.of(target));
            if found.is_empty() && !found_earlier.is_empty() {
                found_earlier.iter().for_each(|cause| causes.add(target, cause, false));
                causes.add(
                    target,
                    &format!("that was {}s ago; the API server is too slow to look again", began.elapsed().as_secs()),
                    true,
                );
            } else if found.is_empty() {
                causes.add(target, "stopped looking for causes: the API server did not answer in time", true);
            }
        }
        causes
    }
}
