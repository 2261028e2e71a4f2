//! Applies the changes in a target's views to its matched sets.

use super::evidence::{Evidence, Topic};
use super::joins::Joins;
use super::matched::Matched;
use super::member::Presence;
use super::view::{ViewState, ViewStatus};
use crate::model::fact::{Fact, Key};
use crate::model::target::Target;
use crate::model::update::{Change, Continuity};
use crate::plan::{Purpose, Source, View};
use std::collections::BTreeSet;
use std::{rc::Rc, time::Duration};

/// All that has a say in a judgement, beside the object itself.
pub struct Sight<'a> {
    pub views: &'a [ViewState],
    pub evidence: &'a mut Evidence,
    pub now: Duration,
}

/// A target's objects of one kind.
pub struct Part {
    target: usize,
    pub view: usize,
    /// The target's place among the uses of the view.
    slot: usize,
    /// Which entry of the target's list of kinds this serves.
    pub entry: usize,
    /// Empty for a URL, or a kind that takes discovery.
    builtin_kind: &'static str,
    /// An earlier part holds the same objects, under another spelling of their kind.
    is_repeat: bool,
    pub matched: Matched,
}

#[derive(Default)]
pub struct Tracker {
    pub parts: Vec<Part>,
    joins: Joins,
    /// Since when every view has been known, without a break.
    pub known_since: Option<Duration>,
}

impl Tracker {
    pub fn follow(&mut self, target: &Target, index: usize, view: &View, slot: usize) {
        self.joins.min_replicas = target.criteria.min_replicas;
        self.joins.can_do_without_slices = target.can_do_without_endpoints();
        let (entry, among_all) = match view.uses[slot].purpose {
            Purpose::Objects { entry, among_all } => (entry, among_all),
            Purpose::Endpoints => return self.joins.slices = Some(index),
            Purpose::Backend => return self.joins.workloads.push(index),
        };
        let builtin_kind = match &view.source {
            Source::Cluster(read) => read.kind.builtin().map_or("", |builtin| builtin.kind),
            _ => "",
        };
        match builtin_kind {
            "Job" if among_all => self.joins.jobs = Some((index, slot)),
            // A name is asked for on purpose, and shows too few of the workloads.
            "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" if among_all && !target.is_named() => {
                self.joins.workloads.push(index)
            }
            _ => {}
        }
        let matched = Matched::new(target);
        // Most targets have one part, and there may be thousands of targets.
        self.parts.reserve_exact(1);
        self.parts.push(Part {
            target: view.uses[slot].target,
            view: index,
            slot,
            entry,
            builtin_kind,
            is_repeat: false,
            matched,
        });
    }

    /// The parts to count, in which no object comes twice.
    pub fn distinct_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| !part.is_repeat)
    }

    /// The views that the target's state rests on. EndpointSlices are among them only while a Service needs them.
    pub fn needed_views(&self) -> impl Iterator<Item = usize> {
        let needs_endpoints = self.parts.iter().any(|part| part.matched.asking_endpoints > 0);
        self.parts.iter().map(|part| part.view).chain(self.joins.slices.filter(|_| needs_endpoints))
    }

    /// The views have taken the change in already. Returns whether a list differed from what we knew.
    pub fn apply(&mut self, view: usize, slot: usize, change: &Change, sight: &mut Sight) -> bool {
        let (views, joins) = (sight.views, &self.joins);
        let touched = &views[view].index.touched;
        let mut differed = false;
        match (self.parts.iter_mut().find(|part| (part.view, part.slot) == (view, slot)), change) {
            (None, _) if joins.slices == Some(view) => {
                // A list may begin or end a time in which the slices are withheld, and touch none of them.
                if joins.can_do_without_slices && change.ends_a_list() {
                    let services = self.parts.iter().flat_map(|part| part.matched.members());
                    let services = services.filter(|it| it.asks_endpoints).map(|it| it.fact.key.clone()).collect();
                    self.follow_slices(&services, sight);
                }
                return self.follow_slices(touched, sight);
            }
            (Some(part), Change::Listed { objects, continuity, .. }) => {
                differed = part.replace(objects, *continuity, joins, sight)
            }
            (Some(part), Change::Unserved { .. }) => differed = part.replace(&[], Continuity::Broken, joins, sight),
            (Some(part), Change::Applied(fact)) => part.upsert(fact, joins, sight),
            (Some(part), Change::Deleted(fact)) => part.remove(fact, joins, sight),
            _ => {}
        }
        if self.joins.workloads.contains(&view) {
            self.judge_again("Service", touched, sight);
        } else if self.joins.jobs == Some((view, slot)) {
            self.judge_again("Pod", touched, sight);
        }
        if change.ends_a_list() {
            self.mark_repeats(views);
        }
        differed
    }

    /// Judges an object again, for a new answer or the time. One in a view that is out of step waits for its next list.
    pub fn review(&mut self, view: usize, key: &Key, sight: &mut Sight) {
        for part in self.parts.iter_mut().filter(|part| part.view == view && sight.views[part.view].is_known()) {
            let live = part.matched.get(key).filter(|member| member.presence == Presence::Live);
            if let Some(fact) = live.map(|member| member.fact.clone()) {
                part.upsert(&fact, &self.joins, sight);
            }
        }
    }

    /// Judges these Services again, since their slices have changed. Returns whether any of them is ours.
    fn follow_slices(&mut self, services: &BTreeSet<Key>, sight: &mut Sight) -> bool {
        let mut is_ours = false;
        for part in self.parts.iter_mut().filter(|part| part.builtin_kind == "Service") {
            for service in part.matched.facts_among(services) {
                part.upsert(&service, &self.joins, sight);
                is_ours = true;
            }
        }
        is_ours
    }

    /// Judges again the objects of `kind` that are filed under one of `join_keys`.
    fn judge_again(&mut self, kind: &str, join_keys: &BTreeSet<Key>, sight: &mut Sight) {
        for part in self.parts.iter_mut().filter(|part| part.builtin_kind == kind) {
            let index = &sight.views[part.view].index;
            for fact in join_keys.iter().flat_map(|key| index.under(key)) {
                part.upsert(fact, &self.joins, sight);
            }
        }
    }

    /// Only a list shows that two spellings are one kind. A view that is out of step cannot speak for the other.
    fn mark_repeats(&mut self, views: &[ViewState]) {
        let mut seen = BTreeSet::new();
        for part in &mut self.parts {
            let view = &views[part.view];
            let resource = view.resource.as_ref().filter(|_| matches!(view.status, ViewStatus::Synced));
            // Kubernetes serves some of its own kinds in two groups, as it does Events.
            let identity = resource.map(|it| (if it.is_builtin() { "" } else { it.group.as_str() }, &it.kind));
            part.is_repeat = identity.is_some_and(|identity| !seen.insert(identity));
        }
    }
}

impl Part {
    pub fn topic(&self, key: &Key) -> Topic {
        Topic { target: self.target, view: self.view, key: key.clone() }
    }

    fn upsert(&mut self, fact: &Rc<Fact>, joins: &Joins, sight: &mut Sight) {
        let (mut observation, topic) = (joins.observe(fact, self.slot, sight.views), self.topic(&fact.key));
        match &sight.views[self.view].resource {
            Some(resource) if !fact.terminating => {
                let topic = sight.evidence.shared_topic(topic, self.slot, fact);
                observation.judgement = sight.evidence.weigh(topic, resource, fact, observation.judgement, sight.now)
            }
            _ => sight.evidence.forget(&topic),
        }
        self.matched.upsert(observation, sight.now);
    }

    fn remove(&mut self, fact: &Rc<Fact>, joins: &Joins, sight: &mut Sight) {
        sight.evidence.forget(&self.topic(&fact.key));
        self.matched.remove(joins.observe(fact, self.slot, sight.views), sight.now);
    }

    /// Returns whether `objects` differed from what we knew.
    fn replace(&mut self, objects: &[Rc<Fact>], continuity: Continuity, joins: &Joins, sight: &mut Sight) -> bool {
        let listed: BTreeSet<&Key> = objects.iter().map(|fact| &fact.key).collect();
        if continuity == Continuity::Broken {
            // What became of its Pods meanwhile is as unknown as what became of it.
            for member in self.matched.members() {
                sight.evidence.outdate(&self.topic(&member.fact.key), listed.contains(&member.fact.key));
            }
            self.matched.break_continuity(|key| listed.contains(key));
        }
        let present =
            self.matched.members().filter(|member| matches!(member.presence, Presence::Live | Presence::LeftOut));
        let gone: Vec<Rc<Fact>> =
            present.filter(|member| !listed.contains(&member.fact.key)).map(|member| member.fact.clone()).collect();
        let mut differed = !gone.is_empty();
        for fact in &gone {
            self.remove(fact, joins, sight);
        }
        for fact in objects {
            differed |= self.matched.get(&fact.key).is_none_or(|known| known.fact.version != fact.version);
            self.upsert(fact, joins, sight);
        }
        differed
    }
}
