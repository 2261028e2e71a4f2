//! The commands, and the only wiring of one stage to another.

mod configuration;
mod judge;
mod rbac;
mod searches;
mod signals;
mod start;
mod wait;

use crate::config::command_line::{self, Command};
use crate::config::{environment::Environment, settings::Variables};
use crate::gate::waiter::Outcome;
use crate::report::{self, Outputs, print};
use anyhow::Result;
use signals::Signals;
use std::ffi::OsString;
use tokio::{task::LocalSet, time::Instant};

/// What is left to do once everything has been read.
enum Next {
    Exit { succeeded: bool },
    Wait(Box<wait::Wait>),
}

/// Returns whether to exit 0.
pub fn main() -> bool {
    let started = Instant::now();
    let (variables, environment) = (Variables::read(), Environment::read());
    let level = variables.log_level().unwrap_or(tracing::Level::INFO);
    report::log::start(variables.log_format().unwrap_or_default(), level, &environment);
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let is_wait = command_line::means_to_wait(&arguments);
    let outputs = Outputs { started, report_path: variables.report.clone(), is_wait };
    let on_panic = outputs.clone();
    std::panic::set_hook(Box::new(move |panic| {
        on_panic.abort(Outcome::Error, &format!("a bug in readygate: {panic}"));
        std::process::exit(1);
    }));
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return outputs.abort(Outcome::Error, &format!("cannot start: {error}")),
    };
    // Dropping the tasks ends a credential plugin that is still running.
    let succeeded = LocalSet::new().block_on(&runtime, run(variables, &environment, &arguments, &outputs));
    // Dropping the runtime would wait for a name lookup or a read that may never return.
    std::mem::forget(runtime);
    succeeded
}

async fn run(variables: Variables, environment: &Environment, arguments: &[OsString], outputs: &Outputs) -> bool {
    let mut signals = Signals::listen();
    let next = tokio::select! {
        next = dispatch(variables, environment, arguments, outputs.started) => next,
        signal = signals.next() => return outputs.abort(Outcome::Interrupted, &format!("interrupted by {signal}")),
    };
    match next {
        Ok(Next::Exit { succeeded }) => succeeded,
        Ok(Next::Wait(wait)) => wait.until_decided(&mut signals, outputs).await,
        Err(error) => outputs.abort(Outcome::Error, &format!("{error:#}")),
    }
}

async fn dispatch(
    variables: Variables,
    environment: &Environment,
    arguments: &[OsString],
    started: Instant,
) -> Result<Next> {
    let mut line = command_line::parse(arguments)?;
    let command = std::mem::replace(&mut line.command, Command::Wait);
    let configuration = configuration::read(variables, line, started);
    let text = match command {
        Command::Help => include_str!("help.txt").to_owned(),
        Command::Version => format!("readygate {}\n", env!("CARGO_PKG_VERSION")),
        Command::Validate => configuration.await?.targets.iter().map(|target| format!("{target}\n")).collect(),
        Command::Rbac(arguments) => rbac::run(configuration.await?, arguments, environment)?,
        Command::Judge { criteria, as_json } => {
            let succeeded = tokio::task::spawn_blocking(move || judge::run(&criteria, as_json)).await??;
            return Ok(Next::Exit { succeeded });
        }
        Command::Wait => return Ok(Next::Wait(Box::new(start::start(configuration.await?, environment, started)?))),
    };
    print(&text)?;
    Ok(Next::Exit { succeeded: true })
}
