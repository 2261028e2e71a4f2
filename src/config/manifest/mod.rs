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
use super::limits::Memory;
use crate::manifest;
use crate::model::criteria::Rules;
use crate::model::target::{Namespace, Target};
use crate::{readiness::gitops::HAVE_REVISIONS, text::quote};
use anyhow::{Result, ensure};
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
            "a manifest takes only recursive, compare, namespace, selector, for, forAny, failOn, revision, assumeDoneAfter and clusterScoped"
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
        let targets = defaults::targets(entries, flags, self.rules);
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
