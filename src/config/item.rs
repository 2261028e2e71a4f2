//! One thing that the configuration names.

use super::limits::{Memory, refuse_too_many};
use super::{keys::Keys, manifest::Manifest};
use crate::model::target::Target;
use anyhow::{Result, ensure};

pub enum Item {
    Target(Box<Target>),
    /// It is read only once all the configuration has been found sound, since standard input can be read only once.
    Manifest(Manifest),
}

/// Short text can make large targets: each name of a short form gets all its checks, and an alias repeats its anchor.
#[derive(Default)]
pub struct Items {
    pub list: Vec<Item>,
    memory: Memory,
}

impl Items {
    pub fn add(&mut self, keys: Keys) -> Result<()> {
        if !keys.manifest.paths.is_empty() {
            self.list.push(Item::Manifest(Manifest::new(keys)?));
            return refuse_too_many(self.list.len());
        }
        ensure!(!keys.manifest.recursive, "recursive is for a folder of manifests, which -f or manifest names");
        ensure!(keys.manifest.compare.is_none(), "compare is for a manifest, which -f or manifest names");
        ensure!(keys.manifest.skip.is_empty(), "skip is for a manifest, which -f or manifest names");
        self.add_target(keys.into_target()?)
    }

    pub fn add_target(&mut self, target: Target) -> Result<()> {
        self.memory.spend_on(&target)?;
        self.list.push(Item::Target(Box::new(target)));
        refuse_too_many(self.list.len())
    }
}
