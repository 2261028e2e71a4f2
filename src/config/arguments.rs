//! Splits the command line, or a short form, into words and flags.
//!
//! clap is given no subcommands, because a command is only the first word: flags may come before it, and a later word
//! is an object's name even if it is `validate`.

use super::flags::{self, Flag};
use super::{limits::refuse_too_many, scalar};
use crate::model::text::{nearest, quote};
use anyhow::{Context, Result, anyhow};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command, builder::ValueParser};
use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

const WORDS: &str = "words";
/// Far more than the most targets can have. clap keeps several copies of each.
const MAX_ARGUMENTS: usize = 20_000;

thread_local! {
    /// Built once, for all the lines of a file.
    static PARSER: RefCell<Command> = RefCell::new(parser());
}

pub struct Arguments {
    pub words: Vec<String>,
    /// Each use of a flag, with its value. A bare switch has the value `true`.
    pub flags: Vec<(&'static Flag, String)>,
}

pub fn split(arguments: &[OsString]) -> Result<Arguments> {
    if arguments.len() > MAX_ARGUMENTS {
        refuse_too_many(arguments.len())?;
    }
    let matches = PARSER.with_borrow_mut(|parser| parser.try_get_matches_from_mut(arguments)).map_err(in_one_line)?;
    let texts = |id: &str| -> Option<Vec<String>> {
        matches.get_raw(id).into_iter().flatten().map(|text: &OsStr| text.to_str().map(str::to_owned)).collect()
    };
    let mut split = Arguments { words: texts(WORDS).context("an argument is not UTF-8")?, flags: Vec::new() };
    for flag in flags::all() {
        let values = texts(flag.name).with_context(|| format!("the value of {} is not UTF-8", flag.spellings()))?;
        split.flags.extend(values.into_iter().map(|value| (flag, value)));
    }
    Ok(split)
}

/// Whatever follows `--exec` is the command's, even `--help`.
pub fn split_at_exec(arguments: &[OsString]) -> (&[OsString], Option<Vec<OsString>>) {
    let is_exec = |argument: &OsString| argument == "--exec" || argument.as_bytes().starts_with(b"--exec=");
    let Some(at) = arguments.iter().position(is_exec) else { return (arguments, None) };
    let joined = arguments[at].as_bytes().strip_prefix(b"--exec=").map(|program| OsStr::from_bytes(program).into());
    // Other wrappers are given `--` before their command, so people write it here too.
    let rest = arguments[at + 1..].iter().skip_while(|argument| joined.is_none() && *argument == "--");
    (&arguments[..at], Some(joined.iter().chain(rest).cloned().collect()))
}

/// Reads `--fail-fast false` as `--fail-fast=false`, which would otherwise wait for an object named `false`.
pub fn with_switches_joined(arguments: &[OsString]) -> Vec<OsString> {
    let is_switch =
        |word: &OsString| flags::all().any(|it| it.is_switch() && it.variable().is_some() && word == it.name);
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        match joined.last_mut() {
            Some(last) if is_switch(last) && scalar::boolean(&argument.to_string_lossy()).is_ok() => {
                last.push("=");
                last.push(argument);
            }
            _ => joined.push(argument.clone()),
        }
    }
    joined
}

fn parser() -> Command {
    let any_number = |arg: Arg| arg.action(ArgAction::Append).value_parser(ValueParser::os_string());
    let flags = flags::all().map(|flag| {
        let arg = any_number(Arg::new(flag.name)).long(flag.long()).short(flag.letter);
        // As in kubectl, a switch may be spelt `--all=true`, and a value may begin with a dash.
        if flag.is_switch() {
            arg.num_args(0..=1).require_equals(true).default_missing_value("true")
        } else {
            arg.allow_hyphen_values(true)
        }
    });
    Command::new("readygate").no_binary_name(true).disable_help_flag(true).arg(any_number(Arg::new(WORDS))).args(flags)
}

/// An error is a line of the log and a field of the report, where clap's own text is a page.
fn in_one_line(error: clap::Error) -> anyhow::Error {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let flag = argument.split([' ', '=']).next().unwrap_or_default();
    match error.kind() {
        ErrorKind::UnknownArgument => match meant_by(flag) {
            Some(meant) => anyhow!("unknown flag {}: did you mean {meant}?", quote(flag)),
            None => anyhow!("unknown flag {}: see --help", quote(flag)),
        },
        ErrorKind::InvalidValue => anyhow!("{flag} needs a value"),
        kind => anyhow!("{kind}"),
    }
}

/// The flag that `unknown` misspells, or is the start or the end of. A single letter is too little to go by.
fn meant_by(unknown: &str) -> Option<&'static str> {
    let word = unknown.strip_prefix("--").filter(|word| word.len() > 2)?.to_lowercase();
    let misspelt = nearest(&word, flags::all().map(Flag::long));
    let is_part = |flag: &&Flag| flag.long().starts_with(&word) || flag.long().ends_with(&format!("-{word}"));
    flags::all().find(|flag| Some(flag.long()) == misspelt).or_else(|| flags::all().find(is_part)).map(|flag| flag.name)
}
