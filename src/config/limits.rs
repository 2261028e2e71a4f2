//! How much configuration is too much.

use super::sources::Item;
use crate::model::check::Check;
use crate::model::target::Target;
use anyhow::{Result, ensure};

pub const MAX_BYTES: usize = 1 << 20;
const MAX_TARGETS: usize = 500;
const MAX_MEMORY: usize = 40 << 20;

pub fn refuse_too_long(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "the configuration is larger than the limit of 1 MiB");
    Ok(())
}

pub fn refuse_too_many(targets: usize) -> Result<()> {
    ensure!(targets <= MAX_TARGETS, "there are more targets than the limit of {MAX_TARGETS}");
    Ok(())
}

/// Targets as they are read. Short text can make large ones: each name of a short form gets all its checks, and an
/// alias repeats its anchor.
#[derive(Default)]
pub struct Gathered {
    pub items: Vec<Item>,
    memory: Memory,
}

/// What the targets so far take, in bytes.
#[derive(Default)]
pub struct Memory(usize);

impl Memory {
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.0 += bytes;
        ensure!(self.0 <= MAX_MEMORY, "the targets take more than the limit of {} MiB in memory", MAX_MEMORY >> 20);
        Ok(())
    }
}

impl Gathered {
    /// Adds the items of one short form or mapping, which share their selector.
    pub fn add(&mut self, items: impl IntoIterator<Item = Result<Item>>) -> Result<()> {
        for (index, item) in items.into_iter().enumerate() {
            let item = item?;
            if let Item::Target(target) = &item {
                self.memory.spend(memory_of(target) + if index == 0 { memory_of_selector(target) } else { 0 })?;
            }
            self.items.push(item);
            refuse_too_many(self.items.len())?;
        }
        Ok(())
    }
}

pub fn memory_of(target: &Target) -> usize {
    /// Text is kept in the target, in its name, and in a request or a reason.
    const COPIES: usize = 3;
    const PATH_STEP: usize = 96;
    let text = target.criteria.all_checks().map(|check| check.spelling(false).len()).sum::<usize>();
    let paths = target.criteria.all_checks().flat_map(Check::paths);
    let steps: usize = paths.map(|path| path.to_string().matches(['.', '[', ',']).count()).sum();
    COPIES * text.max(target.to_string().len()) + PATH_STEP * steps
}

fn memory_of_selector(target: &Target) -> usize {
    const REQUIREMENT: usize = 400;
    const VALUE: usize = 64;
    let requirements = target.query().into_iter().flat_map(|query| query.selector.requirements());
    requirements.map(|requirement| REQUIREMENT + VALUE * requirement.values().count()).sum()
}
