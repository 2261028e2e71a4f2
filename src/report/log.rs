//! Log lines, as text or JSON. Only our own events pass: a library's could hold a response body.

use super::console::{self, paint};
use crate::config::{environment::Environment, settings::LogFormat};
use crate::gate::{Gate, waiter::Outcome};
use crate::text::printable;
use serde::Serialize;
use std::fmt::Debug;
use std::time::{Instant, SystemTime};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

macro_rules! at_level {
    ($level:expr, $($event:tt)*) => {
        match $level {
            Level::ERROR => tracing::error!($($event)*),
            Level::WARN => tracing::warn!($($event)*),
            _ => tracing::info!($($event)*),
        }
    };
}

pub fn start(format: LogFormat, level: Level, environment: &Environment) {
    console::set_up(format == LogFormat::Text, level >= Level::INFO, environment);
    let lines = Lines { format, level, started: Instant::now() };
    // This fails only if there is a subscriber already, and there is not.
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines));
}

pub fn headline(level: Level, message: &str, outcome: Outcome) {
    at_level!(level, outcome = outcome.as_str(), "{message}");
}

pub fn change(level: Level, gate: &Gate, target: usize) {
    verdict(level, gate, target, false, "");
}

/// A line of a summary or a reminder.
pub fn listed(level: Level, gate: &Gate, target: usize, note: &str) {
    verdict(level, gate, target, true, note);
}

fn verdict(level: Level, gate: &Gate, target: usize, is_listed: bool, note: &str) {
    let (name, subject) = (&gate.plan().names[target], gate.plan().targets[target].to_string());
    let (state, reason) = (gate.verdicts()[target].state.as_str(), &*gate.verdicts()[target].reason);
    at_level!(level, subject, state, reason, is_listed, "{name}: {reason}{note}");
}

pub fn cause(level: Level, target: &str, cause: &str) {
    at_level!(level, subject = target, cause, "{cause}");
}

/// The count of the targets that a list leaves out.
pub fn remainder(level: Level, count: &str) {
    at_level!(level, is_listed = true, "{count}");
}

struct Lines {
    format: LogFormat,
    level: Level,
    started: Instant,
}

#[derive(Default, Serialize)]
struct Line {
    time: String,
    level: String,
    message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    outcome: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    state: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    cause: String,
    /// For a line of a Job's log.
    #[serde(skip_serializing_if = "String::is_empty")]
    pod: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    container: String,
    #[serde(skip)]
    is_listed: bool,
}

impl Visit for Line {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_bool(&mut self, _: &Field, is_listed: bool) {
        self.is_listed = is_listed;
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        let slot = match field.name() {
            "outcome" => &mut self.outcome,
            "subject" => &mut self.target,
            "state" => &mut self.state,
            "reason" => &mut self.reason,
            "cause" => &mut self.cause,
            "pod" => &mut self.pod,
            "container" => &mut self.container,
            _ => &mut self.message,
        };
        *slot = printable(value);
    }
}

impl<S: Subscriber> Layer<S> for Lines {
    fn enabled(&self, metadata: &Metadata, _: Context<S>) -> bool {
        *metadata.level() <= self.level && metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn on_event(&self, event: &Event, _: Context<S>) {
        let level = *event.metadata().level();
        let mut line = Line::default();
        event.record(&mut line);
        console::write(&match self.format {
            LogFormat::Text => self.text(level, &line),
            LogFormat::Json => {
                let time = humantime::format_rfc3339_millis(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string();
                super::json_line(&Line { time, level: level.as_str().to_lowercase(), ..line })
            }
        });
    }
}

impl Lines {
    fn text(&self, level: Level, line: &Line) -> String {
        let Line { message, outcome, state, cause, pod, container, .. } = line;
        let label = |word: &str| format!("{}: ", paint(word, word));
        let stamp = format!("[{:5.1}s]", self.started.elapsed().as_secs_f64());
        match level {
            _ if !container.is_empty() => format!("{stamp} pod/{pod}/{container}: {message}\n"),
            _ if !pod.is_empty() => format!("{stamp} pod/{pod}: {message}\n"),
            _ if !cause.is_empty() => format!("           - {message}\n"),
            _ if line.is_listed && state.is_empty() => format!("  {message}\n"),
            _ if line.is_listed => format!("  {}  {message}\n", paint(&format!("{state:7}"), state)),
            _ if !state.is_empty() => {
                let warning = if level == Level::WARN { label("warning") } else { String::new() };
                format!("{stamp} {warning}{}  {message}\n", paint(&format!("{state:7}"), state))
            }
            _ if !outcome.is_empty() && outcome != "error" => format!("readygate {}\n", paint(message, outcome)),
            Level::ERROR => format!("readygate: {}{message}\n", label("error")),
            Level::WARN => format!("{stamp} {}{message}\n", label("warning")),
            Level::INFO => format!("{stamp} {message}\n"),
            _ => format!("{stamp} {}{message}\n", label(&level.as_str().to_lowercase())),
        }
    }
}
