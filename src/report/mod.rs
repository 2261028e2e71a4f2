//! Everything that is said: log lines, the summary, the termination message and the JSON report.

mod brevity;
mod console;
mod destination;
mod github;
mod json;
mod live;
pub mod log;
mod outlet;
pub mod progress;
mod summary;
mod termination;
mod values;

pub use console::{flush, has_room, is_live};
pub use outlet::overdue_at;

use crate::config::environment::Environment;
use crate::config::settings::{LogFormat, Settings};
use crate::explain::Causes;
use crate::gate::{Gate, waiter::Outcome};
use crate::text::{self, secrets};
use anyhow::{Context, Result};
use github::{GitHub, Stream};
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
    /// For `-o`.
    output_path: Option<String>,
    github: Option<GitHub>,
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
    pub fn new(started: Instant, settings: &Settings, environment: &Environment, is_wait: bool) -> Self {
        let report_path = settings.report.clone().filter(|_| is_wait);
        let output_path = settings.output_path().filter(|_| is_wait).map(str::to_owned);
        let annotations = match settings.log_format {
            LogFormat::Text => Stream::Log,
            LogFormat::Json if report_path.as_deref().is_some_and(destination::is_stream) => Stream::Neither,
            LogFormat::Json => Stream::Output,
        };
        let step_summary = environment.step_summary.clone();
        let github = (environment.is_on_github && is_wait).then_some(GitHub { step_summary, annotations });
        Outputs {
            started,
            report_path,
            output_path,
            github,
            is_wait,
            outcome: Arc::default(),
            awaits_exec: Arc::default(),
        }
    }

    pub fn expect_exec(&self) {
        let _ = self.awaits_exec.set(());
    }

    /// Done as a wait begins, since a run that is killed cannot say that an earlier "ready" no longer holds.
    pub fn clear(&self) {
        clear("report", self.report_path.as_deref());
        clear("output", self.output_path.as_deref());
    }

    /// Prints what `-o` asks for. Something is waiting to use it, so an error here is the run's.
    pub fn print_values(&self, gate: &Gate) -> Result<()> {
        let (Some(output), Some(path)) = (&gate.plan().output, &self.output_path) else { return Ok(()) };
        console::show_live(Vec::new());
        values::write(gate, output, path, self.github.is_some())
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
            clear("report", Some(path));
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
        let (mut rows, mut omitted) = (Vec::new(), Vec::new());
        if let Some(gate) = ending.gate {
            let listing = brevity::summary(gate, &ending.causes);
            (rows, omitted) = (summary::rows(gate, &listing, &ending.causes), listing.omitted);
        }
        if let Some(Err(error)) = self.github.as_ref().map(|github| github.tell(ending, &rows)) {
            tracing::warn!("cannot write GitHub's annotations or GITHUB_STEP_SUMMARY: {error}");
        }
        log::headline(level, &ending.headline, ending.outcome);
        if let Some(gate) = ending.gate {
            summary::tell(level, gate, &rows, &omitted);
        }
    }
}

fn clear(what: &str, path: Option<&str>) {
    if let Some(path) = path
        && let Err(error) = destination::clear(path)
    {
        tracing::warn!("the {what} in {} is an earlier run's, and cannot be removed: {error}", secrets::path(path));
    }
}

/// For the commands that do not wait. It blocks for as long as the reader likes, so it is called off the main thread.
pub fn print(text: &str) -> Result<()> {
    console::flush();
    let mut output = std::io::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).context("cannot write to standard output")
}

pub fn json_line(value: &impl Serialize) -> String {
    json::without_commands(&serde_json::to_string(value).unwrap_or_default()) + "\n"
}
