//! Shell completion. The script only has the shell ask us, so that a flag is offered after a target too.

use crate::config::command_line::CommandLine;
use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::env::{Bash, CompleteEnv, Fish, Shells, Zsh};

const SHELLS: Shells = Shells(&[&Bash, &Zsh, &Fish]);
/// The script sets it. No container may have it by chance, since we then exit 0.
const VARIABLE: &str = "_READYGATE_COMPLETE";

pub fn script(shell: Option<&str>) -> Result<String> {
    let shells = SHELLS;
    let shell = shell.and_then(|name| shells.completer(name)).context("completion needs a shell: bash, zsh or fish")?;
    let mut script = Vec::new();
    shell.write_registration(VARIABLE, "readygate", "readygate", "readygate", &mut script)?;
    Ok(String::from_utf8(script)?)
}

/// Returns whether it was the script that started us. No other thread may be running yet.
pub fn answer_the_shell() -> bool {
    if std::env::var_os(VARIABLE).is_none() {
        return false;
    }
    let completer = CompleteEnv::with_factory(CommandLine::command).var(VARIABLE).shells(SHELLS);
    completer.try_complete(std::env::args_os(), std::env::current_dir().ok().as_deref()).unwrap_or(false)
}
