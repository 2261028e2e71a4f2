//! Settings from `WAIT_*` variables, and from the flags that win over them.

use super::flags::{self, Flag, Sets};
use super::{rules::RuleSources, scalar, sources::Sources};
use anyhow::{Context, Result, ensure};
use std::{collections::BTreeMap, ffi::OsString, time::Duration};
use tracing::Level;

/// The other variables are in the table of flags. `--for`, `--rules` and `--namespace` mean something else.
const WITHOUT_A_FLAG: [&str; 3] = ["WAIT_FOR", "WAIT_RULES", "WAIT_NAMESPACE"];

/// The settings as they were given. Each is read on its own, so that a bad one does not hide the report's path.
#[derive(Default)]
pub struct Variables {
    /// By variable: the variable or the flag that set it, and its value.
    given: BTreeMap<&'static str, (&'static str, OsString)>,
    pub warnings: Vec<String>,
}

pub struct Settings {
    /// `None` is no deadline.
    pub timeout: Option<Duration>,
    pub namespace: Option<String>,
    pub watch_timeout: Duration,
    pub probe_interval: Duration,
    pub stable_for: Duration,
    pub fail_fast: bool,
    pub fail_stuck_after: Option<Duration>,
    pub explain: Explain,
    pub wants_report: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Explain {
    Off,
    Pods,
    Logs,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

impl Variables {
    pub fn read() -> Self {
        Variables::from(std::env::vars_os())
    }

    pub fn from(environment: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let Variables { mut given, mut warnings } = Variables::default();
        for (name, value) in environment {
            let name = name.to_string_lossy();
            if value.to_string_lossy().trim().is_empty() {
                continue;
            }
            if let Some(known) = names().find(|known| *known == name) {
                given.insert(known, (known, value));
            } else if let Some(short) = name.strip_prefix("WAIT_").filter(|short| !is_injected_for_a_service(short)) {
                warnings.push(unknown_name(short));
            } else if name == "TREAT_ERRORS_AS_READY" {
                warnings.push(format!("{name} has no effect: use job-we, pod-we or --for=finished to accept an error"));
            }
        }
        Variables { given, warnings }
    }

    pub fn overridden_by(mut self, flags: &[(&'static Flag, String)]) -> Self {
        self.given.extend(flags.iter().filter_map(|(flag, value)| Some((flag.variable()?, (flag.name, value.into())))));
        self
    }

    pub fn settings(&self) -> Result<Settings> {
        self.given.keys().try_for_each(|variable| self.text(variable).map(drop))?;
        self.log_format()?;
        self.log_level()?;
        let levels = [("off", Explain::Off), ("pods", Explain::Pods), ("logs", Explain::Logs)];
        let settings = Settings {
            timeout: self.value("WAIT_TIMEOUT", scalar::timeout)?,
            namespace: self.optional("WAIT_NAMESPACE", scalar::namespace)?,
            watch_timeout: self.value("WAIT_WATCH_TIMEOUT", scalar::duration)?,
            probe_interval: self.value("WAIT_PROBE_INTERVAL", scalar::duration)?,
            stable_for: self.value("WAIT_STABLE_FOR", scalar::duration)?,
            fail_fast: self.value("WAIT_FAIL_FAST", scalar::boolean)?,
            fail_stuck_after: self.optional("WAIT_FAIL_STUCK_AFTER", scalar::duration)?,
            explain: self.value("WAIT_EXPLAIN", |text| scalar::choice(text, &levels))?,
            wants_report: self.report().is_some(),
        };
        ensure!(
            settings.watch_timeout >= Duration::from_secs(1),
            "{}: it must be at least 1s",
            self.source("WAIT_WATCH_TIMEOUT")
        );
        ensure!(
            settings.probe_interval >= Duration::from_millis(10),
            "{}: it must be at least 10ms",
            self.source("WAIT_PROBE_INTERVAL")
        );
        ensure!(
            settings.stable_for.is_zero() || settings.timeout.is_none_or(|timeout| settings.stable_for < timeout),
            "{} must be shorter than {}, or the gate could never pass",
            self.source("WAIT_STABLE_FOR"),
            self.source("WAIT_TIMEOUT")
        );
        Ok(settings)
    }

    pub fn log_format(&self) -> Result<LogFormat> {
        let formats = [("text", LogFormat::Text), ("json", LogFormat::Json)];
        self.value("WAIT_LOG_FORMAT", |text| scalar::choice(text, &formats))
    }

    pub fn log_level(&self) -> Result<Level> {
        let levels = [
            ("error", Level::ERROR),
            ("warn", Level::WARN),
            ("warning", Level::WARN),
            ("info", Level::INFO),
            ("debug", Level::DEBUG),
            ("trace", Level::TRACE),
        ];
        self.value("WAIT_LOG_LEVEL", |text| scalar::choice(text, &levels))
    }

    pub fn report(&self) -> Option<&str> {
        self.text("WAIT_REPORT").ok().flatten()
    }

    pub fn rule_sources(&self) -> Result<RuleSources> {
        Ok(RuleSources { inline: self.text("WAIT_RULES")?.map(str::to_owned), file: self.file("WAIT_RULES_FILE")? })
    }

    pub fn sources(&self) -> Result<Sources> {
        let inline = self.text("WAIT_FOR")?.map(str::to_owned);
        Ok(Sources { inline, file: self.file("WAIT_FOR_FILE")?, ..Sources::default() })
    }

    /// The variable, or the flag that won over it.
    fn source(&self, variable: &'static str) -> &'static str {
        self.given.get(variable).map_or(variable, |(source, _)| source)
    }

    fn text(&self, variable: &str) -> Result<Option<&str>> {
        let Some((source, value)) = self.given.get(variable) else { return Ok(None) };
        value.to_str().map(Some).with_context(|| format!("{source} is not UTF-8"))
    }

    /// A path, after the variable or the flag that names it.
    fn file(&self, variable: &'static str) -> Result<Option<(&'static str, String)>> {
        Ok(self.text(variable)?.map(|path| (self.source(variable), path.trim().to_owned())))
    }

    /// A setting that has no default.
    fn optional<T>(&self, variable: &'static str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.text(variable)?.map(|text| parse(text.trim())).transpose().context(self.source(variable))
    }

    /// A setting whose default is in the table of flags.
    fn value<T>(&self, variable: &'static str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
        let default = flags::all().find_map(|flag| match flag.sets {
            Sets::Variable(name, default) if name == variable => default,
            _ => None,
        });
        parse(self.text(variable)?.or(default).unwrap_or_default().trim()).context(self.source(variable))
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    WITHOUT_A_FLAG.into_iter().chain(flags::all().filter_map(Flag::variable))
}

/// Kubernetes gives every container such variables for a Service called `wait` or `wait-…`.
pub(super) fn is_injected_for_a_service(short: &str) -> bool {
    let words: Vec<&str> = short.split('_').collect();
    words.contains(&"PORT") || words.ends_with(&["SERVICE", "HOST"])
}

fn unknown_name(short: &str) -> String {
    let similarity = |name: &&str| (strsim::jaro_winkler(&short.to_uppercase(), name) * 1000.0) as u32;
    let nearest = names().map(|name| name.trim_start_matches("WAIT_")).max_by_key(similarity).unwrap_or_default();
    format!("WAIT_{short} is not a setting and is ignored: did you mean WAIT_{nearest}?")
}
