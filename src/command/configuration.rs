//! Reads the settings and the targets, which every command but `judge` starts from.

use crate::config::command_line::CommandLine;
use crate::config::settings::{Settings, Variables};
use crate::config::{sources::Sources, warnings};
use crate::gate::waiter::LAST_LISTS;
use crate::model::target::Target;
use anyhow::{Context, Result};
use std::time::Duration;
use tokio::time::Instant;

pub struct Configuration {
    pub settings: Settings,
    pub targets: Vec<Target>,
    pub context: Option<String>,
}

pub async fn read(variables: Variables, line: CommandLine, started: Instant) -> Result<Configuration> {
    variables.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let mut settings = variables.settings(&line.timeout)?;
    settings.namespace = line.namespace.or(settings.namespace);
    let sources = Sources { command_line: line.targets, ..variables.sources() };
    // A file can be a pipe that nobody writes to, which must not outlast a signal or the deadline.
    let targets = match (sources.file.is_some(), settings.timeout) {
        (false, _) => sources.load()?,
        (true, timeout) => {
            let bound =
                timeout.map_or(Duration::MAX, |timeout| (timeout + LAST_LISTS).saturating_sub(started.elapsed()));
            let loading = tokio::time::timeout(bound, tokio::task::spawn_blocking(move || sources.load()));
            loading.await.ok().context("WAIT_FOR_FILE could not be read before the deadline")???
        }
    };
    for warning in targets.iter().flat_map(|target| warnings::about(target, settings.timeout)) {
        tracing::warn!("{warning}");
    }
    Ok(Configuration { settings, targets, context: line.context })
}
