//! The command line: a command, one short form and a few flags.

use super::short_form::{ShortForm, value_of};
use super::{draft::Key, scalar};
use crate::model::check::Criteria;
use crate::model::password;
use crate::model::target::{Namespace, Target};
use anyhow::{Context, Result, bail, ensure};
use lexopt::Parser;
use std::ffi::OsString;

const COMMANDS: [&str; 3] = ["validate", "rbac", "judge"];

#[derive(Default)]
pub enum Command {
    #[default]
    Wait,
    Validate,
    Rbac(RbacArguments),
    Judge {
        criteria: Criteria,
        as_json: bool,
    },
    Help,
    Version,
}

pub struct RbacArguments {
    pub account: String,
    pub account_namespace: Option<String>,
    /// From any `-n`, a target's too.
    pub flag_namespace: Option<String>,
}

#[derive(Default)]
pub struct CommandLine {
    pub command: Command,
    pub targets: Vec<Target>,
    pub timeout: Option<String>,
    pub context: Option<String>,
    pub rules_file: Option<String>,
    /// From a `-n` that belongs to no target; it stands in for `WAIT_NAMESPACE`.
    pub namespace: Option<String>,
}

/// Whether the arguments ask for a wait, for when they are too wrong to parse.
pub fn means_to_wait(arguments: &[OsString]) -> bool {
    !arguments.iter().any(|argument| COMMANDS.iter().any(|command| argument == command))
}

pub fn parse(arguments: &[OsString]) -> Result<CommandLine> {
    // A shell splits a password at its spaces, so the arguments are searched for one as a single text.
    let text = arguments.iter().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join("\t");
    password::parse_discreetly(&text, |masked| {
        if masked == text { read(arguments) } else { read(&masked.split('\t').map(OsString::from).collect::<Vec<_>>()) }
    })
}

fn read(arguments: &[OsString]) -> Result<CommandLine> {
    let mut line = CommandLine::default();
    let has = |flags: [&str; 2]| arguments.iter().any(|argument| flags.iter().any(|flag| argument == flag));
    if has(["--help", "-h"]) || arguments.first().is_some_and(|first| first == "help") {
        return Ok(CommandLine { command: Command::Help, ..line });
    }
    if has(["--version", "-V"]) || arguments == ["version"] {
        return Ok(CommandLine { command: Command::Version, ..line });
    }
    let (mut form, mut account, mut output) = (ShortForm::default(), None, None);
    let extra_flags = ["--timeout", "--context", "--rules", "--service-account", "-o", "--output"];
    form.read(&mut Parser::from_args(arguments), &extra_flags, |flag, parser| {
        let slot = match flag {
            "--timeout" => &mut line.timeout,
            "--context" => &mut line.context,
            // The last one winning would silently drop the rules of the first.
            "--rules" if line.rules_file.is_some() => bail!("--rules is given twice: put the rules in one file"),
            "--rules" => &mut line.rules_file,
            "--service-account" => &mut account,
            _ => &mut output,
        };
        let value = value_of(flag, parser)?;
        ensure!(!value.trim().is_empty(), "{flag}: it is empty");
        *slot = Some(value);
        Ok(())
    })?;
    let command = form.words.first().and_then(|first| COMMANDS.into_iter().find(|command| command == first));
    form.words.drain(..usize::from(command.is_some()));
    ensure!(account.is_none() || command == Some("rbac"), "--service-account is only for `readygate rbac`");
    ensure!(
        output.is_none() || command == Some("judge"),
        "-o is only for `readygate judge`; for a report, set WAIT_REPORT"
    );
    line.command = match command {
        Some("judge") => return Ok(CommandLine { command: judge(&form, output.as_deref())?, ..line }),
        Some("rbac") => {
            rbac(&account.context("rbac needs --service-account NAME")?, &form).context("--service-account")?
        }
        Some(_) => Command::Validate,
        None => Command::Wait,
    };
    let first_word = form.words.first().filter(|_| command.is_none());
    if let Some(meant) =
        first_word.and_then(|word| crate::model::text::nearest(word, COMMANDS)).filter(|_| form.targets().is_err())
    {
        bail!("unknown command: did you mean {meant}?");
    }
    line.targets = form.targets().context("the command line")?;
    if line.targets.is_empty() {
        let is_stray = form.has_flags_besides(&[Key::Namespace]) || form.flags.namespace == Some(Namespace::All);
        ensure!(!is_stray, "the command line has a target's flags but no kind; they do not apply to WAIT_FOR");
        line.namespace = named_namespace(&form);
    }
    Ok(line)
}

fn named_namespace(form: &ShortForm) -> Option<String> {
    match &form.flags.namespace {
        Some(Namespace::Named(namespace)) => Some(namespace.clone()),
        _ => None,
    }
}

fn judge(form: &ShortForm, output: Option<&str>) -> Result<Command> {
    ensure!(
        form.words.is_empty() && !form.has_flags_besides(&[Key::For, Key::ForAny, Key::FailOn, Key::MinReplicas]),
        "judge reads objects from standard input, and takes only --for, --for-any, --fail-on, --min-replicas, --rules and -o"
    );
    let as_json = scalar::choice(output.unwrap_or("text"), &[("text", false), ("json", true)]).context("-o")?;
    Ok(Command::Judge { criteria: form.flags.criteria()?, as_json })
}

fn rbac(account: &str, form: &ShortForm) -> Result<Command> {
    let account = account.trim_start_matches("system:serviceaccount:");
    let (namespace, name) = account.split_once(['/', ':']).map_or((None, account), |(ns, name)| (Some(ns), name));
    ensure!(
        crate::model::names::is_dns_subdomain(name),
        "{} is not an account's name",
        crate::model::text::quote(name)
    );
    Ok(Command::Rbac(RbacArguments {
        flag_namespace: named_namespace(form),
        account: name.to_owned(),
        account_namespace: namespace.map(scalar::namespace).transpose()?,
    }))
}
