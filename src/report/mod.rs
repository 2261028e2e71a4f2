//! Everything that is said: log lines, the summary, the termination message and the JSON report.

mod console;
mod json;
pub mod log;
pub mod progress;
mod termination;

use crate::explain::Causes;
use crate::gate::Gate;
use crate::gate::waiter::Outcome;
use crate::model::text;
use anyhow::{Context, Result};
use serde::Serialize;
use std::{io::Write, time::Duration};
use tokio::time::Instant;
use tracing::Level;

/// Where the end of a run is told.
#[derive(Clone)]
pub struct Outputs {
    pub started: Instant,
    pub report_path: Option<String>,
    /// Only a wait has a report and a termination message.
    pub is_wait: bool,
}

pub struct Ending<'a> {
    pub outcome: Outcome,
    pub headline: String,
    /// `None` if the run ended before it had targets.
    pub gate: Option<&'a Gate>,
    pub causes: Causes,
}

impl Outputs {
    /// Tells of an end that came before the wait began. Returns false, as nothing held.
    pub fn abort(&self, outcome: Outcome, message: &str) -> bool {
        self.finish(&Ending { outcome, headline: message.to_owned(), gate: None, causes: Causes::default() })
    }

    /// Returns whether every target held. An output that cannot be written does not change that.
    pub fn finish(&self, ending: &Ending) -> bool {
        let is_ready = ending.outcome == Outcome::Ready;
        console::show_live(Vec::new());
        if let Some(path) = self.report_path.as_deref().filter(|_| self.is_wait)
            && let Err(error) = json::write(path.trim(), ending, self.started.elapsed())
        {
            tracing::error!("cannot write the report to {path}: {error}");
        }
        if !is_ready
            && self.is_wait
            && let Err(error) = termination::write(ending)
        {
            tracing::warn!("cannot write the termination message: {error}");
        }
        let level = if is_ready { Level::INFO } else { Level::ERROR };
        log::headline(level, &ending.headline, ending.outcome);
        if let Some(gate) = ending.gate {
            by_urgency(gate).into_iter().for_each(|target| tell(level, gate, target, &ending.causes));
        }
        is_ready
    }
}

/// Says what is still awaited, and why.
pub fn remind(gate: &Gate, causes: &Causes, now: Duration) {
    let blocked: Vec<usize> =
        by_urgency(gate).into_iter().filter(|target| !gate.verdicts()[*target].is_ready()).collect();
    match gate.held_for(now) {
        Some(held_for) => {
            tracing::info!("still waiting: every target has held for {}s, which is not yet enough", held_for.as_secs())
        }
        None => {
            tracing::info!("still waiting on {} of {}", blocked.len(), text::count(gate.verdicts().len(), "target"))
        }
    }
    blocked.into_iter().for_each(|target| tell(Level::INFO, gate, target, causes));
}

fn tell(level: Level, gate: &Gate, target: usize, causes: &Causes) {
    let (name, verdict) = (gate.plan().targets[target].to_string(), &gate.verdicts()[target]);
    log::verdict(level, &name, verdict, true);
    causes.beyond(target, &verdict.reason).iter().for_each(|cause| log::cause(level, &name, cause));
}

/// The targets, blockers first.
fn by_urgency(gate: &Gate) -> Vec<usize> {
    let mut targets: Vec<usize> = (0..gate.verdicts().len()).collect();
    targets.sort_by_key(|target| gate.verdicts()[*target].state);
    targets
}

pub fn print(text: &str) -> Result<()> {
    let mut output = std::io::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).context("cannot write to standard output")
}

pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}
