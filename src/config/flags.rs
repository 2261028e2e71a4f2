//! Every flag, once. The command line, short forms, `WAIT_*` variables, help and completions all come from these rows.

use super::draft::Key;

pub struct Flag {
    /// With its dashes, as errors name it.
    pub name: &'static str,
    pub letter: Option<char>,
    /// What help calls its value, or nothing for a switch. A shell completes `FILE`, `PATH`, `CHECK` and `this|that`.
    pub value: &'static str,
    pub sets: Sets,
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sets {
    /// A key of the target. A switch sets it to `true`.
    Key(Key),
    AllNamespaces,
    AllObjects,
    /// A setting, with the variable that the flag wins over, and its default if it has one.
    Variable(&'static str, Option<&'static str>),
    /// What `command_line` reads by the flag's name. It is for these commands only.
    Argument(&'static [&'static str]),
}

/// The commands that take a gate's whole command line, so that it can be pasted after any of them.
pub const TAKE_TARGETS: &[&str] = &["wait", "diagnose", "validate", "rbac"];
const ANY_COMMAND: &[&str] = &["wait", "diagnose", "validate", "rbac", "judge"];

/// In the order of the help, under its headings.
pub const SECTIONS: &[(&str, &[Flag])] = &[
    ("Which objects", OBJECTS),
    ("What must hold", CHECKS),
    ("For a URL", URLS),
    ("Settings", SETTINGS),
    ("Options", OPTIONS),
];

const OBJECTS: &[Flag] = &[
    key("--filename", "PATH", Key::Manifest, "The objects in a manifest: a file, a folder, or - for standard input")
        .or('f'),
    key("--recursive", "", Key::Recursive, "Read the subfolders of -f too").or('R'),
    key("--namespace", "NAME", Key::Namespace, "The target's namespace. With no target, it wins over WAIT_NAMESPACE")
        .or('n'),
    flag("--all-namespaces", "", Sets::AllNamespaces, "Look in every namespace").or('A'),
    key("--selector", "SELECTOR", Key::Selector, "Only objects with these labels").or('l'),
    key("--field-selector", "SELECTOR", Key::FieldSelector, "Only objects with these fields"),
    flag("--all", "", Sets::AllObjects, "Every object of the kind"),
    key("--same-node", "", Key::SameNode, "Only Pods on our own node"),
    key("--cluster-scoped", "", Key::ClusterScoped, "Tell rbac that a custom kind has no namespace"),
];

const CHECKS: &[Flag] = &[
    key("--for", "CHECK", Key::For, "What to wait for, by default ready. Repeat it for checks that must all hold"),
    key("--for-any", "CHECK", Key::ForAny, "Repeat it for checks of which one must hold"),
    key("--fail-on", "CHECK", Key::FailOn, "A check that makes an object or a URL failed"),
    key("--min-objects", "N", Key::MinObjects, "This many ready objects are enough"),
    key("--min-replicas", "N[%]", Key::MinReplicas, "This many available replicas are enough"),
    key("--assume-done-after", "DURATION", Key::AssumeDoneAfter, "Hold once nothing has matched for this long"),
];

const URLS: &[Flag] = &[
    key("--header", "HEADER", Key::Header, "Send this 'NAME: VALUE'. The value is never printed"),
    key("--follow-redirects", "", Key::FollowRedirects, "Follow at most 10"),
    key("--ca-file", "FILE", Key::CaFile, "Trust only these authorities"),
    key("--cert-file", "FILE", Key::CertFile, "Show this client certificate"),
    key("--key-file", "FILE", Key::PrivateKeyFile, "Its key, if that is in a file of its own"),
    key("--insecure", "", Key::Insecure, "Do not verify the server's certificate"),
];

const SETTINGS: &[Flag] = &[
    setting("--timeout", "DURATION", "WAIT_TIMEOUT", Some("270s"), "The one deadline; 0 looks once, never has none"),
    setting("--stable-for", "DURATION", "WAIT_STABLE_FOR", Some("0s"), "Everything must hold this long, unbroken"),
    setting("--fail-fast", "", "WAIT_FAIL_FAST", Some("true"), "With =false, a failed target does not end the run"),
    setting(
        "--fail-stuck-after",
        "DURATION",
        "WAIT_FAIL_STUCK_AFTER",
        None,
        "Fail on a crash loop or a bad image this old",
    ),
    setting("--explain", "off|pods|logs", "WAIT_EXPLAIN", Some("pods"), "How far to look for causes"),
    setting("--for-file", "FILE", "WAIT_FOR_FILE", None, "A file with more targets"),
    setting("--rules", "FILE", "WAIT_RULES_FILE", None, "A file that says what ready means for a kind"),
    setting("--rules-file", "FILE", "WAIT_RULES_FILE", None, "The same as --rules"),
    setting("--report", "FILE", "WAIT_REPORT", None, "Where to write the JSON report; - is standard output"),
    setting("--log-format", "text|json", "WAIT_LOG_FORMAT", Some("text"), "The form of log lines"),
    setting("--log-level", "error|warn|info|debug|trace", "WAIT_LOG_LEVEL", Some("info"), "How much to log"),
    setting("--probe-interval", "DURATION", "WAIT_PROBE_INTERVAL", Some("1s"), "How often each URL is tried"),
    setting("--watch-timeout", "DURATION", "WAIT_WATCH_TIMEOUT", Some("30s"), "The bound on each watch request"),
];

const OPTIONS: &[Flag] = &[
    flag("--service-account", "[NAMESPACE/]NAME", Sets::Argument(&["rbac"]), "The account that the gate runs as"),
    flag("--output", "text|json", Sets::Argument(&["judge"]), "With json, print one object a line").or('o'),
    flag("--kubeconfig", "FILE", Sets::Argument(ANY_COMMAND), "The kubeconfig to use, in place of KUBECONFIG"),
    flag("--exec", "COMMAND...", Sets::Argument(TAKE_TARGETS), "On a pass, become the rest of the command line"),
    flag("--context", "NAME", Sets::Argument(ANY_COMMAND), "The kubeconfig's context to use"),
];

pub fn all() -> impl Iterator<Item = &'static Flag> {
    SECTIONS.iter().flat_map(|(_, flags)| *flags)
}

const fn flag(name: &'static str, value: &'static str, sets: Sets, help: &'static str) -> Flag {
    Flag { name, letter: None, value, sets, help }
}

const fn key(name: &'static str, value: &'static str, key: Key, help: &'static str) -> Flag {
    flag(name, value, Sets::Key(key), help)
}

const fn setting(
    name: &'static str,
    value: &'static str,
    variable: &'static str,
    default: Option<&'static str>,
    help: &'static str,
) -> Flag {
    flag(name, value, Sets::Variable(variable, default), help)
}

impl Flag {
    const fn or(self, letter: char) -> Flag {
        Flag { letter: Some(letter), ..self }
    }

    pub fn long(&self) -> &'static str {
        self.name.trim_start_matches('-')
    }

    pub fn is_switch(&self) -> bool {
        self.value.is_empty()
    }

    pub fn variable(&self) -> Option<&'static str> {
        match self.sets {
            Sets::Variable(variable, _) => Some(variable),
            _ => None,
        }
    }

    /// How an error names it, since clap does not tell which spelling was used.
    pub fn spellings(&self) -> String {
        self.letter.map_or(self.name.to_owned(), |letter| format!("-{letter}/{}", self.name))
    }
}
