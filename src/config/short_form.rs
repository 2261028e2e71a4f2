//! Reads targets written in kubectl's words: `job/migrate`, `pod -l app=db -n data`.

use super::arguments::{self, Arguments};
use super::draft::{Draft, Key};
use super::flags::{Flag, Sets};
use super::limits::{Gathered, refuse_too_many};
use super::manifest::input::has_manifest_extension;
use super::{scalar, sources::Item};
use crate::model::text::quote;
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;

/// The words and flags of one short form, before they are known to make sense together.
#[derive(Default)]
pub struct ShortForm {
    pub words: Vec<String>,
    pub flags: Draft,
    all: bool,
    given: Vec<Key>,
}

pub fn parse(line: &str) -> Result<Vec<Item>> {
    let words = shell_words::split(line).ok().context("a quote is not closed")?;
    let arguments = arguments::split(&words.into_iter().map(OsString::from).collect::<Vec<OsString>>())?;
    for (flag, _) in &arguments.flags {
        match flag.sets {
            Sets::Variable(variable, _) => bail!("{} is for all targets: set {variable}", flag.name),
            Sets::Argument(_) => bail!("{} is only for the command line", flag.spellings()),
            _ => {}
        }
    }
    let form = ShortForm::of(&arguments)?;
    let items = form.items()?;
    ensure!(!items.is_empty(), "a short form starts with a kind or a URL, as in job/migrate");
    Ok(items)
}

impl ShortForm {
    /// Takes the words, and those flags that are a target's.
    pub fn of(arguments: &Arguments) -> Result<Self> {
        // So that what follows `kubectl` can be pasted.
        let words = match &arguments.words[..] {
            [first, rest @ ..] if first == "wait" && !rest.is_empty() => rest,
            words => words,
        };
        refuse_too_many(words.len().saturating_sub(1))?;
        let mut form = ShortForm { words: words.to_vec(), ..ShortForm::default() };
        for (flag, value) in &arguments.flags {
            let is_on = || scalar::boolean(value).with_context(|| flag.spellings());
            match flag.sets {
                Sets::Key(key) if !flag.is_switch() || is_on()? => form.set(flag, key, value)?,
                Sets::AllNamespaces if is_on()? => form.set(flag, Key::Namespace, "*")?,
                Sets::AllObjects => form.all = is_on()?,
                _ => {}
            }
        }
        Ok(form)
    }

    fn set(&mut self, flag: &Flag, key: Key, value: &str) -> Result<()> {
        ensure!(
            key.takes_several() || !self.given.contains(&key),
            "{} is given twice, or beside a flag that sets the same thing",
            flag.spellings()
        );
        self.given.push(key);
        self.flags.set(key, value).with_context(|| flag.spellings())
    }

    /// Whether any flag was given that sets something other than `keys`.
    pub fn has_flags_besides(&self, keys: &[Key]) -> bool {
        self.all || self.given.iter().any(|key| !keys.contains(key))
    }

    pub fn items(&self) -> Result<Vec<Item>> {
        let mut gathered = Gathered::default();
        // No error may quote the stray word, which would be a part of the value.
        ensure!(
            self.flags.url_options.headers.is_empty() || self.words.iter().all(|word| is_url(word)),
            "--header is only for URLs, and takes 'NAME: VALUE' in quotes"
        );
        if !self.flags.manifests.is_empty() {
            ensure!(!self.all, "a manifest takes no --all");
            // This is what a shell makes of `-f *.yaml`.
            if let Some(path) = self.words.iter().find(|word| has_manifest_extension(word.as_ref())) {
                bail!("{} looks like a manifest, which needs its own -f; or name its folder", quote(path));
            }
            gathered.add([Item::of(self.flags.clone())])?;
        }
        match &self.words[..] {
            [kind] if !is_whole_target(kind) => {
                ensure!(!kind.contains(' '), "{} is one argument: give each word as its own", quote(kind));
                let flags = &self.flags;
                ensure!(
                    self.all || !flags.selector.is_empty() || flags.field_selector.is_some() || flags.same_node,
                    "{} needs a name, -l SELECTOR or --all (a URL starts with a scheme, such as tcp://)",
                    quote(kind)
                );
                gathered.add([self.objects(kind, None)])?
            }
            [kind, names @ ..] if !is_whole_target(kind) => {
                gathered.add(names.iter().map(|name| self.objects(kind, Some(name))))?
            }
            words => gathered.add(words.iter().map(|word| self.slashed(word)))?,
        }
        Ok(gathered.items)
    }

    fn slashed(&self, word: &str) -> Result<Item> {
        if is_url(word) {
            ensure!(!self.all, "a URL takes no --all");
            // Beside objects, a namespace is meant for them.
            let beside_objects = !self.flags.manifests.is_empty() || self.words.iter().any(|other| !is_url(other));
            let mut draft = self.flags_for_a_word();
            if beside_objects {
                draft.namespace = None;
            }
            draft.set(Key::Url, word)?;
            return Item::of(draft);
        }
        let (kind, name) =
            word.split_once('/').with_context(|| format!("{} needs its kind, as in KIND/NAME", quote(word)))?;
        self.objects(kind, Some(name))
    }

    fn objects(&self, kind: &str, name: Option<&str>) -> Result<Item> {
        let mut draft = self.flags_for_a_word();
        if let Some(name) = name {
            ensure!(!self.all, "--all cannot be combined with a name");
            ensure!(!name.contains('/'), "{} follows a kind: write either KIND NAME... or KIND/NAME...", quote(name));
            draft.set(Key::Name, name).context("name")?;
        }
        draft.set(Key::Kind, kind).context("kind")?;
        Item::of(draft)
    }

    /// The flags, less those that make a manifest an item of its own.
    fn flags_for_a_word(&self) -> Draft {
        let recursive = self.flags.recursive && self.flags.manifests.is_empty();
        Draft { manifests: Vec::new(), recursive, ..self.flags.clone() }
    }
}

fn is_url(word: &str) -> bool {
    word.contains("://") || word.starts_with("${")
}

/// As against a kind, which names may follow.
fn is_whole_target(word: &str) -> bool {
    word.contains('/') || is_url(word)
}
