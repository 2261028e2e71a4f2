//! Adds up the places where targets and rules are written. The gate and `lint` both come through here.

use super::command_line::{CommandLine, Gate};
use super::item::{Item, Items};
use super::limits::{MAX_BYTES, refuse_too_long};
use super::{document, entrypoint::Entrypoint, manifest, rules, settings::Settings, variables::Variables, warnings};
use crate::model::{criteria::Rules, output::Output, target::Target};
use crate::text::{nearest, secrets};
use crate::{input::files, k8s::kind::KindRef, readiness};
use anyhow::{Context, Result, bail, ensure};
use clap::CommandFactory;
use std::ffi::OsString;

pub struct Configuration {
    /// Empty only if we were started as kubernetes-entrypoint, or if `files` left some unread.
    pub targets: Vec<Target>,
    pub exec: Option<Exec>,
}

/// What to become after a pass.
pub struct Exec {
    /// The program, and then its arguments.
    pub words: Vec<OsString>,
    pub is_of_entrypoint: bool,
}

#[derive(Clone, Copy)]
pub enum Files<'a> {
    OnThisMachine,
    /// A container's, as far as a manifest shows them. Its own manifests are not read.
    Mounted(&'a dyn Fn(&str) -> Option<String>),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "no targets: set WAIT_FOR or WAIT_FOR_FILE, or name some, as in `readygate deploy/db` or `-f deploy/` (see --help)"
)]
pub struct NoTargets;

pub fn load(
    gate: &Gate,
    settings: &Settings,
    variables: &Variables,
    files: Files,
    warn: &dyn Fn(&str),
) -> Result<Configuration> {
    let mut items = Items::default();
    if let Some(text) = &settings.targets {
        document::read(text, &mut items).context("WAIT_FOR")?;
    }
    if let Some(path) = &settings.for_file {
        let read = files.read(path).and_then(|text| text.map_or(Ok(()), |text| document::read(&text, &mut items)));
        read.with_context(|| format!("{} {}", settings.source("for_file"), secrets::path(path)))?;
    }
    if gate.form.has_targets() {
        add_command_line(gate, &mut items)?;
    }
    let entrypoint = Entrypoint::of(variables);
    if let Some(entrypoint) = &entrypoint {
        entrypoint.add_to(&mut items, warn)?;
    }
    // Charts keep that tool in Pods that depend on nothing.
    let may_have_none = entrypoint.as_ref().is_some_and(|it| it.is_our_name) || settings.for_file.is_some();
    ensure!(may_have_none || !items.list.is_empty(), NoTargets);

    let rules = load_rules(settings, files, warn)?;
    let mut targets = read_manifests(items.list, &rules, settings, files)?;
    for target in &mut targets {
        if target.query().is_some() {
            target.criteria.rules = rules.clone();
        }
        warnings::about(target, settings.timeout).iter().for_each(|warning| warn(warning));
    }
    if settings.output.as_ref().is_some_and(Output::may_print_secret_data)
        && let Some(target) = targets.iter().find(|target| is_of_secrets(target))
    {
        bail!(
            "{}: the template may lead into the data of {target:#}, which is never printed",
            settings.source("output")
        );
    }
    let exec = match entrypoint {
        Some(entrypoint) if gate.exec.is_empty() => Exec { words: entrypoint.command()?, is_of_entrypoint: true },
        _ => Exec { words: gate.exec.clone(), is_of_entrypoint: false },
    };
    Ok(Configuration { targets, exec: Some(exec).filter(|exec| !exec.words.is_empty()) })
}

fn is_of_secrets(target: &Target) -> bool {
    target.query().into_iter().flat_map(|query| &query.kinds).flat_map(KindRef::expand).any(|kind| kind.is("Secret"))
}

fn add_command_line(gate: &Gate, items: &mut Items) -> Result<()> {
    let Err(error) = gate.form.add_to(items) else { return Ok(()) };
    let tree = CommandLine::command();
    let commands = tree.get_subcommands().map(clap::Command::get_name);
    match gate.form.words().first().and_then(|first| nearest(first, commands).filter(|meant| meant != first)) {
        Some(meant) => bail!("unknown command: did you mean {meant}?"),
        None => Err(error.context("the command line")),
    }
}

/// Puts the targets of each manifest in its place.
fn read_manifests(items: Vec<Item>, rules: &Rules, settings: &Settings, files: Files) -> Result<Vec<Target>> {
    let (mut targets, mut has_read_one) = (Vec::new(), false);
    let mut reader = manifest::Reader::new(rules, settings.namespace.as_deref());
    for item in items {
        match (item, files) {
            (Item::Target(target), _) => targets.push(*target),
            (Item::Manifest(manifest), Files::OnThisMachine) => {
                targets.extend(reader.targets(&manifest)?);
                has_read_one = true;
            }
            (Item::Manifest(_), Files::Mounted(_)) => {}
        }
    }
    ensure!(
        !has_read_one || !targets.is_empty(),
        "no targets: every object in the manifest is left out, by an annotation or by the selector"
    );
    Ok(targets)
}

pub fn load_rules(settings: &Settings, files: Files, warn: &dyn Fn(&str)) -> Result<Rules> {
    let mut rules = settings.rules.as_deref().map_or(Ok(Vec::new()), rules::parse).context("WAIT_RULES")?;
    if let Some(path) = &settings.rules_file {
        let read = files.read(path).and_then(|text| text.as_deref().map_or(Ok(Vec::new()), rules::parse));
        rules.extend(read.with_context(|| format!("{} {}", settings.source("rules_file"), secrets::path(path)))?);
    }
    rules.iter().flat_map(warnings::about_rule).for_each(|warning| warn(&warning));
    readiness::rules::distinct(rules)
}

impl Files<'_> {
    /// `None` if only the cluster knows what is in it.
    fn read(self, path: &str) -> Result<Option<String>> {
        if let Files::Mounted(read) = self {
            return Ok(read(path));
        }
        let bytes = files::read_at_most(path.as_ref(), MAX_BYTES + 1)?;
        refuse_too_long(bytes.len())?;
        // A byte order mark selects the UTF-16 that Windows PowerShell writes.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!is_malformed && !text.contains('\0'), "the file is not UTF-8; save it as UTF-8");
        Ok(Some(text.into_owned()))
    }
}
