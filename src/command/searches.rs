//! When causes are looked for: for each reminder, shortly before the deadline, and at the end.

use super::signals::Signals;
use crate::explain::{ASIDE, Causes, Explainer, SAMPLE};
use crate::{gate::Gate, model::verdict::Verdict};
use std::{rc::Rc, time::Duration};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::Instant;

/// When the first reminder comes, and how often the others do. On a terminal, somebody is watching.
const REMINDERS: (Duration, Duration) = (Duration::from_secs(30), Duration::from_secs(30));
const LIVE_REMINDERS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(5));
/// While no verdict changes, causes seldom do. The reminders that look for them anew come this many times further apart
/// each time, up to every tenth.
const SPACING: u32 = 4;
const MOST_REMINDERS_APART: u32 = 10;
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
    /// The verdicts at the latest search.
    explained: Vec<Verdict>,
    /// How many reminders there have been since then, and how many there are to be.
    reminders: (u32, u32),
    is_live: bool,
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
            explained: Vec::new(),
            reminders: (0, 1),
            is_live,
        }
    }

    pub fn next_due(&self) -> Instant {
        self.head_start.map_or(self.next_reminder, |at| at.min(self.next_reminder))
    }

    /// Returns whether a reminder is due now, with no new causes.
    pub fn start_if_due(&mut self, gate: &Gate) -> bool {
        let now = Instant::now();
        let is_head_start = self.head_start.take_if(|at| *at <= now).is_some();
        let mut is_reminder = self.next_reminder <= now;
        if is_reminder {
            self.next_reminder = now + self.interval;
            // The summary is about to say the same.
            is_reminder = self.deadline.is_none_or(|deadline| now + Duration::from_secs(1) < deadline);
        }
        let looks_anew = is_reminder && self.is_worth_a_search(gate);
        if looks_anew || is_head_start && self.running.is_none() {
            self.stop();
            let (explainer, blocked, causes) = (self.explainer.clone(), gate.blocked(SAMPLE), Causes::default());
            self.latest = (causes.clone(), now);
            let search = async move { _ = explainer.explain(blocked, false, &causes, now + HEAD_START).await };
            self.running = Some((spawn_local(search), looks_anew));
        }
        is_reminder && !looks_anew
    }

    /// Thousands of gates may be waiting for the same thing.
    fn is_worth_a_search(&mut self, gate: &Gate) -> bool {
        let (since, apart) = (self.reminders.0 + 1, self.reminders.1);
        let has_changed = self.explained != gate.verdicts();
        if !has_changed && !self.is_live && since < apart {
            self.reminders.0 = since;
            return false;
        }
        self.explained = gate.verdicts().to_vec();
        self.reminders = (0, if has_changed { SPACING } else { MOST_REMINDERS_APART.min(apart * SPACING) });
        true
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
    pub async fn last(&mut self, gate: &Gate, is_news: bool, until: Instant, signals: &mut Signals) -> Causes {
        self.stop();
        let (causes, (earlier, began)) = (Causes::default(), &self.latest);
        let is_whole = tokio::select! {
            is_whole = self.explainer.explain(gate.blocked(SAMPLE), is_news, &causes, until) => is_whole,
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
