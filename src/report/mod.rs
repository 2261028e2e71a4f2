//! Everything that is said: log lines, the summary, the termination message and the JSON report.

mod brevity;
mod console;
mod destination;
mod json;
mod live;
pub mod log;
mod outlet;
pub mod progress;
mod termination;

pub use console::{flush, is_live};
pub use outlet::overdue_at;

use crate::explain::Causes;
use crate::gate::{Gate, waiter::Outcome};
use crate::text::{self, secrets};
use anyhow::{Context, Result};
use serde::Serialize;
use std::sync::{Arc, OnceLock};
use std::{io::Write, time::Duration};
use tokio::time::Instant;
use tracing::Level;

/// Where the end of a run is told.
#[derive(Clone)]
pub struct Outputs {
    pub started: Instant,
    report_path: Option<String>,
    /// Only a wait has a report and a termination message.
    is_wait: bool,
    /// Set as the telling begins.
    outcome: Arc<OnceLock<Outcome>>,
    /// Set if a command is to follow a pass, so that an exit before it is no success.
    awaits_exec: Arc<OnceLock<()>>,
}

pub struct Ending<'a> {
    pub outcome: Outcome,
    pub headline: String,
    /// `None` if the run ended before it had targets.
    pub gate: Option<&'a Gate>,
    pub causes: Causes,
}

impl Outputs {
    pub fn new(started: Instant, report_path: Option<&str>, is_wait: bool) -> Self {
        let report_path = report_path.filter(|_| is_wait).map(|path| path.to_owned());
        Outputs { started, report_path, is_wait, outcome: Arc::default(), awaits_exec: Arc::default() }
    }

    pub fn expect_exec(&self) {
        let _ = self.awaits_exec.set(());
    }

    /// Done as a wait begins, since a run that is killed cannot say that an earlier "ready" no longer holds.
    pub fn clear_report(&self) {
        if let Some(path) = &self.report_path
            && let Err(error) = destination::clear(path)
        {
            tracing::warn!("the report in {} is an earlier run's, and cannot be removed: {error}", secrets::path(path));
        }
    }

    /// Ends the process from any thread, with `outcome` unless the run has one already.
    pub fn exit_now(&self, outcome: Outcome, message: &str) -> ! {
        let is_ready = match self.outcome.get() {
            Some(earlier) if outcome != Outcome::Error => *earlier == Outcome::Ready,
            _ => {
                self.abort(outcome, message);
                false
            }
        };
        // Not `flush`: a reader that trickles may be why we are here.
        std::thread::sleep(Duration::from_millis(200));
        std::process::exit(i32::from(!is_ready || self.awaits_exec.get().is_some()))
    }

    /// Tells of an end that came before the wait began.
    pub fn abort(&self, outcome: Outcome, message: &str) {
        self.finish(&Ending { outcome, headline: message.to_owned(), gate: None, causes: Causes::default() })
    }

    /// An output that cannot be written does not change the outcome.
    pub fn finish(&self, ending: &Ending) {
        let is_ready = ending.outcome == Outcome::Ready;
        let _ = self.outcome.set(ending.outcome);
        console::show_live(Vec::new());
        if let Some(path) = &self.report_path
            && let Err(error) = json::write(path, ending, self.started.elapsed())
        {
            tracing::error!("cannot write the report to {}: {error}", secrets::path(path));
            self.clear_report();
        }
        if !is_ready
            && self.is_wait
            && let Err(error) = termination::write(ending)
        {
            tracing::warn!("cannot write the termination message: {error}");
        }
        if let lost @ 1.. = console::take_lost_lines() {
            tracing::warn!("dropped {} while nothing was reading the log", text::count(lost, "line"));
        }
        let level = if is_ready { Level::INFO } else { Level::ERROR };
        log::headline(level, &ending.headline, ending.outcome);
        if let Some(gate) = ending.gate {
            tell(level, gate, brevity::summary(gate, by_urgency(gate), &ending.causes), &ending.causes);
        }
    }
}

/// Says what is still awaited, and why.
fn remind(gate: &Gate, causes: &Causes, now: Duration) {
    let blocked = by_urgency(gate).into_iter().filter(|target| !gate.verdicts()[*target].is_ready()).collect();
    tracing::info!("{}", what_is_awaited(gate, now));
    tell(Level::INFO, gate, brevity::reminder(gate, blocked), causes);
}

fn what_is_awaited(gate: &Gate, now: Duration) -> String {
    let blocked = gate.verdicts().iter().filter(|verdict| !verdict.is_ready()).count();
    match gate.held_for(now) {
        Some(held) => format!("still waiting: every target has held for {}s, which is not yet enough", held.as_secs()),
        None => format!("still waiting on {blocked} of {}", text::count(gate.verdicts().len(), "target")),
    }
}

fn tell(level: Level, gate: &Gate, listing: brevity::Listing, causes: &Causes) {
    for target in listing.targets {
        let (name, verdict) = (gate.plan().targets[target].to_string(), &gate.verdicts()[target]);
        log::verdict(level, &name, verdict, true);
        causes.beyond(target, &verdict.reason).iter().for_each(|cause| log::cause(level, &name, cause));
    }
    if !listing.omitted.is_empty() {
        log::remainder(level, &brevity::count(gate, &listing.omitted));
    }
}

/// The targets, blockers first.
fn by_urgency(gate: &Gate) -> Vec<usize> {
    let mut targets: Vec<usize> = (0..gate.verdicts().len()).collect();
    targets.sort_by_key(|target| gate.verdicts()[*target].state);
    targets
}

/// For the commands that do not wait. It blocks for as long as the reader likes, so it is called off the main thread.
pub fn print(text: &str) -> Result<()> {
    console::flush();
    let mut output = std::io::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).context("cannot write to standard output")
}

pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}
