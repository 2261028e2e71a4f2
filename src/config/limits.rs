//! How much configuration is too much.

use crate::k8s::selector::Selector;
use crate::model::{check::Check, target::Target};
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

/// What the targets so far take.
#[derive(Default)]
pub struct Memory {
    bytes: usize,
    /// The names of a short form share theirs.
    last_selector: Selector,
}

impl Memory {
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        let limit = MAX_MEMORY >> 20;
        ensure!(self.bytes <= MAX_MEMORY, "the targets take more than the limit of {limit} MiB in memory");
        Ok(())
    }

    pub fn spend_on(&mut self, target: &Target) -> Result<()> {
        /// Text is kept in the target, in its name, and in a request or a reason.
        const COPIES: usize = 3;
        const PATH_STEP: usize = 96;
        const REQUIREMENT: usize = 400;
        const VALUE: usize = 64;
        if let Some(query) = target.query().filter(|query| !query.selector.is_a_copy_of(&self.last_selector)) {
            self.last_selector = query.selector.clone();
            self.spend(query.selector.requirements().map(|it| REQUIREMENT + VALUE * it.values().count()).sum())?;
        }
        let text: usize = target.criteria.all_checks().map(|check| check.spelling(false).len()).sum();
        let paths = target.criteria.all_checks().flat_map(Check::paths);
        let steps: usize = paths.map(|path| path.to_string().matches(['.', '[', ',']).count()).sum();
        self.spend(COPIES * text.max(target.to_string().len()) + PATH_STEP * steps)
    }
}
