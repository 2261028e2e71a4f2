//! Applies the changes in a target's views to its matched sets.

use super::joins::Joins;
use super::matched::Matched;
use super::member::Presence;
use super::view::{ViewState, ViewStatus};
use crate::model::fact::{Fact, Judgement, Key};
use crate::model::target::Target;
use crate::model::update::{Change, Continuity};
use crate::plan::{Purpose, Source, View};
use std::collections::{BTreeMap, BTreeSet};
use std::{rc::Rc, time::Duration};

/// A target's objects of one kind.
pub struct Part {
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
        let Purpose::Objects { entry, among_all } = view.uses[slot].purpose else {
            self.joins.slices = Some(index);
            return;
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
        self.parts.push(Part { view: index, slot, entry, builtin_kind, is_repeat: false, matched });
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

    /// `views` has taken the change in already. Returns whether a list differed from what we knew.
    pub fn apply(&mut self, view: usize, slot: usize, change: &Change, views: &[ViewState], now: Duration) -> bool {
        let Some(part) = self.parts.iter_mut().find(|part| (part.view, part.slot) == (view, slot)) else {
            return self.follow_slices(&views[view].index.touched, views, now);
        };
        let mut differed = false;
        match change {
            Change::Listed { objects, continuity, .. } => {
                differed = part.replace(objects, *continuity, &self.joins, views, now)
            }
            Change::Unserved { .. } => differed = part.replace(&[], Continuity::Broken, &self.joins, views, now),
            Change::Applied(fact) => part.matched.upsert(self.joins.observe(fact, slot, views), now),
            Change::Deleted(fact) => part.matched.remove(self.joins.observe(fact, slot, views), now),
            _ => {}
        }
        if self.joins.workloads.contains(&view) {
            self.judge_again("Service", &views[view].index.touched, views, now);
        } else if self.joins.jobs == Some((view, slot)) {
            self.judge_again("Pod", &views[view].index.touched, views, now);
        }
        if change.ends_a_list() {
            self.mark_repeats(views);
        }
        differed
    }

    /// Fails the blockers that are `stuck`, and lets those that no longer are be pending again.
    pub fn fail_stuck(&mut self, stuck: BTreeMap<Box<str>, Rc<Judgement>>, views: &[ViewState], now: Duration) {
        let before = std::mem::replace(&mut self.joins.stuck, stuck);
        let is_touched = |fact: &Rc<Fact>| before.contains_key(&fact.uid) || self.joins.stuck.contains_key(&fact.uid);
        for part in &mut self.parts {
            let live = part.matched.blockers().filter(|member| member.presence == Presence::Live);
            for fact in live.map(|member| member.fact.clone()).filter(is_touched).collect::<Vec<_>>() {
                part.matched.upsert(self.joins.observe(&fact, part.slot, views), now);
            }
        }
    }

    /// Judges these Services again, since their slices have changed. Returns whether any of them is ours.
    fn follow_slices(&mut self, services: &BTreeSet<Key>, views: &[ViewState], now: Duration) -> bool {
        let mut is_ours = false;
        for part in self.parts.iter_mut().filter(|part| part.builtin_kind == "Service") {
            for service in part.matched.facts_among(services) {
                part.matched.upsert(self.joins.observe(&service, part.slot, views), now);
                is_ours = true;
            }
        }
        is_ours
    }

    /// Judges again the objects of `kind` that are filed under one of `join_keys`.
    fn judge_again(&mut self, kind: &str, join_keys: &BTreeSet<Key>, views: &[ViewState], now: Duration) {
        for part in self.parts.iter_mut().filter(|part| part.builtin_kind == kind) {
            let index = &views[part.view].index;
            for fact in join_keys.iter().flat_map(|key| index.under(key)) {
                part.matched.upsert(self.joins.observe(fact, part.slot, views), now);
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
    /// Returns whether `objects` differed from what we knew.
    fn replace(
        &mut self,
        objects: &[Rc<Fact>],
        continuity: Continuity,
        joins: &Joins,
        views: &[ViewState],
        now: Duration,
    ) -> bool {
        let listed: BTreeSet<&Key> = objects.iter().map(|fact| &fact.key).collect();
        if continuity == Continuity::Broken {
            self.matched.break_continuity(|key| listed.contains(key));
        }
        let present =
            self.matched.members().filter(|member| matches!(member.presence, Presence::Live | Presence::LeftOut));
        let gone: Vec<Rc<Fact>> =
            present.filter(|member| !listed.contains(&member.fact.key)).map(|member| member.fact.clone()).collect();
        let mut differed = !gone.is_empty();
        for fact in &gone {
            self.matched.remove(joins.observe(fact, self.slot, views), now);
        }
        for fact in objects {
            differed |= self.matched.get(&fact.key).is_none_or(|known| known.fact.version != fact.version);
            self.matched.upsert(joins.observe(fact, self.slot, views), now);
        }
        differed
    }
}
