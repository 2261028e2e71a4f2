//! `--exec`: once the gate has passed, the process becomes another command.

use crate::config::entrypoint::Entrypoint;
use crate::report;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::Command;

pub struct Exec {
    program: OsString,
    arguments: Vec<OsString>,
    is_of_entrypoint: bool,
}

impl Exec {
    /// `--exec` wins over kubernetes-entrypoint's `COMMAND`.
    pub fn of(given: Vec<OsString>, entrypoint: Option<&Entrypoint>) -> Option<Self> {
        let is_of_entrypoint = given.is_empty();
        let mut words = if is_of_entrypoint { entrypoint?.command() } else { given }.into_iter();
        Some(Exec { program: words.next()?, arguments: words.collect(), is_of_entrypoint })
    }

    /// Returns only if the command could not take our place: whether to exit 0 all the same.
    pub fn run(self) -> bool {
        let error = Command::new(&self.program).args(&self.arguments).exec();
        let program = self.program.to_string_lossy();
        // That tool once demanded a command, so init containers give it `echo done`. Our image has no other program.
        if self.is_of_entrypoint && error.kind() == ErrorKind::NotFound && matches!(&*program, "echo" | "true") {
            tracing::info!("COMMAND is only {program}, which is not installed, so there is nothing to run");
            report::flush();
            return true;
        }
        let hint = if program.contains(' ') { "; give the command and each argument as a word of its own" } else { "" };
        // An argument may be a secret, and so may the rest of a line that was given as one word.
        tracing::error!("cannot run {}: {error}{hint}", program.split(' ').next().unwrap_or_default());
        report::flush();
        false
    }
}
