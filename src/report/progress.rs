//! Shows changes as they happen: a log line for each or, on a terminal, live lines.

use super::{brevity::News, console, live, log};
use crate::explain::Causes;
use crate::gate::Gate;
use crate::model::verdict::Caveat;
use std::time::Duration;
use tokio::time::Instant;
use tracing::Level;

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

pub struct Progress {
    news: News,
    /// `None` where there are no live lines.
    next_redraw: Option<Instant>,
    /// For the live lines.
    causes: Causes,
}

impl Progress {
    pub fn new(gate: &Gate) -> Self {
        Progress {
            news: News::new(gate),
            next_redraw: console::is_live().then(Instant::now),
            causes: Causes::default(),
        }
    }

    pub fn next_redraw(&self) -> Option<Instant> {
        self.next_redraw
    }

    pub fn remind(&mut self, gate: &Gate, causes: Causes, now: Duration) {
        match self.next_redraw {
            Some(_) => self.causes = causes,
            None => super::summary::remind(gate, &causes, now),
        }
    }

    pub fn show(&mut self, gate: &mut Gate, now: Duration) {
        for target in gate.take_changed() {
            let verdict = &gate.verdicts()[target];
            let is_warning = verdict.caveat == Some(Caveat::Warning);
            if (is_warning || self.next_redraw.is_none()) && self.news.admits(gate, target) {
                let level = if is_warning { Level::WARN } else { Level::INFO };
                log::change(level, gate, target);
            }
        }
        if let Some(due) = self.next_redraw.as_mut().filter(|due| **due <= Instant::now()) {
            *due = Instant::now() + REDRAW_INTERVAL;
            console::show_live(live::rows(gate, &self.causes, now, console::size()));
        }
    }
}
