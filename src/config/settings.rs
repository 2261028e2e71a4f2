//! Settings, from the `WAIT_*` variables with their flags laid over them.

use super::scalar::{self, Scalar, choice, one};
use super::{arguments::offer, variables::Variables};
use crate::input::mapping::keys_of;
use crate::text::{nearest, quote};
use crate::{k8s::jsonpath::Template, model::output::Output, plan::Patience};
use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, ValueHint};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use std::{collections::BTreeMap, time::Duration};
use tracing::Level;

/// Each field is the variable of that name, after `WAIT_`.
#[derive(Clone, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(rename = "for")]
    pub targets: Option<String>,
    #[serde(deserialize_with = "one")]
    pub for_file: Option<String>,
    pub rules: Option<String>,
    #[serde(deserialize_with = "one")]
    pub rules_file: Option<String>,
    /// `None` is no deadline.
    #[serde(deserialize_with = "timeout")]
    pub timeout: Option<Duration>,
    #[serde(deserialize_with = "namespace")]
    pub namespace: Option<String>,
    #[serde(deserialize_with = "one")]
    pub watch_timeout: Duration,
    #[serde(deserialize_with = "one")]
    pub probe_interval: Duration,
    #[serde(deserialize_with = "one")]
    pub stable_for: Duration,
    #[serde(deserialize_with = "one")]
    pub settle: Duration,
    #[serde(deserialize_with = "one")]
    pub fail_fast: bool,
    #[serde(deserialize_with = "one")]
    pub fail_stuck_after: Option<Duration>,
    #[serde(deserialize_with = "one")]
    pub explain: Explain,
    #[serde(deserialize_with = "one")]
    pub follow_logs: bool,
    #[serde(deserialize_with = "output")]
    pub output: Option<Output>,
    #[serde(deserialize_with = "one")]
    pub output_file: Option<String>,
    #[serde(deserialize_with = "one")]
    pub report: Option<String>,
    #[serde(deserialize_with = "one")]
    pub log_format: LogFormat,
    #[serde(deserialize_with = "one")]
    pub log_level: Level,
    /// The fields that a flag has set.
    #[serde(skip)]
    flagged: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            targets: None,
            for_file: None,
            rules: None,
            rules_file: None,
            timeout: Some(Duration::from_secs(270)),
            namespace: None,
            watch_timeout: Duration::from_secs(30),
            probe_interval: Duration::from_secs(1),
            stable_for: Duration::ZERO,
            settle: Duration::from_secs(10),
            fail_fast: true,
            fail_stuck_after: None,
            explain: Explain::Pods,
            follow_logs: false,
            output: None,
            output_file: None,
            report: None,
            log_format: LogFormat::Text,
            log_level: Level::INFO,
            flagged: Vec::new(),
        }
    }
}

/// They stay text until they have been laid over the variables, so that a bad one does not hide the report's path.
#[derive(Args, Clone, Default, Serialize)]
#[command(next_help_heading = "Settings")]
pub struct WaitFlags {
    /// The one deadline; 0 looks once, never has none [WAIT_TIMEOUT=270s]
    #[arg(long, value_name = "DURATION", overrides_with = "timeout")]
    pub timeout: Option<String>,
    /// Everything must hold this long, unbroken [WAIT_STABLE_FOR=0s]
    #[arg(long, value_name = "DURATION", overrides_with = "stable_for")]
    pub stable_for: Option<String>,
    /// How long a container with no probe must stay up; 0 turns settling off [WAIT_SETTLE=10s]
    #[arg(long, value_name = "DURATION", overrides_with = "settle")]
    settle: Option<String>,
    /// With =false, a failed target does not end the run [WAIT_FAIL_FAST=true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", overrides_with = "fail_fast")]
    fail_fast: Option<String>,
    /// Fail on a crash loop or a bad image this old [WAIT_FAIL_STUCK_AFTER]
    #[arg(long, value_name = "DURATION", overrides_with = "fail_stuck_after")]
    fail_stuck_after: Option<String>,
    /// How far to look for causes [WAIT_EXPLAIN=pods]
    #[arg(long, value_name = "off|pods|logs", overrides_with = "explain", add = offer(&["off", "pods", "logs"]))]
    explain: Option<String>,
    /// Print the logs of awaited Jobs as they run [WAIT_FOLLOW_LOGS=false]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", overrides_with = "follow_logs")]
    follow_logs: Option<String>,
    /// After a pass, print name or jsonpath=TEMPLATE for each object [WAIT_OUTPUT]
    #[arg(short, long, value_name = "FORMAT", overrides_with = "output", add = offer(&["name", "jsonpath="]))]
    output: Option<String>,
    /// Write that to a file [WAIT_OUTPUT_FILE]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, overrides_with = "output_file")]
    output_file: Option<String>,
    /// A file with more targets [WAIT_FOR_FILE]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    for_file: Option<String>,
    /// Where to write the JSON report; - is standard output [WAIT_REPORT]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, overrides_with = "report")]
    report: Option<String>,
    /// How often each URL is tried [WAIT_PROBE_INTERVAL=1s]
    #[arg(long, value_name = "DURATION", overrides_with = "probe_interval")]
    probe_interval: Option<String>,
    /// The bound on each watch request [WAIT_WATCH_TIMEOUT=30s]
    #[arg(long, value_name = "DURATION", overrides_with = "watch_timeout")]
    watch_timeout: Option<String>,
}

#[derive(Args, Clone, Default, Serialize)]
pub struct RulesFlag {
    /// A file that says what ready means for a kind [WAIT_RULES_FILE]
    #[arg(long, visible_alias = "rules", value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Settings")]
    rules_file: Option<String>,
}

#[derive(Args, Clone, Default, Serialize)]
#[command(next_help_heading = "Settings")]
pub struct LogFlags {
    /// The form of log lines [WAIT_LOG_FORMAT=text]
    #[arg(long, value_name = "text|json", overrides_with = "log_format", add = offer(&["text", "json"]))]
    log_format: Option<String>,
    /// How much to log [WAIT_LOG_LEVEL=info]
    #[arg(long, value_name = "LEVEL", overrides_with = "log_level", add = offer(&["error", "warn", "info", "debug", "trace"]))]
    log_level: Option<String>,
}

/// The flags that were given, by the names of their fields.
pub type Flags = BTreeMap<String, String>;

pub fn given(flags: &impl Serialize) -> Flags {
    let fields = serde_json::to_value(flags).unwrap_or_default();
    let fields = fields.as_object().into_iter().flatten();
    fields.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect()
}

pub fn names() -> Vec<String> {
    keys_of::<Settings>().iter().map(|field| variable_of(field)).collect()
}

fn variable_of(field: &str) -> String {
    format!("WAIT_{}", field.to_uppercase())
}

impl Settings {
    /// Returns the sound settings beside the first mistake, which is so logged and reported as they ask.
    pub fn read(variables: &Variables, flags: Flags) -> (Settings, Result<()>) {
        let defaults = Settings { flagged: flags.keys().cloned().collect(), ..Settings::default() };
        let (mut sound, mut mistake) = (Vec::new(), Ok(()));
        for field in keys_of::<Settings>() {
            let value = flags.get(*field).map_or_else(|| variables.get(&variable_of(field)), |it| Ok(Some(it)));
            let pair = match value {
                Ok(Some(value)) => (field.to_string(), value.to_owned()),
                Ok(None) => continue,
                Err(error) => {
                    mistake = mistake.and(Err(error));
                    continue;
                }
            };
            // Each alone first, since envy does not say which was at fault.
            match envy::from_iter::<_, Settings>(vec![pair.clone()]) {
                Ok(_) => sound.push(pair),
                Err(error) => mistake = mistake.and(Err(error).context(defaults.source(field))),
            }
        }
        let settings = Settings { flagged: defaults.flagged, ..envy::from_iter(sound).unwrap_or_default() };
        let mistake = mistake.and_then(|()| settings.check());
        (settings, mistake)
    }

    /// A timeout of 0 is no deadline: a single look goes on for as long as answers keep coming.
    pub fn deadline(&self) -> Option<Duration> {
        self.timeout.filter(|timeout| !timeout.is_zero())
    }

    pub fn patience(&self) -> Patience {
        Patience { settle: self.settle, fail_stuck_after: self.fail_stuck_after }
    }

    /// Where `-o` writes, if it is given. `-` is standard output.
    pub fn output_path(&self) -> Option<&str> {
        self.output.as_ref().map(|_| self.output_file.as_deref().unwrap_or("-"))
    }

    fn check(&self) -> Result<()> {
        let place = |path: Option<&str>| {
            let path = std::path::absolute(path?).ok()?;
            let folder = path.parent()?;
            Some(folder.canonicalize().unwrap_or(folder.into()).join(path.file_name()?))
        };
        if self.watch_timeout < Duration::from_secs(1) {
            bail!("{}: it must be at least 1s", self.source("watch_timeout"));
        } else if self.probe_interval < Duration::from_millis(10) {
            bail!("{}: it must be at least 10ms", self.source("probe_interval"));
        } else if !self.stable_for.is_zero() && self.timeout.is_some_and(|timeout| timeout <= self.stable_for) {
            let (stable_for, timeout) = (self.source("stable_for"), self.source("timeout"));
            bail!("{stable_for} must be shorter than {timeout}, or the gate could never pass");
        } else if self.output_file.is_some() && self.output.is_none() {
            bail!("{} needs -o name or -o jsonpath=TEMPLATE", self.source("output_file"));
        } else if place(self.output_path()).is_some_and(|output| Some(output) == place(self.report.as_deref())) {
            bail!("{} and {} would write to the same place", self.source("output"), self.source("report"));
        }
        Ok(())
    }

    /// The variable for `field`, or the flag that won over it.
    pub fn source(&self, field: &str) -> String {
        let is_flagged = self.flagged.iter().any(|flagged| flagged == field);
        if is_flagged { format!("--{}", field.replace('_', "-")) } else { variable_of(field) }
    }
}

fn timeout<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Duration>, D::Error> {
    let text: String = one(source)?;
    let timeout = match nearest(&text, ["never"]) {
        Some(never) if text.eq_ignore_ascii_case(never) => Ok(None),
        Some(never) => Err(anyhow!("{} is not a duration: did you mean {never}?", quote(&text))),
        // kubectl's way to wait for a week.
        None if text.starts_with('-') => Err(anyhow!("{} is negative: for no deadline, write never", quote(&text))),
        None => Scalar::read(&text),
    };
    timeout.map_err(Error::custom)
}

/// A template's spaces and line ends are its own.
fn output<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Output>, D::Error> {
    let text = String::deserialize(source)?;
    let output = match text.strip_prefix("jsonpath=") {
        Some(template) => Template::parse(template).map(Output::JsonPath),
        None if text.trim() == "name" => Ok(Output::Name),
        None => Err(anyhow!("{} is not name or jsonpath=TEMPLATE; for a report in JSON, use --report", quote(&text))),
    };
    output.map(Some).map_err(|error| Error::custom(format!("{error:#}")))
}

fn namespace<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    scalar::namespace(&one::<D, String>(source)?).map(Some).map_err(Error::custom)
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Explain {
    Off,
    Pods,
    Logs,
}

impl Scalar for Explain {
    fn read(text: &str) -> Result<Self> {
        choice(text, &[("off", Explain::Off), ("pods", Explain::Pods), ("logs", Explain::Logs)])
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LogFormat {
    Text,
    Json,
}

impl Scalar for LogFormat {
    fn read(text: &str) -> Result<Self> {
        choice(text, &[("text", LogFormat::Text), ("json", LogFormat::Json)])
    }
}

impl Scalar for Level {
    fn read(text: &str) -> Result<Self> {
        let quiet = [("error", Level::ERROR), ("warn", Level::WARN), ("warning", Level::WARN)];
        choice(text, &[quiet, [("info", Level::INFO), ("debug", Level::DEBUG), ("trace", Level::TRACE)]].concat())
    }
}
