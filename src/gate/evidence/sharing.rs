//! Hundreds of targets may match the same objects. Those to which the evidence means the same keep one record of it.

use super::{Evidence, Topic};
use crate::model::fact::{Details, Fact, Judgement};

impl Evidence {
    /// The topic under which the target at `slot` keeps its evidence on `fact`: that of the first target that is alike.
    ///
    /// If that one ceases to be, the next starts with no evidence, as a gate that has just begun does.
    pub fn shared_topic(&mut self, own: Topic, slot: usize, fact: &Fact) -> Topic {
        let (view, ours) = (&self.plan.views[own.view], &self.plan.targets[own.target]);
        // For these, the manifest or a join has a say too.
        if ours.from_manifest.is_some() || matches!(fact.details, Details::PodOfJob { .. }) {
            return own;
        }
        let is_alike = |earlier: &usize| {
            let theirs = &self.plan.targets[view.uses[*earlier].target];
            are_alike(&fact.judgements[*earlier], &fact.judgements[slot])
                && theirs.from_manifest.is_none()
                && theirs.revision == ours.revision
                && theirs.criteria.min_replicas == ours.criteria.min_replicas
                && theirs.criteria.is_deletion() == ours.criteria.is_deletion()
                && self.plan.asks_drained(theirs, view) == self.plan.asks_drained(ours, view)
        };
        match (0..slot).find(is_alike).map(|earlier| view.uses[earlier].target) {
            Some(target) if target != own.target => {
                self.forget(&own);
                Topic { target, ..own }
            }
            _ => own,
        }
    }
}

/// But for their reasons.
fn are_alike(one: &Judgement, other: &Judgement) -> bool {
    match (one, other) {
        (Judgement::Verdict(one), Judgement::Verdict(other))
        | (Judgement::AskPods(one), Judgement::AskPods(other))
        | (Judgement::AskWorkloads(one), Judgement::AskWorkloads(other)) => {
            (one.state, one.caveat) == (other.state, other.caveat)
        }
        _ => false,
    }
}
