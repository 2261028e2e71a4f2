//! What the gate can show of its matched sets, for the report and for explaining.

use super::member::{Member, Presence};
use super::{Gate, tracker::Part, view::ViewStatus};
use crate::k8s::resource::Resource;
use crate::model::{fact::Entry, verdict::State};
use std::{collections::BTreeSet, rc::Rc};

/// A target that does not hold, in enough detail to look for causes.
pub struct Blocked {
    pub target: usize,
    /// The worst few of each kind.
    pub blockers: Vec<Entry>,
    /// How many blockers there are in all, and how many of those are Pods.
    pub total: usize,
    pub pods: usize,
    /// Objects that match but do not count, where nothing else matches.
    pub left_out: Vec<Entry>,
    /// The views that were served and matched nothing, though the target needs a match there.
    pub unmatched: Vec<(usize, Rc<Resource>)>,
}

impl Gate {
    fn entry(&self, part: &Part, member: &Member) -> Option<Entry> {
        Some(Entry {
            resource: self.views[part.view].resource.clone()?,
            fact: member.fact.clone(),
            verdict: member.verdict(),
        })
    }

    /// Every object that counts for `target`, as last seen, by kind and then by name.
    pub fn inventory(&self, target: usize) -> impl Iterator<Item = Entry> {
        self.trackers[target].distinct_parts().flat_map(move |part| {
            let counted: BTreeSet<&Member> =
                part.matched.members().filter(|member| member.presence != Presence::LeftOut).collect();
            counted.into_iter().filter_map(move |member| self.entry(part, member))
        })
    }

    fn synced_parts(&self, target: usize) -> impl Iterator<Item = &Part> {
        self.trackers[target].distinct_parts().filter(|part| matches!(self.views[part.view].status, ViewStatus::Synced))
    }

    /// The failed and pending targets, failed ones first, with at most `sample` objects of each kind.
    pub fn blocked(&self, sample: usize) -> Vec<Blocked> {
        let in_state =
            |state: State| (0..self.verdicts.len()).filter(move |target| self.verdicts[*target].state == state);
        in_state(State::Failed)
            .chain(in_state(State::Pending))
            .map(|target| self.blocked_target(target, sample))
            .collect()
    }

    fn blocked_target(&self, target: usize, sample: usize) -> Blocked {
        let empty_entry = self
            .assessor(target)
            .unmatched()
            .filter(|_| !self.plan.targets[target].criteria.is_deletion())
            .map(|part| part.entry);
        let mut blocked =
            Blocked { target, blockers: Vec::new(), total: 0, pods: 0, left_out: Vec::new(), unmatched: Vec::new() };
        for part in self.synced_parts(target) {
            let blockers = part.matched.counted() - part.matched.ready();
            let is_of_pods = self.views[part.view].resource.as_ref().is_some_and(|resource| resource.is("Pod"));
            blocked.total += blockers;
            blocked.pods += if is_of_pods { blockers } else { 0 };
            blocked.blockers.extend(part.matched.blockers().take(sample).filter_map(|member| self.entry(part, member)));
            if empty_entry == Some(part.entry) {
                blocked
                    .left_out
                    .extend(part.matched.members().take(sample).filter_map(|member| self.entry(part, member)));
                blocked.unmatched.extend(self.views[part.view].resource.clone().map(|resource| (part.view, resource)));
            }
        }
        blocked
    }
}
