//! Settings from `WAIT_*` variables.

use super::{rules::RuleSources, scalar, sources::Sources};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::{ffi::OsString, time::Duration};
use tracing::Level;

const NAMES: [&str; 13] = [
    "FOR",
    "FOR_FILE",
    "RULES",
    "RULES_FILE",
    "TIMEOUT",
    "NAMESPACE",
    "WATCH_TIMEOUT",
    "STABLE_FOR",
    "FAIL_FAST",
    "EXPLAIN",
    "REPORT",
    "LOG_FORMAT",
    "LOG_LEVEL",
];

/// The variables as they were given. Each is read on its own, so that a bad one does not hide the report's path.
#[derive(Default, Deserialize)]
pub struct Variables {
    r#for: Option<String>,
    for_file: Option<String>,
    rules: Option<String>,
    rules_file: Option<String>,
    timeout: Option<String>,
    namespace: Option<String>,
    watch_timeout: Option<String>,
    stable_for: Option<String>,
    fail_fast: Option<String>,
    explain: Option<String>,
    pub report: Option<String>,
    log_format: Option<String>,
    log_level: Option<String>,
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    not_unicode: Vec<String>,
}

pub struct Settings {
    /// `None` is no deadline.
    pub timeout: Option<Duration>,
    pub namespace: Option<String>,
    pub watch_timeout: Duration,
    pub stable_for: Duration,
    pub fail_fast: bool,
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
        let (mut known, mut warnings, mut not_unicode) = (std::collections::BTreeMap::new(), Vec::new(), Vec::new());
        for (name, value) in environment {
            let name = name.to_string_lossy();
            if value.to_string_lossy().trim().is_empty() {
                continue;
            }
            match (name.strip_prefix("WAIT_"), value.into_string()) {
                (Some(short), Ok(value)) if NAMES.contains(&short) => drop(known.insert(short.to_owned(), value)),
                (Some(short), Err(_)) if NAMES.contains(&short) => not_unicode.push(name.into_owned()),
                (Some(short), _) if !is_injected_for_a_service(short) => warnings.push(unknown_name(short)),
                (None, _) if name == "TREAT_ERRORS_AS_READY" => warnings
                    .push(format!("{name} has no effect: use job-we, pod-we or --for=finished to accept an error")),
                _ => {}
            }
        }
        Variables { warnings, not_unicode, ..envy::from_iter(known).unwrap_or_default() }
    }

    pub fn log_format(&self) -> Result<LogFormat> {
        let formats = [("text", LogFormat::Text), ("json", LogFormat::Json)];
        read("WAIT_LOG_FORMAT", &self.log_format, "text", |text| scalar::choice(text, &formats))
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
        read("WAIT_LOG_LEVEL", &self.log_level, "info", |text| scalar::choice(text, &levels))
    }

    /// `timeout_flag` is the command line's `--timeout`, which wins over the variable.
    pub fn settings(&self, timeout_flag: &Option<String>) -> Result<Settings> {
        if let Some(name) = self.not_unicode.first() {
            anyhow::bail!("{name} is not UTF-8");
        }
        self.log_format()?;
        self.log_level()?;
        let levels = [("off", Explain::Off), ("pods", Explain::Pods), ("logs", Explain::Logs)];
        let namespace = self.namespace.as_deref().map(|text| scalar::namespace(text.trim()));
        let settings = Settings {
            timeout: match timeout_flag {
                Some(text) => scalar::timeout(text.trim()).context("--timeout")?,
                None => read("WAIT_TIMEOUT", &self.timeout, "270s", scalar::timeout)?,
            },
            namespace: namespace.transpose().context("WAIT_NAMESPACE")?,
            watch_timeout: read("WAIT_WATCH_TIMEOUT", &self.watch_timeout, "30s", scalar::duration)?,
            stable_for: read("WAIT_STABLE_FOR", &self.stable_for, "0s", scalar::duration)?,
            fail_fast: read("WAIT_FAIL_FAST", &self.fail_fast, "true", scalar::boolean)?,
            explain: read("WAIT_EXPLAIN", &self.explain, "pods", |text| scalar::choice(text, &levels))?,
            wants_report: self.report.is_some(),
        };
        ensure!(settings.watch_timeout >= Duration::from_secs(1), "WAIT_WATCH_TIMEOUT: it must be at least 1s");
        ensure!(
            settings.stable_for.is_zero() || settings.timeout.is_none_or(|timeout| settings.stable_for < timeout),
            "WAIT_STABLE_FOR must be shorter than WAIT_TIMEOUT, or the gate could never pass"
        );
        Ok(settings)
    }

    /// `flag` is the command line's `--rules`, which wins over `WAIT_RULES_FILE`.
    pub fn rule_sources(&self, flag: Option<String>) -> Result<RuleSources> {
        if let Some(name) = self.not_unicode.iter().find(|name| name.starts_with("WAIT_RULES")) {
            anyhow::bail!("{name} is not UTF-8");
        }
        let variable = || Some(("WAIT_RULES_FILE", self.rules_file.as_deref()?.trim().to_owned()));
        Ok(RuleSources { inline: self.rules.clone(), file: flag.map(|path| ("--rules", path)).or_else(variable) })
    }

    pub fn sources(&self) -> Sources {
        let file = self.for_file.as_deref().map(|path| path.trim().to_owned());
        Sources { inline: self.r#for.clone(), file, command_line: Vec::new() }
    }
}

fn read<T>(name: &'static str, given: &Option<String>, default: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    parse(given.as_deref().map_or(default, str::trim)).context(name)
}

/// Kubernetes gives every container such variables for a Service called `wait` or `wait-…`.
fn is_injected_for_a_service(short: &str) -> bool {
    let words: Vec<&str> = short.split('_').collect();
    words.contains(&"PORT") || words.ends_with(&["SERVICE", "HOST"])
}

fn unknown_name(short: &str) -> String {
    let similarity = |name: &&str| (strsim::jaro_winkler(&short.to_uppercase(), name) * 1000.0) as u32;
    let nearest = NAMES.into_iter().max_by_key(similarity).unwrap_or_default();
    format!("WAIT_{short} is not a setting and is ignored: did you mean WAIT_{nearest}?")
}
