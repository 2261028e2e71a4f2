//! Ends a run whose matched sets would outgrow its memory, before they do.

use super::Gate;
use crate::model::update::Change;
use crate::plan::check_pairs;
use std::collections::BTreeMap;

/// The pairs of a target and an object, as of each view's last update.
#[derive(Default)]
pub struct Capacity {
    by_view: BTreeMap<usize, usize>,
    total: usize,
}

impl Capacity {
    /// Replaces `change` with a fatal error if `gate` has no room for it.
    pub fn admit(&mut self, gate: &Gate, view: usize, change: &mut Change) {
        let pairs = match change {
            Change::Listed { objects, .. } => objects.iter().map(|fact| fact.judgements.len()).sum(),
            Change::Applied(_) | Change::Deleted(_) => {
                let parts = gate.plan.views[view].uses.iter().flat_map(|usage| &gate.trackers[usage.target].parts);
                parts.filter(|part| part.view == view).map(|part| part.matched.size()).sum()
            }
            _ => return,
        };
        self.total = self.total + pairs - self.by_view.insert(view, pairs).unwrap_or(0);
        if let Err(refusal) = check_pairs(self.total) {
            *change = Change::Fatal(refusal);
        }
    }
}
