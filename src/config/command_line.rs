//! The command line: a command, one short form, and flags for settings.

use super::arguments::{self, Arguments, split_at_exec, with_switches_joined};
use super::flags::{self, Flag, Sets};
use super::short_form::ShortForm;
use super::{draft::Key, scalar, sources::Item};
use crate::model::check::{Check, Criteria};
use crate::model::password;
use crate::model::target::Namespace;
use crate::model::text::nearest;
use anyhow::{Context, Result, bail, ensure};
use clap_complete::Shell;
use std::ffi::OsString;

const COMMANDS: [&str; 8] = ["wait", "diagnose", "validate", "rbac", "lint", "judge", "completion", "completions"];
const LINT_TAKES: [Key; 3] = [Key::Manifest, Key::Recursive, Key::Namespace];
const JUDGE_TAKES: [Key; 4] = [Key::For, Key::ForAny, Key::FailOn, Key::MinReplicas];

#[derive(Default)]
pub enum Command {
    #[default]
    Wait,
    /// One look that says what is not ready, and never fails.
    Diagnose,
    Validate,
    Lint {
        paths: Vec<String>,
        recursive: bool,
    },
    Rbac(RbacArguments),
    Judge {
        criteria: Criteria,
        as_json: bool,
    },
    Completion(Shell),
    /// On one command, or on all.
    Help(Option<&'static str>),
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
    pub targets: Vec<Item>,
    /// The flags that win over variables, with their values.
    pub settings: Vec<(&'static Flag, String)>,
    pub kubeconfig: Option<String>,
    pub context: Option<String>,
    /// From a `-n` that belongs to no target; it stands in for `WAIT_NAMESPACE`.
    pub namespace: Option<String>,
    /// The command after `--exec`, with its arguments.
    pub exec: Vec<OsString>,
}

pub fn parse(arguments: &[OsString]) -> Result<CommandLine> {
    let (arguments, exec) = split_at_exec(arguments);
    let line = parse_ours(arguments)?;
    let Some(exec) = exec.filter(|_| !matches!(line.command, Command::Help(_))) else { return Ok(line) };
    ensure!(exec.first().is_some_and(|program| !program.is_empty()), "--exec needs a command");
    let is_of_a_gate = matches!(line.command, Command::Wait | Command::Validate | Command::Rbac(_));
    ensure!(is_of_a_gate, "--exec is only for `readygate wait`");
    Ok(CommandLine { exec, ..line })
}

fn parse_ours(arguments: &[OsString]) -> Result<CommandLine> {
    // A shell splits a password at its spaces, so the arguments are searched for one as a single text.
    let text = arguments.iter().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join("\t");
    password::parse_discreetly(&text, |masked| {
        if masked == text { read(arguments) } else { read(&masked.split('\t').map(OsString::from).collect::<Vec<_>>()) }
    })
}

/// Whether arguments that are too wrong to parse ask for a wait, and the settings in them. The error then still has the
/// log's format, and replaces an earlier report.
pub fn salvage(arguments: &[OsString]) -> (bool, Vec<(&'static Flag, String)>) {
    let (arguments, _) = split_at_exec(arguments);
    let read_at = |at: usize| (at + 1..=at + 2).find_map(|end| arguments::split(arguments.get(at..end)?).ok());
    let given = (0..arguments.len()).filter_map(read_at).flat_map(|arguments| arguments.flags);
    let settings =
        given.filter(|(flag, value)| flag.variable().is_some() && !value.is_empty() && !value.starts_with("--"));
    (command_among(arguments).is_none_or(|command| command == "wait"), settings.collect())
}

fn command_among(arguments: &[OsString]) -> Option<&'static str> {
    arguments.iter().find_map(|argument| COMMANDS.into_iter().find(|command| argument == command))
}

fn read(arguments: &[OsString]) -> Result<CommandLine> {
    let has = |flags: [&str; 2]| arguments.iter().any(|argument| flags.iter().any(|flag| argument == flag));
    if has(["--help", "-h"]) || arguments.first().is_some_and(|first| first == "help") {
        return Ok(CommandLine { command: Command::Help(command_among(arguments)), ..CommandLine::default() });
    }
    if has(["--version", "-V"]) || arguments == ["version"] {
        return Ok(CommandLine { command: Command::Version, ..CommandLine::default() });
    }
    let mut arguments = arguments::split(&with_switches_joined(arguments))?;
    let command = arguments.words.first().and_then(|first| COMMANDS.into_iter().find(|command| command == first));
    arguments.words.drain(..usize::from(command.is_some()));
    check_flags(&arguments, command.unwrap_or("wait"))?;

    let form = ShortForm::of(&arguments)?;
    let last = |name: &str| arguments.flags.iter().rfind(|(flag, _)| flag.name == name).map(|(_, value)| value.clone());
    let mut line = CommandLine {
        settings: arguments.flags.iter().filter(|(flag, _)| flag.variable().is_some()).cloned().collect(),
        kubeconfig: last("--kubeconfig"),
        context: last("--context"),
        ..CommandLine::default()
    };
    line.command = match command {
        None | Some("wait") => Command::Wait,
        Some("diagnose") => {
            let look = ["--timeout", "--stable-for"].map(|name| flags::all().find(|flag| flag.name == name));
            line.settings.extend(look.into_iter().flatten().map(|flag| (flag, "0".to_owned())));
            Command::Diagnose
        }
        Some("lint") => return Ok(CommandLine { command: lint(&form)?, namespace: named_namespace(&form), ..line }),
        Some("validate") => Command::Validate,
        Some("rbac") => {
            let account = last("--service-account").context("rbac needs --service-account NAME")?;
            rbac(&account, &form).context("--service-account")?
        }
        Some("judge") => return Ok(CommandLine { command: judge(&form, last("--output").as_deref())?, ..line }),
        Some(_) => return Ok(CommandLine { command: completion(&form)?, ..line }),
    };
    let targets = form.items().context("the command line");
    if let (Err(_), None, Some(first)) = (&targets, command, form.words.first())
        && let Some(meant) = nearest(first, COMMANDS)
    {
        bail!("unknown command: did you mean {meant}?");
    }
    line.targets = targets?;
    if line.targets.is_empty() {
        let is_stray = form.has_flags_besides(&[Key::Namespace]) || form.flags.namespace == Some(Namespace::All);
        ensure!(!is_stray, "the command line has a target's flags but no kind; they do not apply to WAIT_FOR");
        line.namespace = named_namespace(&form);
    }
    Ok(line)
}

/// Checks the flags that are not a target's.
fn check_flags(arguments: &Arguments, command: &str) -> Result<()> {
    for (flag, value) in &arguments.flags {
        let name = flag.spellings();
        match flag.sets {
            Sets::Argument(commands) if !commands.contains(&command) => {
                let hint = if flag.name == "--output" { "; for a report, use --report" } else { "" };
                bail!("{name} is only for `readygate {}`{hint}", commands[0])
            }
            Sets::Argument(_) => {}
            // The last one winning would silently drop the targets or the rules of the first.
            Sets::Variable(variable, _) if variable.ends_with("_FILE") => {
                let uses = arguments.flags.iter().filter(|(other, _)| other.sets == flag.sets);
                ensure!(uses.count() == 1, "{name} is given twice: put it all in one file");
            }
            Sets::Variable(..) => {}
            _ => continue,
        }
        ensure!(!value.trim().is_empty(), "{name}: it is empty");
    }
    Ok(())
}

/// Whether `flag` has an effect on `command`, and so belongs in its help.
pub fn is_for(flag: &Flag, command: &str) -> bool {
    let is_judge = command == "judge";
    match flag.sets {
        Sets::Argument([only]) => *only == command,
        Sets::Key(key) if command == "lint" => LINT_TAKES.contains(&key),
        Sets::Key(key) if is_judge => JUDGE_TAKES.contains(&key),
        Sets::Variable(variable, _) if is_judge => variable == "WAIT_RULES_FILE" || variable.starts_with("WAIT_LOG"),
        _ => flags::TAKE_TARGETS.contains(&command),
    }
}

fn completion(form: &ShortForm) -> Result<Command> {
    let [shell] = &form.words[..] else { bail!("completion needs a shell: bash, zsh or fish") };
    let shells = [("bash", Shell::Bash), ("zsh", Shell::Zsh), ("fish", Shell::Fish)];
    Ok(Command::Completion(scalar::choice(shell, &shells).context("completion")?))
}

fn named_namespace(form: &ShortForm) -> Option<String> {
    match &form.flags.namespace {
        Some(Namespace::Named(namespace)) => Some(namespace.clone()),
        _ => None,
    }
}

fn lint(form: &ShortForm) -> Result<Command> {
    ensure!(
        form.words.is_empty() && !form.flags.manifests.is_empty() && !form.has_flags_besides(&LINT_TAKES),
        "lint takes a rendered manifest by -f, and besides that only -R and -n: helm template . | readygate lint -f -"
    );
    Ok(Command::Lint { paths: form.flags.manifests.clone(), recursive: form.flags.recursive })
}

fn judge(form: &ShortForm, output: Option<&str>) -> Result<Command> {
    ensure!(
        form.words.is_empty() && !form.has_flags_besides(&JUDGE_TAKES),
        "judge reads objects from standard input, and takes only --for, --for-any, --fail-on, --min-replicas, --rules and -o"
    );
    let as_json = scalar::choice(output.unwrap_or("text"), &[("text", false), ("json", true)]).context("-o")?;
    let criteria = form.flags.criteria()?;
    let needs_network = criteria.all_checks().any(|check| check.is_only_for_urls() || *check == Check::Serving);
    ensure!(!needs_network, "judge has no network, so it takes no serving, alive, status=, body= or header=");
    Ok(Command::Judge { criteria, as_json })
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
