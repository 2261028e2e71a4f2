//! Has clap read arguments as kubectl does, and says its errors in one line.

use super::{limits::refuse_too_many, scalar};
use crate::text::{nearest, quote};
use anyhow::{Result, anyhow};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use std::{error::Error, ffi::OsString};

/// Far more than the most targets can have. clap keeps several copies of each.
const MAX_ARGUMENTS: usize = 20_000;

/// What a shell offers for a flag's value.
pub fn offer(words: &'static [&'static str]) -> ArgValueCandidates {
    ArgValueCandidates::new(move || words.iter().map(CompletionCandidate::new).collect::<Vec<CompletionCandidate>>())
}

/// A switch may be spelt `--all=true`, and a value may begin with a dash. Help is clearer without either.
pub fn as_in_kubectl(command: Command) -> Command {
    command.no_binary_name(true).mut_args(|arg| match arg.get_action() {
        _ if arg.is_positional() || arg.is_require_equals_set() => arg,
        ArgAction::SetTrue => {
            let switch = arg.action(ArgAction::Set).num_args(0..=1).require_equals(true);
            switch.default_value("false").default_missing_value("true").value_parser(scalar::parse::<bool>)
        }
        _ => arg.allow_hyphen_values(true),
    })
}

/// `advice` is for a flag that is ours, but not of this command.
pub fn parse(command: &mut Command, arguments: &[OsString], advice: fn(&str) -> Option<String>) -> Result<ArgMatches> {
    if arguments.len() > MAX_ARGUMENTS {
        refuse_too_many(arguments.len())?;
    }
    // An error is a line of the log and a field of the report. clap's own is a page, and quotes values.
    command.try_get_matches_from_mut(arguments).map_err(|error| {
        let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let flag = argument.split([' ', '=', '[']).next().unwrap_or_default();
        match (error.kind(), error.source()) {
            (ErrorKind::UnknownArgument, _) if !flag.starts_with('-') => {
                anyhow!("this command takes no further word: see --help")
            }
            (ErrorKind::UnknownArgument, _) => match (advice(flag), meant_by(flag, command)) {
                (Some(advice), _) => anyhow!("{flag} {advice}"),
                (None, Some(meant)) => anyhow!("unknown flag {}: did you mean --{meant}?", quote(flag)),
                (None, None) => anyhow!("unknown flag {}: see --help", quote(flag)),
            },
            (ErrorKind::InvalidValue, _) if flag.is_empty() => anyhow!("an argument is empty"),
            (ErrorKind::InvalidValue, _) => anyhow!("{flag} needs a value"),
            (ErrorKind::ArgumentConflict, _) => anyhow!("{flag} is given twice"),
            (_, Some(cause)) => {
                let causes = std::iter::successors(Some(cause), |cause| (*cause).source());
                anyhow!(
                    "{}{flag}: {}",
                    letter_of(flag, command),
                    Vec::from_iter(causes.map(|it| it.to_string())).join(": ")
                )
            }
            (kind, None) => anyhow!("{kind}"),
        }
    })
}

/// The flags of `command` and of its subcommands.
pub fn flags(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(Command::get_arguments))
}

/// `flag` is such as `--namespace` or `-n`.
pub fn is_spelt(arg: &Arg, flag: &str) -> bool {
    match flag.strip_prefix("--") {
        Some(long) => arg.get_long_and_visible_aliases().is_some_and(|longs| longs.contains(&long)),
        None => arg.get_short().is_some_and(|letter| flag.chars().eq(['-', letter])),
    }
}

/// clap does not tell which spelling was used, so an error gives both.
fn letter_of(flag: &str, command: &Command) -> String {
    let letter = flags(command).find(|arg| is_spelt(arg, flag)).and_then(Arg::get_short);
    letter.map(|letter| format!("-{letter}/")).unwrap_or_default()
}

/// The flag that `unknown` misspells, or is the start or the end of. A single letter is too little to go by.
fn meant_by<'a>(unknown: &str, command: &'a Command) -> Option<&'a str> {
    let word = unknown.strip_prefix("--").filter(|word| word.len() > 2)?.to_lowercase();
    let longs = || flags(command).filter_map(Arg::get_long);
    let is_part = |long: &&str| long.starts_with(&word) || long.ends_with(&format!("-{word}"));
    nearest(&word, longs()).or_else(|| longs().find(is_part))
}
