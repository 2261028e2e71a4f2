//! The commands, and the only wiring of one stage to another.

mod access;
mod completion;
mod exec;
mod in_time;
mod install;
mod job_logs;
mod judge;
mod rbac;
mod reminders;
mod searches;
mod signals;
mod start;
mod wait;
mod watchdog;

use crate::config::command_line::{self, Command, Gate};
use crate::config::{self, Configuration, Exec, Files, environment::Environment};
use crate::config::{settings::Settings, variables::Variables, warnings};
use crate::report::{self, Outputs};
use crate::{gate::waiter::Outcome, lint, text::printable};
use anyhow::Result;
use in_time::read_in_time;
use signals::Signals;
use std::{ffi::OsString, process::ExitCode, time::Duration};
use tokio::task::{LocalSet, spawn_blocking};
use tokio::time::Instant;
use watchdog::Watchdog;

enum Ending {
    Success,
    Failure,
    /// The gate has passed, and the process is to become this command.
    Exec(Exec),
}

/// What is left to do once everything has been read.
enum Next {
    End(Ending),
    Wait(Box<wait::Wait>, Option<Exec>),
}

/// What every command starts from.
struct Invocation {
    variables: Variables,
    settings: Settings,
    environment: Environment,
    outputs: Outputs,
}

pub fn main() -> ExitCode {
    let (started, inherited) = (Instant::now(), exec::Inherited::read());
    if completion::answer_the_shell() {
        return ExitCode::SUCCESS;
    }
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let (command, variables) = (command_line::read(&arguments), Variables::of_this_process());
    let (settings, mistake) = Settings::read(&variables, command.setting_flags());
    let connection = command.gate().map(|gate| gate.connection.clone()).unwrap_or_default();
    let environment = Environment::of(&variables, connection, &settings);
    report::log::start(settings.log_format, settings.log_level, &environment);
    let outputs = Outputs::new(started, &settings, &environment, command.is_wait());
    let is_diagnosis = matches!(command, Command::Diagnose(_));

    let ending = Invocation { variables, settings, environment, outputs }.block_on(command, mistake);
    report::flush();
    match ending {
        Ending::Success => ExitCode::SUCCESS,
        Ending::Exec(command) => exec::run(command, inherited),
        // It runs as a hook before a rollback, which a failure would stop.
        Ending::Failure if is_diagnosis => ExitCode::SUCCESS,
        Ending::Failure => ExitCode::FAILURE,
    }
}

impl Invocation {
    fn block_on(&self, command: Command, mistake: Result<()>) -> Ending {
        let outputs = self.outputs.clone();
        std::panic::set_hook(Box::new(move |panic| {
            outputs.exit_now(Outcome::Error, &format!("a bug in readygate: {panic}"))
        }));
        let mut builder = tokio::runtime::Builder::new_current_thread();
        // A thread that has read a file is not kept for long: each one left makes the exit slower.
        let runtime = builder.enable_all().thread_keep_alive(Duration::from_millis(100)).build();
        let (runtime, watchdog) = match (runtime, Watchdog::start(self.outputs.clone())) {
            (Ok(runtime), Ok(watchdog)) => (runtime, watchdog),
            (Err(error), _) | (_, Err(error)) => return self.abort(Outcome::Error, &format!("cannot start: {error}")),
        };
        if matches!(command, Command::Wait(_)) {
            if let Some(deadline) = self.settings.deadline() {
                watchdog.expect_end(self.outputs.started + deadline);
            }
            self.outputs.clear();
        }
        // Dropping the tasks ends a credential plugin that is still running.
        let ending = LocalSet::new().block_on(&runtime, self.run(command, mistake));
        // Dropping the runtime would wait for a name lookup or a read that may never return.
        std::mem::forget(runtime);
        ending
    }

    async fn run(&self, command: Command, mistake: Result<()>) -> Ending {
        let mut signals = Signals::listen();
        let next = tokio::select! {
            next = self.dispatch(command, mistake) => next,
            signal = signals.next() => return self.abort(Outcome::Interrupted, &format!("interrupted by {signal}")),
        };
        let ending = match next {
            Err(error) => self.abort(Outcome::Error, &format!("{error:#}")),
            Ok(Next::End(ending)) => ending,
            Ok(Next::Wait(wait, exec)) => match wait.until_decided(&mut signals, &self.outputs).await {
                Outcome::Ready => exec.map_or(Ending::Success, Ending::Exec),
                _ => Ending::Failure,
            },
        };
        if let Ending::Exec(_) = ending {
            report::flush();
            // The command would never hear of a signal that we have caught since the pass.
            if let Ok(signal) = tokio::time::timeout(Duration::from_millis(1), signals.next()).await {
                tracing::error!("interrupted by {signal}, so the command is not run");
                return Ending::Failure;
            }
        }
        ending
    }

    /// `mistake` is in the settings, and matters only to the commands that use them.
    async fn dispatch(&self, command: Command, mistake: Result<()>) -> Result<Next> {
        let (text, succeeded) = match command {
            Command::Refused { error, .. } => return Err(error),
            Command::Print(text) => (text, true),
            Command::Completion { shell } => (completion::script(shell.as_deref())?, true),
            Command::Wait(gate) => return self.start_wait(self.load(gate, mistake).await?).await,
            Command::Diagnose(gate) => {
                return self.start_wait(Configuration { exec: None, ..self.load(gate, mistake).await? }).await;
            }
            Command::Validate(gate) => (lines(self.load(gate, mistake).await?.targets), true),
            Command::Rbac { service_account, role_name, gate } => {
                let account = rbac::Account::parse(service_account.as_deref(), role_name, gate.form.named_namespace())?;
                let targets = self.load(gate, mistake).await?.targets;
                let (settings, environment) = (self.settings.clone(), self.environment.clone());
                (self.read(move || rbac::run(targets, account, &settings, &environment)).await?, true)
            }
            Command::Install { path } => (install::run(path)?, true),
            Command::Judge(judge) => {
                let settings = mistake.map(|()| self.settings.clone())?;
                spawn_blocking(move || judge::run(&judge, &settings)).await??
            }
            Command::Lint(lint) => {
                let mistakes = spawn_blocking(move || lint::mistakes(&lint)).await??;
                (lines(&mistakes), mistakes.is_empty())
            }
        };
        spawn_blocking(move || report::print(&text)).await??;
        Ok(Next::End(if succeeded { Ending::Success } else { Ending::Failure }))
    }

    async fn load(&self, gate: Gate, mistake: Result<()>) -> Result<Configuration> {
        // A misspelt variable may explain the mistake, so it comes first.
        warnings::about_settings(&self.settings, &self.variables).iter().for_each(|warning| warn(warning));
        mistake?;
        let (settings, variables) = (self.settings.clone(), self.variables.clone());
        self.read(move || config::load(&gate, &settings, &variables, Files::OnThisMachine, &warn)).await
    }

    async fn start_wait(&self, Configuration { targets, exec }: Configuration) -> Result<Next> {
        if exec.is_some() {
            self.outputs.expect_exec();
        }
        if targets.is_empty() {
            self.outputs.abort(Outcome::Ready, "passed: the DEPENDENCY_ variables list nothing to wait for");
            return Ok(Next::End(exec.map_or(Ending::Success, Ending::Exec)));
        }
        let needs = access::Needs::of(&targets, &self.variables)?;
        let environment = self.environment.clone();
        let access = self.read(move || access::read(needs, &environment)).await?;
        Ok(Next::Wait(Box::new(start::start(targets, self.settings.clone(), access, self.outputs.started)?), exec))
    }

    async fn read<T: Send + 'static>(&self, read: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        read_in_time(self.settings.timeout, self.outputs.started, read).await
    }

    fn abort(&self, outcome: Outcome, message: &str) -> Ending {
        self.outputs.abort(outcome, message);
        Ending::Failure
    }
}

fn warn(warning: &str) {
    tracing::warn!("{warning}");
}

fn lines(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| printable(&item.to_string()) + "\n").collect()
}
