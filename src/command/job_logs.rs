//! When the logs of Jobs are looked for: twice a second, and once more before the summary.

use super::signals::Signals;
use crate::cluster::{client::Client, logs::Follower};
use crate::{gate::Gate, report};
use std::{rc::Rc, time::Duration};
use tokio::sync::Mutex;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout_at};

const INTERVAL: Duration = Duration::from_millis(500);
const FOR_THE_LAST_LINES: Duration = Duration::from_millis(800);

pub struct JobLogs {
    follower: Rc<Mutex<Follower>>,
    look: Option<JoinHandle<()>>,
    /// `None` in a run that looks once, which would take a log for the server's progress.
    pub next_due: Option<Instant>,
    /// Its own, so that the run still hears of a signal that cuts the logs short.
    signals: Signals,
}

impl JobLogs {
    pub fn new(client: Rc<Client>, looks_once: bool) -> Self {
        JobLogs {
            follower: Rc::new(Mutex::new(Follower::new(client, report::has_room))),
            look: None,
            next_due: (!looks_once).then(|| Instant::now() + INTERVAL / 5),
            signals: Signals::listen(),
        }
    }

    pub fn look_if_due(&mut self, gate: &Gate) {
        let Some(due) = self.next_due.as_mut().filter(|due| **due <= Instant::now()) else { return };
        *due = Instant::now() + INTERVAL;
        if self.look.as_ref().is_none_or(JoinHandle::is_finished) {
            let (follower, jobs) = (self.follower.clone(), gate.jobs());
            self.look = Some(spawn_local(async move { follower.lock().await.look(&jobs).await }));
        }
    }

    pub async fn finish(mut self, gate: &Gate, until: Instant) {
        self.look.iter().for_each(JoinHandle::abort);
        let (mut follower, jobs) = (self.follower.lock().await, gate.jobs());
        let is_whole = tokio::select! {
            biased;
            _ = self.signals.next() => false,
            finished = timeout_at(until, follower.finish(&jobs, until - FOR_THE_LAST_LINES)) => finished.is_ok(),
        };
        follower.stop();
        if !is_whole && !jobs.is_empty() {
            tracing::warn!("the Jobs' logs may go on beyond what is printed here");
        }
    }
}
