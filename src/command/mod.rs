//! The commands, and the only wiring of one stage to another.

mod access;
mod configuration;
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
use crate::report::{self, Outputs, print};
use anyhow::Result;
use signals::Signals;
use std::{ffi::OsString, time::Duration};
use tokio::task::{LocalSet, spawn_blocking};
use tokio::time::Instant;
use watchdog::Watchdog;

/// What is left to do once everything has been read.
enum Next {
    Exit { succeeded: bool },
    Wait(Box<wait::Wait>),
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
    let succeeded = ran.unwrap_or_else(|error| outputs.abort(Outcome::Error, &format!("cannot start: {error}")));
    report::flush();
    succeeded
}

async fn run(
    line: Result<CommandLine>,
    variables: Variables,
    environment: Environment,
    outputs: &Outputs,
) -> std::io::Result<bool> {
    let mut signals = Signals::listen();
    let watchdog = Watchdog::start(outputs.clone())?;
    let next = tokio::select! {
        next = dispatch(line, variables, environment, outputs, &watchdog) => next,
        signal = signals.next() => return Ok(outputs.abort(Outcome::Interrupted, &format!("interrupted by {signal}"))),
    };
    Ok(match next {
        Ok(Next::Exit { succeeded }) => succeeded,
        Ok(Next::Wait(wait)) => wait.until_decided(&mut signals, outputs).await,
        Err(error) => outputs.abort(Outcome::Error, &format!("{error:#}")),
    })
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
    let rules = variables.rule_sources();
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
        Command::Wait => {
            let configuration = configuration.await?;
            let access = access::read(&configuration, &environment, started).await?;
            return Ok(Next::Wait(Box::new(start::start(configuration, access, started)?)));
        }
    };
    spawn_blocking(move || print(&text)).await??;
    Ok(Next::Exit { succeeded: true })
}
