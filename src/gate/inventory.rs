//! What the gate can show of its matched sets, for the report and for explaining.

use super::member::{Member, Presence};
use super::{Gate, tracker::Part, view::ViewStatus};
use crate::k8s::resource::Resource;
use crate::model::fact::{Entry, Fact};
use crate::model::update::FRESH;
use crate::model::verdict::{Caveat, State};
use std::{collections::BTreeSet, rc::Rc, time::Duration};

/// A target that does not hold, in enough detail to look for causes.
#[derive(Default)]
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
    /// It is a manifest's, and none of the objects that manifests put in a namespace is there.
    pub is_all_absent: bool,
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
        self.trackers[target].distinct_parts().flat_map(move |part| self.counted(part))
    }

    fn counted(&self, part: &Part) -> impl Iterator<Item = Entry> {
        let counted: BTreeSet<&Member> =
            part.matched.members().filter(|member| member.presence != Presence::LeftOut).collect();
        counted.into_iter().filter_map(move |member| self.entry(part, member))
    }

    /// The objects that hold, each once, in the order in which their kinds were given.
    pub fn passed(&self) -> Vec<Entry> {
        let (mut passed, mut seen) = (Vec::new(), BTreeSet::new());
        for tracker in &self.trackers {
            for entry in 0..tracker.parts.len() {
                let objects = tracker.distinct_parts().filter(|it| it.entry == entry).flat_map(|it| self.counted(it));
                // An aggregated server's objects may have no uid.
                let is_new =
                    |it: &Entry| seen.insert(format!("{} {}", it.resource.label(it.fact.key.name()), it.fact.uid));
                passed.extend(objects.filter(|it| it.verdict.is_ready()).filter(is_new));
            }
        }
        passed
    }

    /// The Jobs that are awaited. One that is not yet what its manifest says is the last release's.
    pub fn jobs(&self) -> Vec<Rc<Fact>> {
        let targets = (0..self.trackers.len()).filter(|target| !self.plan.targets[*target].criteria.is_deletion());
        let parts = targets.flat_map(|target| self.trackers[target].distinct_parts());
        let of_jobs = parts.filter(|part| self.views[part.view].resource.as_ref().is_some_and(|it| it.is("Job")));
        let jobs = of_jobs.flat_map(|part| self.counted(part));
        jobs.filter(|job| job.verdict.caveat != Some(Caveat::Differs)).map(|job| job.fact).collect()
    }

    /// When `target` last turned ready, if it is.
    pub fn ready_since(&self, target: usize) -> Option<Duration> {
        self.verdicts[target].is_ready().then_some(self.since[target])
    }

    /// Whether it turned ready well after the first answers came.
    pub fn was_slow(&self, target: usize) -> bool {
        self.ready_since(target).zip(self.first_heard_at).is_some_and(|(since, heard_at)| since > heard_at + FRESH)
    }

    fn are_manifests_absent(&self) -> bool {
        let of_manifests = (0..self.trackers.len()).filter(|it| self.plan.targets[*it].from_manifest.is_some());
        let mut parts = of_manifests.flat_map(|target| &self.trackers[target].parts);
        parts.all(|part| {
            let view = &self.views[part.view];
            view.resource.as_ref().is_some_and(|it| !it.namespaced) || view.is_known() && !part.matched.ever_matched
        })
    }

    fn synced_parts(&self, target: usize) -> impl Iterator<Item = &Part> {
        self.trackers[target].distinct_parts().filter(|part| matches!(self.views[part.view].status, ViewStatus::Synced))
    }

    /// The failed and pending targets, failed ones first, with at most `sample` objects of each kind.
    pub fn blocked(&self, sample: usize) -> Vec<Blocked> {
        let in_state =
            |state: State| (0..self.verdicts.len()).filter(move |target| self.verdicts[*target].state == state);
        let is_all_absent = self.are_manifests_absent();
        let blocked = |target: usize| Blocked {
            is_all_absent: is_all_absent && self.plan.targets[target].from_manifest.is_some(),
            ..self.blocked_target(target, sample)
        };
        in_state(State::Failed).chain(in_state(State::Pending)).map(blocked).collect()
    }

    fn blocked_target(&self, target: usize, sample: usize) -> Blocked {
        let empty_entry = self
            .assessor(target)
            .unmatched()
            .filter(|_| !self.plan.targets[target].criteria.is_deletion())
            .map(|part| part.entry);
        let mut blocked = Blocked { target, ..Blocked::default() };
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
