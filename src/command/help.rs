//! Help and shell completions, which clap makes from the table of flags.

use crate::config::command_line::is_for;
use crate::config::flags::{Flag, SECTIONS, Sets, TAKE_TARGETS};
use clap::{Arg, ArgAction, Command, ValueHint, builder::PossibleValuesParser};
use clap_complete::{Generator, Shell, generate, shells};

struct Page {
    command: &'static str,
    usage: &'static str,
    about: &'static str,
    examples: &'static [&'static str],
}

const WAIT: Page = Page {
    command: "wait",
    usage: "readygate [wait] [TARGET] [FLAGS]",
    about: "Wait until every target holds, then exit 0. Otherwise exit 1 and say why",
    examples: &[
        "readygate deploy/db job/migrate --timeout=2m",
        "kubectl apply -f deploy/ && readygate -f deploy/ --fail-stuck-after=1m",
        "helm get manifest shop -n shop | readygate -n shop -f -",
        "readygate pod -l 'track in (old, canary)' --for=delete",
        "readygate sts/db --for='jsonpath={.status.readyReplicas}>=2'",
        "readygate https://api.internal/healthz",
        "readygate '${DATABASE_URL}' --exec /app/server --port 8080",
    ],
};

const PAGES: &[Page] = &[
    WAIT,
    Page {
        command: "diagnose",
        usage: "readygate diagnose [TARGET] [FLAGS]",
        about: "Look once and say what is not ready. It is no gate: it exits 0 whatever it finds",
        examples: &["readygate diagnose all -l app.kubernetes.io/instance=shop --explain=logs"],
    },
    Page {
        command: "lint",
        usage: "readygate lint -f PATH [FLAGS]",
        about: "Find the gates in a rendered manifest, and print their mistakes and deadlocks",
        examples: &["helm template . | readygate lint -f -"],
    },
    Page {
        command: "validate",
        usage: "readygate validate [TARGET] [FLAGS]",
        about: "Check the configuration with no cluster, and print each target",
        examples: &["readygate validate --for-file targets.yaml"],
    },
    Page {
        command: "rbac",
        usage: "readygate rbac --service-account [NAMESPACE/]NAME [TARGET] [FLAGS]",
        about: "Print the least Roles and bindings that the configuration needs",
        examples: &["readygate rbac --service-account shop/gate deploy/db | kubectl apply -f -"],
    },
    Page {
        command: "judge",
        usage: "readygate judge [FLAGS]",
        about: "Judge the objects on standard input, with no cluster",
        examples: &["kubectl get widgets -o yaml | readygate judge --rules rules.yaml"],
    },
    Page {
        command: "completion",
        usage: "readygate completion bash|zsh|fish",
        about: "Print the script with which a shell completes commands and flags",
        examples: &[
            "source <(readygate completion bash)    # in ~/.bashrc",
            "source <(readygate completion zsh)     # in ~/.zshrc, after compinit",
            "readygate completion fish | source     # in ~/.config/fish/config.fish",
        ],
    },
];

const TARGETS: &str = "\
Targets, in kubectl's words:
  KIND/NAME...   KIND NAME...   KIND -l SELECTOR   KIND --all   -f PATH
  A URL: tcp, http(s), postgres, mysql, redis(s), mongodb, amqp(s), grpc(s),
  dns, file or unix. In it, ${NAME} is a variable and ${file:PATH} a file

";

const CHECKS: &str = "\
Checks:
  ready   exists   deleted   finished   condition=TYPE[=STATUS]
  jsonpath={PATH}[=VALUE]. In place of =VALUE, write ==, !=, <, <=, > or >=,
  and then a value or another {PATH}
  For a webhook configuration: serving. For tcp://: alive
  For HTTP: status=200,3xx   body=TEXT   header=NAME[=VALUE]

";

const VARIABLES: &str = "\
Variables, besides those that a flag wins over:
  WAIT_FOR        More targets: a YAML or JSON list, or one TARGET a line
  WAIT_RULES      What ready means for a kind: [{kind, for, forAny, failOn}]
  WAIT_NAMESPACE  For targets that name none; else the Pod's, or the context's

";

const CHECK_WORDS: [&str; 11] = [
    "ready",
    "exists",
    "deleted",
    "finished",
    "condition=",
    "jsonpath=",
    "serving",
    "alive",
    "status=",
    "body=",
    "header=",
];

pub fn text(command: Option<&str>) -> String {
    let page = PAGES.iter().find(|page| command.is_some_and(|command| command.starts_with(page.command)));
    page.map_or_else(root, command_of).max_term_width(120).render_help().to_string()
}

/// clap's scripts for zsh and fish take any first word for a command, and would offer no flags after a target.
pub fn completion(shell: Shell) -> String {
    let commands: Vec<&str> = PAGES.iter().map(|page| page.command).collect();
    // Each by its own type, so that the generators for other shells are not linked.
    match shell {
        Shell::Zsh => {
            const FLAGS_OF_A_COMMAND: &str = "\n_arguments \"${_arguments_options[@]}\" :";
            script(shells::Zsh)
                .replacen("(wait)\n", &format!("(^({}))\n", commands[1..].join("|")), 1)
                .replace(FLAGS_OF_A_COMMAND, &format!("{FLAGS_OF_A_COMMAND} '*:TARGET:_default'"))
        }
        Shell::Fish => {
            let condition = format!("not __fish_readygate_using_subcommand {}", commands.join(" "));
            let mended = |line: &str| match line.starts_with("complete ") && line.contains(" -l ") {
                true => line.replace("__fish_readygate_needs_command", &condition),
                false => line.to_owned(),
            };
            script(shells::Fish).split_inclusive('\n').map(mended).collect()
        }
        _ => script(shells::Bash),
    }
}

fn script(shell: impl Generator) -> String {
    let mut script = Vec::new();
    generate(shell, &mut root(), "readygate", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn root() -> Command {
    command_of(&WAIT)
        .name("readygate")
        .override_usage(format!("{}\n       readygate COMMAND --help", WAIT.usage))
        .arg(switch("version", 'V', "Print the version"))
        .subcommands(PAGES.iter().map(command_of))
        .disable_help_subcommand(true)
}

fn command_of(page: &Page) -> Command {
    let notes = match page.command {
        command if TAKE_TARGETS.contains(&command) => [TARGETS, CHECKS, VARIABLES].concat(),
        "judge" => CHECKS.to_owned(),
        _ => String::new(),
    };
    let flags = SECTIONS.iter().flat_map(|(heading, flags)| {
        flags.iter().filter(|flag| is_for(flag, page.command)).map(|flag| arg(flag).help_heading(*heading))
    });
    Command::new(page.command)
        .about(page.about)
        .override_usage(page.usage)
        .after_help(format!("{notes}Examples:\n  {}", page.examples.join("\n  ")))
        .args(flags)
        .disable_help_flag(true)
        .arg(switch("help", 'h', "Print help"))
}

fn switch(long: &'static str, letter: char, help: &'static str) -> Arg {
    Arg::new(long).long(long).short(letter).help(help).action(ArgAction::SetTrue).help_heading("Options")
}

fn arg(flag: &Flag) -> Arg {
    let help = match flag.sets {
        Sets::Variable(variable, Some(default)) => format!("{} [{variable}={default}]", flag.help),
        Sets::Variable(variable, None) => format!("{} [{variable}]", flag.help),
        _ => flag.help.to_owned(),
    };
    let arg = Arg::new(flag.name).long(flag.long()).short(flag.letter).help(help);
    if flag.is_switch() {
        return arg.action(ArgAction::SetTrue);
    }
    let arg = arg.action(ArgAction::Append).value_name(flag.value);
    match flag.value {
        "FILE" | "PATH" => arg.value_hint(ValueHint::AnyPath),
        "CHECK" => arg.value_parser(CHECK_WORDS).hide_possible_values(true),
        words if words.contains('|') => {
            arg.value_name("WORD").value_parser(PossibleValuesParser::new(words.split('|')))
        }
        _ => arg.value_hint(ValueHint::Other),
    }
}
