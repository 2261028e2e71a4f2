//! `-f`: the objects of a manifest as targets.
//!
//! `entry` keeps digests of what each object runs, and little else. Some defaults depend on the other objects, so `defaults` applies
//! them once all have been read.

mod annotations;
mod defaults;
mod entry;
#[cfg(test)]
mod tests;

use super::keys::{Keys, Objects, UrlKeys};
use super::{limits::Memory, skip::Skip};
use crate::manifest;
use crate::model::criteria::Rules;
use crate::model::target::{Namespace, Target};
use crate::readiness::gitops::HAVE_REVISIONS;
use crate::text::{nearest, quote};
use anyhow::{Result, bail, ensure};
use entry::Entry;
use std::collections::BTreeMap;

/// The paths that one item of the configuration names, with the keys beside them.
pub struct Manifest(Box<Keys>);

impl Manifest {
    pub fn new(keys: Keys) -> Result<Self> {
        let Objects { namespace, selector, cluster_scoped, .. } = keys.objects.clone();
        ensure!(namespace != Some(Namespace::All), "a manifest's objects are each in one namespace, not in all");
        keys.checks.criteria(None)?;
        ensure!(
            keys.objects == Objects { namespace, selector, cluster_scoped, ..Objects::default() }
                && keys.url == UrlKeys::default()
                && keys.thresholds.min_objects.is_none()
                && keys.thresholds.min_replicas.is_none(),
            "a manifest takes only recursive, compare, skip, namespace, selector, for, forAny, failOn, revision, assumeDoneAfter and clusterScoped"
        );
        Ok(Manifest(Box::new(keys)))
    }
}

/// Reads the manifests of a run, which share the limits.
pub struct Reader<'a> {
    rules: &'a Rules,
    /// The namespace of targets that name none, if it is known before there is a cluster to ask.
    default_namespace: Option<&'a str>,
    input: manifest::Reader,
    memory: Memory,
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a Rules, default_namespace: Option<&'a str>) -> Self {
        Reader { rules, default_namespace, input: manifest::Reader::default(), memory: Memory::default() }
    }

    pub fn targets(&mut self, Manifest(flags): &Manifest) -> Result<Vec<Target>> {
        let (mut entries, mut places) = (Vec::new(), BTreeMap::new());
        for path in &flags.manifest.paths {
            self.input.read(path, flags.manifest.recursive, &mut |object| {
                let entry = Entry::of(&object, flags, self.default_namespace)?;
                self.memory.spend(entry.memory())?;
                entry.target.iter().try_for_each(|target| self.memory.spend_on(target))?;
                // Of two copies of an object, `kubectl apply` leaves the later one.
                match *places.entry(entry.identity.clone()).or_insert(entries.len()) {
                    place if place < entries.len() => entries[place] = entry,
                    _ => entries.push(entry),
                }
                Ok(())
            })?;
        }
        flags.manifest.skip.iter().try_for_each(|skip| refuse_if_unmatched(skip, &entries))?;
        let targets = defaults::targets(entries, flags, self.rules);
        ensure!(
            !targets.is_empty() || flags.manifest.skip.is_empty(),
            "skip leaves nothing of the manifest to wait for"
        );
        if let Some(revision) = flags.thresholds.revision.as_ref().filter(|revision| *revision != "0") {
            let is_used = targets.iter().any(|target| target.revision.is_some());
            ensure!(
                is_used,
                "nothing in the manifest can be at revision {}: that is for {HAVE_REVISIONS}",
                quote(revision)
            );
        }
        Ok(targets)
    }
}

/// The object may have been renamed, and would then be waited for again with no word of why.
fn refuse_if_unmatched(skip: &Skip, entries: &[Entry]) -> Result<()> {
    let objects = || entries.iter().map(|entry| &entry.identity);
    if objects().any(|it| skip.is_for(&it.group, &it.kind, &it.name)) {
        return Ok(());
    }
    let of_its_kind = || objects().filter(|it| skip.is_for_kind(&it.group, &it.kind));
    let near_name = nearest(&skip.name, of_its_kind().map(|it| it.name.as_str()));
    let meant = of_its_kind().find(|it| Some(&*it.name) == near_name).or(objects().find(|it| it.name == skip.name));
    let advice = meant.map(|it| format!(": did you mean {}/{}?", it.kind.to_lowercase(), it.name)).unwrap_or_default();
    bail!("skip {} matches no object of the manifest{advice}", quote(&skip.written))
}
