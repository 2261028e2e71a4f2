//! The one tree of commands and flags, from which clap makes the parser, the help and the completions.

use super::arguments::{self, as_in_kubectl, flags, is_spelt, offer};
use super::keys::Checks;
use super::scalar::{self, parse};
use super::settings::{Flags, LogFlags, RulesFlag, WaitFlags, given};
use super::{connection::Connection, help, short_form::ShortForm};
use crate::model::criteria::MinReplicas;
use anyhow::{Result, bail, ensure};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};
use std::ffi::{OsStr, OsString};
use std::{os::unix::ffi::OsStrExt, path::PathBuf, time::Duration};

/// Wait until every target holds, then exit 0. Otherwise exit 1 and say why
#[derive(Parser)]
#[command(
    name = "readygate",
    override_usage = "readygate [wait] [TARGET] [FLAGS] [-- COMMAND...]\n       readygate rollout status TARGET [FLAGS]\n       readygate COMMAND --help",
    after_help = include_str!("help.txt"),
    args_conflicts_with_subcommands = true,
    disable_help_flag = true,
    disable_help_subcommand = true,
    max_term_width = 120
)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    own: OwnArguments,
}

#[derive(Args)]
struct OwnArguments {
    /// Print help
    #[arg(long, global = true)]
    help: bool,
    #[arg(short = 'h', global = true, hide = true)]
    brief_help: bool,
    /// Print the version
    #[arg(short = 'V', long, global = true)]
    version: bool,
    #[command(flatten)]
    gate: Gate,
}

#[derive(Subcommand)]
pub enum Command {
    /// Wait until every target holds, then exit 0. Otherwise exit 1 and say why
    #[command(after_help = include_str!("help.txt"))]
    Wait(Gate),
    /// Look once and say what is not ready. It is no gate: it exits 0 whatever it finds
    #[command(
        after_help = "It takes the targets and flags of a wait: see readygate --help\n\nExample:\n  readygate diagnose all -l app.kubernetes.io/instance=shop --explain=logs"
    )]
    Diagnose(Gate),
    /// Find the gates in a rendered manifest, and print their mistakes and deadlocks
    #[command(after_help = "Example:\n  helm template . | readygate lint -f -")]
    Lint(Lint),
    /// Check the configuration with no cluster, and print each target
    #[command(
        after_help = "It takes the targets and flags of a wait: see readygate --help\n\nExample:\n  readygate validate --for-file targets.yaml"
    )]
    Validate(Gate),
    /// Print the least Roles and bindings that the configuration needs
    #[command(
        after_help = "Give it the targets and flags of the wait: see readygate --help\n\nExample:\n  readygate rbac --service-account shop/gate deploy/db | kubectl apply -f -"
    )]
    Rbac {
        /// The account that the gate runs as
        #[arg(long, value_name = "[NAMESPACE/]NAME", overrides_with = "service_account")]
        service_account: Option<String>,
        /// What to call the Roles and bindings, so that two gates can share an account
        #[arg(long = "name", value_name = "NAME")]
        role_name: Option<String>,
        #[command(flatten)]
        gate: Gate,
    },
    /// Judge the objects on standard input, with no cluster
    #[command(after_help = "Example:\n  kubectl get widgets -o yaml | readygate judge --rules rules.yaml")]
    Judge(Judge),
    /// Copy this binary, so that an init container can hand it to another image
    #[command(after_help = "Example:\n  readygate install /gate/readygate")]
    Install {
        /// The file to write, or its folder
        #[arg(value_hint = ValueHint::AnyPath)]
        path: Option<PathBuf>,
    },
    /// Print the script with which a shell completes commands and flags
    #[command(after_help = "Examples:
  source <(readygate completion bash)    # in ~/.bashrc
  source <(readygate completion zsh)     # in ~/.zshrc, after compinit
  readygate completion fish | source     # in ~/.config/fish/config.fish")]
    Completion {
        /// bash, zsh or fish
        #[arg(add = offer(&["bash", "zsh", "fish"]))]
        shell: Option<String>,
    },
    /// The help or the version.
    #[command(skip)]
    Print(String),
    /// A line that cannot be read.
    #[command(skip)]
    Refused { error: anyhow::Error, is_wait: bool },
}

// `validate` and `rbac` take all of a gate's arguments, so that those can be pasted after either.
#[derive(Args, Clone, Default)]
pub struct Gate {
    #[command(flatten)]
    pub form: ShortForm,
    #[command(flatten)]
    settings: WaitFlags,
    /// With =false, rollout status looks once
    #[arg(short, long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = parse::<bool>)]
    watch: Option<bool>,
    /// On a pass, become the rest of the command line. -- does the same
    #[arg(long, value_name = "COMMAND")]
    pub exec: Vec<OsString>,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    log: LogFlags,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Lint {
    /// The rendered manifest: a file, a pattern, a folder, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "PATH", value_hint = ValueHint::AnyPath, value_parser = parse::<String>)]
    pub paths: Vec<String>,
    /// Read the subfolders of -f too
    #[arg(short = 'R', long)]
    pub recursive: bool,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NAME", value_parser = scalar::namespace)]
    pub namespace: Option<String>,
    #[command(flatten)]
    log: LogFlags,
}

#[derive(Args)]
pub struct Judge {
    #[command(flatten)]
    pub checks: Checks,
    /// This many available replicas are enough
    #[arg(long, value_name = "N[%]", value_parser = parse::<MinReplicas>)]
    pub min_replicas: Option<MinReplicas>,
    /// With json, print one object a line
    #[arg(short = 'o', long = "output", value_name = "text|json", value_parser = is_json, add = offer(&["text", "json"]))]
    pub as_json: Option<bool>,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    log: LogFlags,
}

fn is_json(format: &str) -> Result<bool> {
    scalar::choice(format, &[("text", false), ("json", true)])
}

pub fn read(arguments: &[OsString]) -> Command {
    // Four commands repeat a gate's flags, which take a millisecond to build. So a line that names none does without.
    let tree = if arguments.iter().any(|word| Command::has_subcommand(&word.to_string_lossy())) {
        CommandLine::command()
    } else {
        OwnArguments::augment_args(clap::Command::new("readygate").disable_help_flag(true))
    };
    let (ours, exec) = arrange(arguments, &tree);
    let is_wait = ours.first().is_none_or(|first| first == "wait" || tree.find_subcommand(first).is_none());
    parse_arranged(tree, &ours, exec).unwrap_or_else(|error| Command::Refused { error, is_wait })
}

fn parse_arranged(tree: clap::Command, ours: &[OsString], exec: Option<Vec<OsString>>) -> Result<Command> {
    let mut parser = as_in_kubectl(tree).mut_subcommands(as_in_kubectl);
    let matches = arguments::parse(&mut parser, ours, advice)?;
    let CommandLine { command, own: line } = CommandLine::from_arg_matches(&matches)?;
    let mut command = command.unwrap_or(Command::Wait(line.gate));
    if line.help || line.brief_help || line.version {
        // Exit 0 would be taken for a pass: `-h db` means a host to other tools, and `app --version` is a command.
        let has_more = exec.is_some() || command.gate().is_some_and(|gate| !gate.form.is_blank());
        ensure!(!has_more, "-h, --help and --version stand alone: beside a target or a command, nothing is waited for");
        let text = if line.help || line.brief_help {
            help::text::<Gate>(CommandLine::command(), matches.subcommand_name(), !line.help)
        } else {
            format!("readygate {}\n", env!("CARGO_PKG_VERSION"))
        };
        return Ok(Command::Print(text));
    }
    match (&mut command, exec) {
        (Command::Wait(gate) | Command::Validate(gate) | Command::Rbac { gate, .. }, exec) => gate.complete(exec)?,
        (_, Some(_)) => bail!("--exec is only for `readygate wait`"),
        (Command::Diagnose(gate), None) => gate.complete(None)?,
        _ => {}
    }
    Ok(command)
}

/// Returns our arguments with the command's name first, where clap needs it, and what follows `--` or `--exec`.
///
/// As in kubectl, flags may come before the command. Only the first word can be one: a later one is an object's name,
/// even if it is `validate`.
fn arrange(arguments: &[OsString], tree: &clap::Command) -> (Vec<OsString>, Option<Vec<OsString>>) {
    let (mut ours, mut has_a_word) = (Vec::new(), false);
    let mut rest = arguments.iter().peekable();
    while let Some(argument) = rest.next() {
        if let Some(program) = argument.as_bytes().strip_prefix(b"--exec=") {
            return (ours, Some([OsStr::from_bytes(program).into()].into_iter().chain(rest.cloned()).collect()));
        }
        match &*argument.to_string_lossy() {
            "--" | "--exec" => return (ours, Some(rest.skip_while(|word| *word == "--").cloned().collect())),
            // Otherwise `--fail-fast false` would wait for an object named false.
            flag @ ("--fail-fast" | "--follow-logs")
                if let Some(value) = rest.next_if(|next| parse::<bool>(&next.to_string_lossy()).is_ok()) =>
            {
                ours.push(format!("{flag}={}", value.display()).into())
            }
            flag if flag.starts_with('-') => {
                ours.push(argument.clone());
                ours.extend(rest.next_if(|_| takes_the_next_word(flag, tree)).cloned());
            }
            word @ ("help" | "version") if !has_a_word => ours.push(format!("--{word}").into()),
            word => {
                let is_command = !std::mem::replace(&mut has_a_word, true) && tree.find_subcommand(word).is_some();
                ours.insert(if is_command { 0 } else { ours.len() }, argument.clone());
            }
        }
    }
    (ours, None)
}

fn takes_the_next_word(word: &str, tree: &clap::Command) -> bool {
    let takes_value = |flag: &str| {
        flags(tree).any(|arg| is_spelt(arg, flag) && arg.get_action().takes_values() && !arg.is_require_equals_set())
    };
    if word.starts_with("--") {
        return takes_value(word);
    }
    // In `-Al`, the first letter that takes a value takes the rest of the word, if there is any.
    let mut letters = word.chars().skip(1);
    letters.any(|letter| takes_value(&format!("-{letter}"))) && letters.next().is_none()
}

fn advice(flag: &str) -> Option<String> {
    let tree = CommandLine::command();
    let command = tree.get_subcommands().find(|command| command.get_arguments().any(|arg| is_spelt(arg, flag)))?;
    Some(format!("is only for `readygate {}`", command.get_name()))
}

impl Gate {
    fn complete(&mut self, exec: Option<Vec<OsString>>) -> Result<()> {
        if let Some(exec) = exec {
            ensure!(exec.first().is_some_and(|program| !program.is_empty()), "--exec needs a command");
            self.exec = exec;
        }
        self.connection.drop_empty_values();
        if self.form.is_rollout_status() {
            ensure!(self.form.has_targets(), "rollout status needs a target, as in deploy/web");
        } else {
            ensure!(self.watch.is_none(), "--watch is only for rollout status; to look once, use --timeout=0");
        }
        ensure!(
            self.form.has_targets() || self.form.is_blank(),
            "the command line has a target's flags but no kind; they do not apply to WAIT_FOR"
        );
        Ok(())
    }

    fn setting_flags(&self, looks_once: bool) -> Flags {
        let mut flags = self.settings.clone();
        let is_zero = |timeout: &str| parse::<Duration>(timeout).is_ok_and(|timeout| timeout.is_zero());
        if looks_once || self.watch == Some(false) {
            (flags.timeout, flags.stable_for) = (Some("0".into()), Some("0".into()));
        } else if self.form.is_rollout_status() && flags.timeout.as_deref().is_some_and(is_zero) {
            flags.timeout = Some("never".into());
        }
        let namespace = self.form.named_namespace().filter(|_| !self.form.has_targets());
        let namespace = namespace.map(|name| ("namespace".to_owned(), name.to_owned()));
        given(&flags).into_iter().chain(given(&self.rules)).chain(given(&self.log)).chain(namespace).collect()
    }
}

impl Command {
    pub fn gate(&self) -> Option<&Gate> {
        match self {
            Command::Wait(gate) | Command::Diagnose(gate) | Command::Validate(gate) | Command::Rbac { gate, .. } => {
                Some(gate)
            }
            _ => None,
        }
    }

    pub fn is_wait(&self) -> bool {
        matches!(self, Command::Wait(_) | Command::Refused { is_wait: true, .. })
    }

    /// What is to be laid over the variables.
    pub fn setting_flags(&self) -> Flags {
        match (self, self.gate()) {
            (_, Some(gate)) => gate.setting_flags(matches!(self, Command::Diagnose(_))),
            (Command::Judge(judge), _) => given(&judge.rules).into_iter().chain(given(&judge.log)).collect(),
            (Command::Lint(lint), _) => given(&lint.log),
            _ => Flags::new(),
        }
    }
}
