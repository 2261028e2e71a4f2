//! `-f`: the objects of a manifest as targets.
//!
//! `input` reads whole objects, one at a time, and knows nothing of targets. `entry` keeps a few hundred bytes of each.
//! Some defaults depend on the other objects, so `defaults` applies them once all have been read.

mod annotations;
mod defaults;
mod entry;
pub mod input;
mod pieces;
#[cfg(test)]
mod tests;

use super::draft::Draft;
use super::limits::Memory;
use crate::model::rule::Rules;
use crate::model::target::{Namespace, Target};
use anyhow::{Result, ensure};
use entry::Entry;
use input::Input;
use std::collections::BTreeMap;

/// The paths that one item of the configuration names, with the flags beside them.
#[derive(Clone)]
pub struct Manifest(Box<Draft>);

impl Manifest {
    pub(super) fn new(flags: Draft) -> Result<Self> {
        ensure!(flags.namespace != Some(Namespace::All), "a manifest's objects are each in one namespace, not in all");
        flags.criteria()?;
        let mut rest = flags.clone();
        (rest.manifests, rest.recursive, rest.namespace, rest.selector) = Default::default();
        (rest.checks, rest.any_of, rest.fail_on, rest.assume_done_after, rest.cluster_scoped) = Default::default();
        ensure!(
            rest == Draft::default(),
            "a manifest takes only recursive, namespace, selector, for, forAny, failOn, assumeDoneAfter and clusterScoped"
        );
        Ok(Manifest(Box::new(flags)))
    }
}

/// Reads the manifests of a run, which share the limits.
pub struct Reader<'a> {
    rules: &'a Rules,
    /// The namespace of targets that name none, if it is known before there is a cluster to ask.
    default_namespace: Option<&'a str>,
    input: Input,
    memory: Memory,
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a Rules, default_namespace: Option<&'a str>) -> Self {
        Reader { rules, default_namespace, input: Input::default(), memory: Memory::default() }
    }

    pub fn targets(&mut self, Manifest(flags): &Manifest) -> Result<Vec<Target>> {
        let (mut entries, mut places) = (Vec::new(), BTreeMap::new());
        for path in &flags.manifests {
            self.input.read(path, flags.recursive, &mut |object| {
                let entry = Entry::of(object, flags, self.default_namespace)?;
                self.memory.spend(entry.memory())?;
                // Of two copies of an object, `kubectl apply` leaves the later one.
                match *places.entry(entry.identity.clone()).or_insert(entries.len()) {
                    place if place < entries.len() => entries[place] = entry,
                    _ => entries.push(entry),
                }
                Ok(())
            })?;
        }
        Ok(defaults::targets(entries, flags, self.rules))
    }
}
