//! `--exec`: once the gate has passed, the process becomes another command.

use crate::{config::Exec, report};
use rlimit::Resource;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// What a wait changes, and the command must get back. Signals that were ignored are never touched.
pub struct Inherited {
    descriptors: Option<(u64, u64)>,
}

impl Inherited {
    pub fn read() -> Self {
        Inherited { descriptors: Resource::NOFILE.get().ok() }
    }
}

/// Returns only if the command could not take our place.
pub fn run(Exec { words, is_of_entrypoint }: Exec, inherited: Inherited) -> ExitCode {
    let Some((program, arguments)) = words.split_first() else { return ExitCode::FAILURE };
    if let Some((soft, hard)) = inherited.descriptors {
        // A soft limit can always be lowered.
        let _ = Resource::NOFILE.set(soft, hard);
    }
    let error = Command::new(program).args(arguments).exec();
    let program = program.to_string_lossy();
    // That tool once demanded a command, so init containers give it `echo done`. Our image has no other program.
    if is_of_entrypoint && error.kind() == ErrorKind::NotFound && matches!(&*program, "echo" | "true") {
        tracing::info!("COMMAND is only {program}, which is not installed, so there is nothing to run");
        report::flush();
        return ExitCode::SUCCESS;
    }
    let hint = if program.contains(' ') { "; give the command and each argument as a word of its own" } else { "" };
    // An argument may be a secret, and so may the rest of a line that was given as one word.
    tracing::error!("cannot run {}: {error}{hint}", program.split(' ').next().unwrap_or_default());
    report::flush();
    ExitCode::FAILURE
}
