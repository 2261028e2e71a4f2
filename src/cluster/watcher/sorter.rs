//! Sorts the objects that a watcher reads into its views. Each is reduced to a fact, or dropped if nobody asked for it.

use crate::cluster::reader::Selection;
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::fact::{Fact, Key};
use crate::model::update::{Change, Seen};
use crate::plan::{Plan, scope::Scope};
use crate::readiness::{own_pod::OwnPod, reduce::Reducer};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

/// Lasts from one list to the next.
pub struct Sorter<'a> {
    plan: &'a Plan,
    scope: &'a Scope,
    pub resource: Rc<Resource>,
    own_pod: Option<Rc<OwnPod>>,
    keep_labels: bool,
    labels: String,
    /// The bulky fields that no view reads.
    unread: Vec<&'static str>,
    /// Where objects can move between views: the view that each is in.
    homes: RefCell<BTreeMap<Key, usize>>,
}

impl<'a> Sorter<'a> {
    pub fn new(
        plan: &'a Plan,
        scope: &'a Scope,
        resource: Rc<Resource>,
        own_pod: Option<Rc<OwnPod>>,
        keep_labels: bool,
    ) -> Self {
        let (labels, unread, homes) = (scope.read.selector.to_string(), Vec::new(), RefCell::default());
        let sorter = Sorter { plan, scope, resource, own_pod, keep_labels, labels, unread, homes };
        let each = scope.views.iter().map(|view| sorter.reducer(*view).unread_fields());
        let common = each.reduce(|common, next| common.into_iter().filter(|field| next.contains(field)).collect());
        Sorter { unread: common.unwrap_or_default(), ..sorter }
    }

    /// What to ask the server for.
    pub fn selection(&self) -> Selection<'_> {
        let Scope { read, views, .. } = self.scope;
        Selection {
            name: read.name.as_deref(),
            labels: &self.labels,
            fields: read.fields.as_deref().unwrap_or_default(),
            only_metadata: views.iter().all(|view| self.plan.needs_only_metadata(&self.plan.views[*view])),
            unread: &self.unread,
            most_objects: self.scope.most_objects(),
            ..Selection::of(&self.resource, read.namespace_for(&self.resource))
        }
    }

    /// The view and the fact of an object in a list.
    pub fn listed(&self, seen: &Seen) -> Option<(usize, Rc<Fact>)> {
        let view = self.scope.view_of(&seen.object)?;
        let fact = self.fact(view, seen);
        if self.scope.objects_can_move() {
            self.homes.borrow_mut().insert(fact.key.clone(), view);
        }
        Some((view, fact))
    }

    /// What a watch event means for the views.
    pub fn changed(&self, seen: &Seen, is_deleted: bool) -> Vec<(usize, Change)> {
        let home = self.homes.borrow_mut().remove(&Key::new(seen.object.namespace(), seen.object.name()));
        let view = self.scope.view_of(&seen.object);
        let left = if is_deleted { home.or(view) } else { home.filter(|home| Some(*home) != view) };
        let mut changes = Vec::from_iter(left.map(|left| (left, Change::Deleted(self.fact(left, seen)))));
        if !is_deleted {
            changes.extend(self.listed(seen).map(|(view, fact)| (view, Change::Applied(fact))));
        }
        changes
    }

    fn fact(&self, view: usize, seen: &Seen) -> Rc<Fact> {
        Rc::new(self.reducer(view).reduce(seen))
    }

    fn reducer(&self, view: usize) -> Reducer<'_> {
        let Sorter { plan, resource, own_pod, keep_labels, .. } = self;
        Reducer { plan, view: &plan.views[view], resource, own_pod: own_pod.clone(), keep_labels: *keep_labels }
    }
}
