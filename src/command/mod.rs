//! The commands, and the only wiring of one stage to another.

mod access;
mod configuration;
mod exec;
mod help;
mod judge;
mod rbac;
mod searches;
mod signals;
mod start;
mod wait;
mod watchdog;

use crate::config::command_line::{self, Command, CommandLine};
use crate::config::{environment::Environment, settings::Variables};
use crate::gate::waiter::Outcome;
use crate::lint;
use crate::report::{self, Outputs, print};
use anyhow::Result;
use exec::Exec;
use signals::Signals;
use std::{ffi::OsString, time::Duration};
use tokio::task::{LocalSet, spawn_blocking};
use tokio::time::Instant;
use watchdog::Watchdog;

/// What is left to do once everything has been read.
enum Next {
    Exit {
        succeeded: bool,
    },
    /// There is no wait if there are no targets.
    Wait(Option<Box<wait::Wait>>, Option<Exec>),
}

/// Returns whether to exit 0.
pub fn main() -> bool {
    let started = Instant::now();
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let line = command_line::parse(&arguments);
    let (is_wait, flags) = match &line {
        Ok(line) => (matches!(line.command, Command::Wait), line.settings.clone()),
        Err(_) => command_line::salvage(&arguments),
    };
    // It runs as a hook before a rollback, which a failure would stop.
    let never_fails = line.as_ref().is_ok_and(|line| matches!(line.command, Command::Diagnose));
    let (variables, environment) = (Variables::read().overridden_by(&flags), Environment::read());
    let level = variables.log_level().unwrap_or(tracing::Level::INFO);
    report::log::start(variables.log_format().unwrap_or_default(), level, &environment);
    let outputs = Outputs::new(started, variables.report(), is_wait);
    let on_panic = outputs.clone();
    std::panic::set_hook(Box::new(move |panic| {
        on_panic.exit_now(Outcome::Error, &format!("a bug in readygate: {panic}"))
    }));
    let mut builder = tokio::runtime::Builder::new_current_thread();
    // A thread that has read a file is not kept for long: each one left makes the exit slower.
    let ran = builder.enable_all().thread_keep_alive(Duration::from_millis(100)).build().and_then(|runtime| {
        // Dropping the tasks ends a credential plugin that is still running.
        let ran = LocalSet::new().block_on(&runtime, run(line, variables, environment, &outputs));
        // Dropping the runtime would wait for a name lookup or a read that may never return.
        std::mem::forget(runtime);
        ran
    });
    let cannot_start = |error| (outputs.abort(Outcome::Error, &format!("cannot start: {error}")), None);
    let (succeeded, exec) = ran.unwrap_or_else(cannot_start);
    report::flush();
    exec.filter(|_| succeeded).map_or(succeeded || never_fails, Exec::run)
}

/// Returns whether it succeeded, and what is to run if so.
async fn run(
    line: Result<CommandLine>,
    variables: Variables,
    environment: Environment,
    outputs: &Outputs,
) -> std::io::Result<(bool, Option<Exec>)> {
    let mut signals = Signals::listen();
    let watchdog = Watchdog::start(outputs.clone())?;
    let next = tokio::select! {
        next = dispatch(line, variables, environment, outputs, &watchdog) => next,
        signal = signals.next() => {
            return Ok((outputs.abort(Outcome::Interrupted, &format!("interrupted by {signal}")), None));
        }
    };
    let (wait, exec) = match next {
        Ok(Next::Wait(wait, exec)) => (wait, exec),
        Ok(Next::Exit { succeeded }) => return Ok((succeeded, None)),
        Err(error) => return Ok((outputs.abort(Outcome::Error, &format!("{error:#}")), None)),
    };
    if exec.is_some() {
        outputs.expect_exec();
    }
    let succeeded = match wait {
        Some(wait) => wait.until_decided(&mut signals, outputs).await,
        None => outputs.abort(Outcome::Ready, "passed: the DEPENDENCY_ variables list nothing to wait for"),
    };
    if succeeded && exec.is_some() {
        report::flush();
        // The command would never hear of a signal that we have caught since the pass.
        if let Ok(signal) = tokio::time::timeout(Duration::from_millis(1), signals.next()).await {
            tracing::error!("interrupted by {signal}, so the command is not run");
            return Ok((false, None));
        }
    }
    Ok((succeeded, exec))
}

async fn dispatch(
    line: Result<CommandLine>,
    variables: Variables,
    environment: Environment,
    outputs: &Outputs,
    watchdog: &Watchdog,
) -> Result<Next> {
    let started = outputs.started;
    let mut line = line?;
    let environment = environment.overridden_by(&line);
    let command = std::mem::replace(&mut line.command, Command::Wait);
    if matches!(command, Command::Wait) {
        // A setting that is wrong is reported below, after the warnings that may explain it.
        watchdog.expect_end(started, variables.settings().ok().and_then(|settings| settings.timeout));
        outputs.clear_report();
    }
    let (rules, namespace) = (variables.rule_sources(), line.namespace.clone());
    let configuration = configuration::read(variables, line, started);
    let text = match command {
        Command::Help(command) => help::text(command),
        Command::Completion(shell) => help::completion(shell),
        Command::Version => format!("readygate {}\n", env!("CARGO_PKG_VERSION")),
        Command::Validate => configuration.await?.targets.iter().map(|target| format!("{target}\n")).collect(),
        Command::Rbac(arguments) => {
            let configuration = configuration.await?;
            let timeout = configuration.settings.timeout;
            configuration::read_in_time(timeout, started, move || rbac::run(configuration, arguments, &environment))
                .await?
        }
        Command::Judge { mut criteria, as_json } => {
            criteria.rules = configuration::read_rules(rules?, None, started).await?;
            let succeeded = spawn_blocking(move || judge::run(&criteria, as_json)).await??;
            return Ok(Next::Exit { succeeded });
        }
        Command::Lint { paths, recursive } => {
            let mistakes = spawn_blocking(move || lint::mistakes(&paths, recursive, namespace.as_deref())).await??;
            let succeeded = mistakes.is_empty();
            spawn_blocking(move || print(&mistakes.iter().map(|line| format!("{line}\n")).collect::<String>()))
                .await??;
            return Ok(Next::Exit { succeeded });
        }
        Command::Wait | Command::Diagnose => {
            let mut configuration = configuration.await?;
            let exec = configuration.exec.take().filter(|_| matches!(command, Command::Wait));
            if configuration.targets.is_empty() {
                return Ok(Next::Wait(None, exec));
            }
            let access = access::read(&configuration, &environment, started).await?;
            return Ok(Next::Wait(Some(Box::new(start::start(configuration, access, started)?)), exec));
        }
    };
    spawn_blocking(move || print(&text)).await??;
    Ok(Next::Exit { succeeded: true })
}
