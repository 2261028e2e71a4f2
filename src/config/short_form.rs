//! Reads targets written in kubectl's words: `job/migrate`, `pod -l app=db -n data`.

use super::draft::{Draft, Key};
use super::limits::Gathered;
use crate::model::target::Target;
use crate::model::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use lexopt::{Arg, Parser, ValueExt};

#[derive(Clone, Copy)]
enum Takes {
    Value(Key),
    /// A switch that sets the key to this.
    Nothing(Key, &'static str),
    All,
}

const FLAGS: [(&str, Takes); 16] = [
    ("-l", Takes::Value(Key::Selector)),
    ("--selector", Takes::Value(Key::Selector)),
    ("-n", Takes::Value(Key::Namespace)),
    ("--namespace", Takes::Value(Key::Namespace)),
    ("-A", Takes::Nothing(Key::Namespace, "*")),
    ("--all-namespaces", Takes::Nothing(Key::Namespace, "*")),
    ("--all", Takes::All),
    ("--field-selector", Takes::Value(Key::FieldSelector)),
    ("--for", Takes::Value(Key::For)),
    ("--for-any", Takes::Value(Key::ForAny)),
    ("--fail-on", Takes::Value(Key::FailOn)),
    ("--min-objects", Takes::Value(Key::MinObjects)),
    ("--min-replicas", Takes::Value(Key::MinReplicas)),
    ("--assume-done-after", Takes::Value(Key::AssumeDoneAfter)),
    ("--same-node", Takes::Nothing(Key::SameNode, "true")),
    ("--cluster-scoped", Takes::Nothing(Key::ClusterScoped, "true")),
];

/// The words and flags of one short form, before they are known to make sense together.
#[derive(Default)]
pub struct ShortForm {
    pub words: Vec<String>,
    pub flags: Draft,
    all: bool,
    given: Vec<Key>,
}

pub fn parse(line: &str) -> Result<Vec<Target>> {
    let words = shell_words::split(line).ok().context("a quote is not closed")?;
    let mut form = ShortForm::default();
    form.read(&mut Parser::from_args(words), &[], |_, _| Ok(()))?;
    ensure!(!form.words.is_empty(), "a short form starts with a kind or a URL, as in job/migrate");
    form.targets()
}

pub fn value_of(flag: &str, parser: &mut Parser) -> Result<String> {
    let value = parser.value().ok().with_context(|| format!("{flag} needs a value"))?;
    value.string().ok().with_context(|| format!("the value of {flag} is not UTF-8"))
}

/// kubectl's switches may be spelt `--all=true`.
fn is_switched_on(flag: &str, parser: &mut Parser) -> Result<bool> {
    match flag.starts_with("--").then(|| parser.optional_value()).flatten() {
        Some(value) => super::scalar::boolean(&value.to_string_lossy()).with_context(|| flag.to_owned()),
        None => Ok(true),
    }
}

impl ShortForm {
    /// Reads all of `parser`, and hands each of the caller's `extra_flags` to `on_extra`.
    pub fn read(
        &mut self,
        parser: &mut Parser,
        extra_flags: &[&str],
        mut on_extra: impl FnMut(&str, &mut Parser) -> Result<()>,
    ) -> Result<()> {
        while let Some(argument) = parser.next()? {
            let flag = match argument {
                Arg::Short(letter) => format!("-{letter}"),
                Arg::Long(name) => format!("--{name}"),
                Arg::Value(word) => {
                    self.words.push(word.string().ok().context("an argument is not UTF-8")?);
                    super::limits::refuse_too_many(self.words.len().saturating_sub(2))?;
                    continue;
                }
            };
            match FLAGS.iter().find(|(name, _)| *name == flag) {
                Some((_, Takes::All)) => self.all = is_switched_on(&flag, parser)?,
                Some(&(_, Takes::Value(key))) => self.set(&flag, key, &value_of(&flag, parser)?)?,
                Some(&(_, Takes::Nothing(key, value))) => {
                    if is_switched_on(&flag, parser)? {
                        self.set(&flag, key, value)?;
                    }
                }
                None if extra_flags.contains(&flag.as_str()) => on_extra(&flag, parser)?,
                None if flag == "--timeout" => bail!("there is one deadline for all targets: set WAIT_TIMEOUT"),
                None if flag == "--rules" => bail!("rules are for all targets: set WAIT_RULES or WAIT_RULES_FILE"),
                None => {
                    let known: Vec<&str> = FLAGS.iter().map(|(name, _)| name).chain(extra_flags).copied().collect();
                    bail!("unknown flag {}: {}", quote(&flag), suggest(&flag, &known));
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, flag: &str, key: Key, value: &str) -> Result<()> {
        ensure!(
            key.takes_several() || !self.given.contains(&key),
            "{flag} is given twice, or beside a flag that sets the same thing"
        );
        self.given.push(key);
        self.flags.set(key, value).with_context(|| flag.to_owned())
    }

    /// Whether any flag was given that sets something other than `keys`.
    pub fn has_flags_besides(&self, keys: &[Key]) -> bool {
        self.all || self.given.iter().any(|key| !keys.contains(key))
    }

    pub fn targets(&self) -> Result<Vec<Target>> {
        let mut gathered = Gathered::default();
        match &self.words[..] {
            [kind] if !kind.contains('/') => {
                ensure!(!kind.contains(' '), "{} is one argument: give each word as its own", quote(kind));
                let flags = &self.flags;
                ensure!(
                    self.all || !flags.selector.is_empty() || flags.field_selector.is_some() || flags.same_node,
                    "{} needs a name, -l SELECTOR or --all (a URL starts with tcp://, http:// or https://)",
                    quote(kind)
                );
                gathered.add([self.objects(kind, None)])?
            }
            [kind, names @ ..] if !kind.contains('/') => {
                gathered.add(names.iter().map(|name| self.objects(kind, Some(name))))?
            }
            words => gathered.add(words.iter().map(|word| self.slashed(word)))?,
        }
        Ok(gathered.targets)
    }

    fn slashed(&self, word: &str) -> Result<Target> {
        if word.contains("://") {
            ensure!(!self.all, "a URL takes no --all");
            // Beside objects, a namespace is meant for them.
            let beside_objects = self.words.iter().any(|other| !other.contains("://"));
            let mut draft = self.flags.clone();
            if beside_objects {
                draft.namespace = None;
            }
            draft.set(Key::Url, word)?;
            return draft.finish();
        }
        let (kind, name) =
            word.split_once('/').with_context(|| format!("{} needs its kind, as in KIND/NAME", quote(word)))?;
        self.objects(kind, Some(name))
    }

    fn objects(&self, kind: &str, name: Option<&str>) -> Result<Target> {
        let mut draft = self.flags.clone();
        if let Some(name) = name {
            ensure!(!self.all, "--all cannot be combined with a name");
            ensure!(!name.contains('/'), "{} follows a kind: write either KIND NAME... or KIND/NAME...", quote(name));
            draft.set(Key::Name, name).context("name")?;
        }
        draft.set(Key::Kind, kind).context("kind")?;
        draft.finish()
    }
}
