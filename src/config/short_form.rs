//! Targets in kubectl's words: `job/migrate`, `pod -l app=db -n data`, `rollout status deploy web`.

use super::keys::{Keys, ManifestKeys};
use super::{arguments, connection::Connection, item::Items, limits::refuse_too_many, scalar::parse, settings};
use crate::manifest::has_manifest_extension;
use crate::model::target::Namespace;
use crate::probe::url;
use crate::text::quote;
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Command, FromArgMatches};
use std::ffi::OsString;

#[derive(Args, Clone, Default, PartialEq)]
pub struct ShortForm {
    #[arg(value_name = "TARGET", hide = true)]
    words: Vec<String>,
    /// Every object of the kind
    #[arg(long, help_heading = "Which objects")]
    all: bool,
    /// Look in every namespace
    #[arg(short = 'A', long, help_heading = "Which objects")]
    all_namespaces: bool,
    #[arg(short, long, hide = true)]
    kustomize: Option<String>,
    #[command(flatten)]
    pub keys: Keys,
}

/// Reads the short forms of a file, with one parser for them all.
pub struct Parser(Command);

impl Default for Parser {
    fn default() -> Self {
        Parser(arguments::as_in_kubectl(ShortForm::augment_args(Command::new("readygate").disable_help_flag(true))))
    }
}

impl Parser {
    pub fn add(&mut self, line: &str, items: &mut Items) -> Result<()> {
        let words = shell_words::split(line).ok().context("a quote is not closed")?;
        let words: Vec<OsString> = words.into_iter().map(OsString::from).collect();
        let form = ShortForm::from_arg_matches(&arguments::parse(&mut self.0, &words, advice)?)?;
        ensure!(form.has_targets(), "a short form starts with a kind or a URL, as in job/migrate");
        form.add_to(items)
    }
}

fn advice(flag: &str) -> Option<String> {
    let long = if flag == "-o" { "--output" } else { flag };
    let variable = format!("WAIT_{}", long.trim_start_matches('-').replace('-', "_").to_uppercase());
    if settings::names().contains(&variable) {
        return Some(format!("is for all targets: set {variable}"));
    }
    let connection = Connection::augment_args(Command::new("readygate"));
    let is_of_the_line = flag == "--exec" || connection.get_arguments().any(|arg| arguments::is_spelt(arg, flag));
    is_of_the_line.then(|| "is only for the command line".into())
}

impl ShortForm {
    pub fn is_rollout_status(&self) -> bool {
        matches!(&self.words[..], [rollout, status, ..] if rollout == "rollout" && status == "status")
    }

    /// Less kubectl's verb, so that what follows `kubectl` can be pasted.
    pub fn words(&self) -> &[String] {
        match &self.words[..] {
            [_, _, rest @ ..] if self.is_rollout_status() => rest,
            [wait, rest @ ..] if wait == "wait" => rest,
            words => words,
        }
    }

    pub fn has_targets(&self) -> bool {
        !self.words().is_empty() || !self.keys.manifest.paths.is_empty() || self.kustomize.is_some()
    }

    pub fn named_namespace(&self) -> Option<&str> {
        if let Some(Namespace::Named(namespace)) = &self.keys.objects.namespace { Some(namespace) } else { None }
    }

    /// Whether it says anything besides a verb and `-n`.
    pub fn is_blank(&self) -> bool {
        let mut blank = ShortForm { words: self.words.clone(), ..ShortForm::default() };
        blank.keys.objects.namespace = self.named_namespace().map(|name| Namespace::Named(name.to_owned()));
        self.words().is_empty() && *self == blank
    }

    pub fn add_to(&self, items: &mut Items) -> Result<()> {
        if let Some(joined) = url::join_keywords(self.words()) {
            return ShortForm {
                words: vec![joined],
                keys: self.keys.clone(),
                kustomize: self.kustomize.clone(),
                ..*self
            }
            .add_to(items);
        }
        let (words, mut keys) = (self.words(), self.keys.clone());
        self.refuse_slips()?;
        if self.all_namespaces {
            keys.objects.namespace = Some(Namespace::All);
        }
        if !keys.manifest.paths.is_empty() {
            items.add(keys.clone())?;
            keys.manifest = ManifestKeys::default();
        }
        match words {
            [kind] if !is_whole_target(kind) => {
                let objects = &keys.objects;
                let is_narrowed = objects.selector.is_some() || objects.field_selector.is_some() || objects.same_node;
                ensure!(!kind.contains(' '), "{} is one argument: give each word as its own", quote(kind));
                ensure!(
                    is_narrowed || self.all || self.is_rollout_status(),
                    "{} needs a name, -l SELECTOR or --all (a URL starts with a scheme, such as tcp://)",
                    quote(kind)
                );
                keys.objects.kind = vec![parse(kind).context("kind")?];
                items.add(keys)
            }
            [kind, names @ ..] if !is_whole_target(kind) => {
                names.iter().try_for_each(|name| items.add(self.named(&keys, kind, name)?))
            }
            _ => words.iter().try_for_each(|word| items.add(self.whole_target(&keys, word)?)),
        }
    }

    fn refuse_slips(&self) -> Result<()> {
        let (words, keys) = (self.words(), &self.keys);
        refuse_too_many(words.len().saturating_sub(1))?;
        if let Some(folder) = &self.kustomize {
            bail!("-k is not read: use kubectl kustomize {} | readygate -f -", quote(folder));
        }
        ensure!(!self.all_namespaces || keys.objects.namespace.is_none(), "-A is given beside -n");
        let waits_for_ready = keys.checks.asks_nothing() && !words.iter().any(|word| is_url(word));
        ensure!(waits_for_ready || !self.is_rollout_status(), "rollout status waits for objects to be ready: use wait");
        // In these two, no error may quote the stray word, which would be a part of a secret.
        let has_stray_word = !words.iter().all(|word| is_url(word));
        ensure!(
            keys.url.headers.is_empty() || !has_stray_word,
            "--header is only for URLs, and takes 'NAME: VALUE' in quotes"
        );
        let mut after_a_url = words.iter().skip_while(|word| !word.contains(':')).skip(1);
        ensure!(
            !after_a_url.any(|word| word.contains('@') && !word.contains('/')),
            "a URL has a space in it: its user and password need %-escapes, such as %20 for a space and %2F for /"
        );
        if !keys.manifest.paths.is_empty() {
            ensure!(!self.all, "a manifest takes no --all");
            // This is what a shell makes of `-f *.yaml`.
            if let Some(path) = words.iter().find(|word| has_manifest_extension(word.as_ref())) {
                bail!("{} looks like a manifest, which needs its own -f; or put the pattern in quotes", quote(path));
            }
        }
        Ok(())
    }

    fn whole_target(&self, keys: &Keys, word: &str) -> Result<Keys> {
        if !is_url(word) {
            let Some((kind, name)) = word.split_once('/') else {
                bail!("{} needs its kind, as in KIND/NAME", quote(word))
            };
            return self.named(keys, kind, name);
        }
        ensure!(!self.all, "a URL takes no --all");
        let mut keys = keys.clone();
        // Beside objects, a namespace is meant for them.
        if !self.keys.manifest.paths.is_empty() || !self.words().iter().all(|other| is_url(other)) {
            keys.objects.namespace = None;
        }
        keys.url.url = Some(parse(word)?);
        Ok(keys)
    }

    fn named(&self, keys: &Keys, kind: &str, name: &str) -> Result<Keys> {
        ensure!(!self.all, "--all cannot be combined with a name");
        ensure!(!name.contains('/'), "{} follows a kind: write either KIND NAME... or KIND/NAME...", quote(name));
        let mut keys = keys.clone();
        keys.objects.name = Some(parse(name).context("name")?);
        keys.objects.kind = vec![parse(kind).context("kind")?];
        Ok(keys)
    }
}

fn is_url(word: &str) -> bool {
    word.contains("://") || word.starts_with("${") || url::is_connection_string(word)
}

/// As against a kind, which names may follow.
fn is_whole_target(word: &str) -> bool {
    word.contains('/') || is_url(word)
}
