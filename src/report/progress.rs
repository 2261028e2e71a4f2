//! Shows changes as they happen: a log line for each or, on a terminal, a live line for each target.

use super::{by_urgency, console, log};
use crate::gate::Gate;
use crate::model::text::one_line;
use crate::model::verdict::Caveat;
use std::time::Duration;
use tokio::time::Instant;
use tracing::Level;

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);
/// Live lines that scroll off the screen could not be redrawn.
const MAX_LIVE_LINES: usize = 16;

pub struct Progress {
    names: Vec<String>,
    /// `None` where there are no live lines.
    next_redraw: Option<Instant>,
}

impl Progress {
    pub fn new(gate: &Gate) -> Self {
        let names = gate.plan().targets.iter().map(ToString::to_string).collect();
        Progress { names, next_redraw: console::is_live().then(Instant::now) }
    }

    pub fn next_redraw(&self) -> Option<Instant> {
        self.next_redraw
    }

    pub fn show(&mut self, gate: &mut Gate, elapsed: Duration) {
        for target in gate.take_changed() {
            let verdict = &gate.verdicts()[target];
            match verdict.caveat {
                Some(Caveat::Warning) => log::verdict(Level::WARN, &self.names[target], verdict, false),
                _ if self.next_redraw.is_none() => log::verdict(Level::INFO, &self.names[target], verdict, false),
                _ => {}
            }
        }
        if let Some(due) = self.next_redraw.as_mut().filter(|due| **due <= Instant::now()) {
            *due = Instant::now() + REDRAW_INTERVAL;
            console::show_live(self.live_lines(gate, elapsed));
        }
    }

    fn live_lines(&self, gate: &Gate, elapsed: Duration) -> Vec<String> {
        let total = self.names.len();
        let order = if total > MAX_LIVE_LINES { by_urgency(gate) } else { (0..total).collect() };
        let line = |target: usize| {
            let (state, reason) = (gate.verdicts()[target].state.as_str(), &gate.verdicts()[target].reason);
            let about = one_line(&format!("{}: {reason}", self.names[target]));
            format!("[{:5.1}s] {}  {about}", elapsed.as_secs_f64(), console::paint(&format!("{state:7}"), state))
        };
        let more = (total > MAX_LIVE_LINES).then(|| format!("and {} more", total - MAX_LIVE_LINES));
        order.into_iter().take(MAX_LIVE_LINES).map(line).chain(more).collect()
    }
}
