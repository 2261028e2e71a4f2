//! Reads the settings, the targets and the rules, which the commands start from.

use super::exec::Exec;
use crate::config::settings::{Settings, Variables};
use crate::config::{command_line::CommandLine, entrypoint::Entrypoint};
use crate::config::{files, rules::RuleSources, sources, warnings};
use crate::model::{rule::Rules, target::Target};
use anyhow::{Result, bail};
use std::time::Duration;
use tokio::time::Instant;

/// With a timeout of 0, this is all the time that the files have.
const READ_PAST_DEADLINE: Duration = Duration::from_millis(1700);

pub struct Configuration {
    pub settings: Settings,
    pub targets: Vec<Target>,
    pub context: Option<String>,
    pub exec: Option<Exec>,
}

pub async fn read(variables: Variables, line: CommandLine, started: Instant) -> Result<Configuration> {
    variables.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let mut settings = variables.settings()?;
    settings.namespace = line.namespace.or(settings.namespace);
    warnings::about_settings(&settings).iter().for_each(|warning| tracing::warn!("{warning}"));
    let written = sources::Sources { command_line: line.targets, ..variables.sources()? };
    let entrypoint = Entrypoint::read().filter(|_| written.are_none());
    let exec = Exec::of(line.exec, entrypoint.as_ref());
    let items = match entrypoint {
        Some(_) => Vec::new(),
        None => read_in_time(settings.timeout, started, move || written.load()).await?,
    };
    let rules = read_rules(variables.rule_sources()?, settings.timeout, started).await?;
    let (for_manifests, namespace) = (rules.clone(), settings.namespace.clone());
    let read_manifests = move || sources::targets(items, &for_manifests, namespace.as_deref());
    let mut targets = match entrypoint {
        Some(entrypoint) => entrypoint.targets()?,
        None => read_in_time(settings.timeout, started, read_manifests).await?,
    };
    for target in targets.iter_mut().filter(|target| target.query().is_some()) {
        target.criteria.rules = rules.clone();
    }
    for warning in targets.iter().flat_map(|target| warnings::about(target, settings.timeout)) {
        tracing::warn!("{warning}");
    }
    Ok(Configuration { settings, targets, context: line.context, exec })
}

pub async fn read_rules(sources: RuleSources, timeout: Option<Duration>, started: Instant) -> Result<Rules> {
    let rules = read_in_time(timeout, started, move || sources.load()).await?;
    rules.iter().flat_map(warnings::about_rule).for_each(|warning| tracing::warn!("{warning}"));
    Ok(rules)
}

/// Calls `read` on another thread. A file can be a pipe that nobody writes to, which must not outlast a signal or the
/// deadline.
pub async fn read_in_time<T: Send + 'static>(
    timeout: Option<Duration>,
    started: Instant,
    read: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    const SLOW: Duration = Duration::from_secs(3);
    let file = || files::being_read().unwrap_or("the configuration or the certificates".into());
    let left =
        timeout.map_or(Duration::MAX, |timeout| (timeout + READ_PAST_DEADLINE).saturating_sub(started.elapsed()));
    let mut reading = std::pin::pin!(tokio::time::timeout(left, tokio::task::spawn_blocking(read)));
    let read = match tokio::time::timeout(SLOW, &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            tracing::warn!("still reading {}", file());
            reading.await
        }
    };
    let Ok(read) = read else { bail!("{} could not be read before the deadline", file()) };
    read?
}
