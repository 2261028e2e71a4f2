//! Which views each watcher follows. Many names of a kind in a namespace share one list and one watch.

use super::{Plan, Purpose, Read, SERVICE_NAME_LABEL, Source};
use crate::k8s::object::Fields;
use serde_json::Value;
use std::collections::BTreeMap;

/// Fewer names are cheaper to ask for one by one than to pick out of a whole namespace.
const SHARE_FROM: usize = 8;
/// So are more, where the namespace holds over this many objects for each name, and more than one page.
const OBJECTS_A_NAME: usize = 20;

/// What one watcher asks the server for, and the views that it fills from the answer.
pub struct Scope {
    pub read: Read,
    pub views: Vec<usize>,
    /// Where the read is shared: how its objects are told apart, and the view of each name that was asked for.
    shared: Option<(SortBy, BTreeMap<String, usize>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SortBy {
    Name,
    /// EndpointSlices, by the name of their Service.
    Service,
}

impl Plan {
    /// Each view of the cluster is in exactly one of these.
    pub fn scopes(&self) -> Vec<Scope> {
        let mut scopes = Vec::new();
        let mut groups: BTreeMap<(Read, SortBy), BTreeMap<String, usize>> = BTreeMap::new();
        for view in 0..self.views.len() {
            match self.widen(view) {
                Some((read, sort_by, name)) => _ = groups.entry((read, sort_by)).or_default().insert(name, view),
                None => scopes.extend(self.scope_of(view)),
            }
        }
        for ((read, sort_by), names) in groups {
            let views: Vec<usize> = names.values().copied().collect();
            if views.len() >= SHARE_FROM {
                scopes.push(Scope { read, views, shared: Some((sort_by, names)) });
            } else {
                scopes.extend(views.into_iter().filter_map(|view| self.scope_of(view)));
            }
        }
        scopes
    }

    /// The scope of `view` alone, which is what `rbac` grants. `None` for a URL.
    pub fn scope_of(&self, view: usize) -> Option<Scope> {
        let Source::Cluster(read) = &self.views[view].source else { return None };
        Some(Scope { read: read.clone(), views: vec![view], shared: None })
    }

    /// If `view` is for one name: the same read for every name, and how to find the view's objects in it.
    fn widen(&self, view: usize) -> Option<(Read, SortBy, String)> {
        let view = &self.views[view];
        let Source::Cluster(read) = &view.source else { return None };
        // We fetch the data of no Secret but those that were asked for.
        if read.kind.is("Secret") && !self.needs_only_metadata(view) {
            return None;
        }
        // Nor do we call the webhooks of other configurations.
        if let Some(name) = read.name.as_ref().filter(|_| !self.checks_webhooks(view)) {
            return Some((Read { name: None, ..read.clone() }, SortBy::Name, name.clone()));
        }
        let usage = view.uses.iter().find(|usage| usage.purpose == Purpose::Endpoints)?;
        let service = self.targets[usage.target].query()?.name.clone()?;
        Some((read.endpoint_slices()?, SortBy::Service, service))
    }
}

impl Scope {
    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    /// One of the objects' names that share the read. It is random, since a Role may lack any one of them.
    pub fn any_name(&self) -> Option<&str> {
        let Some((SortBy::Name, views)) = &self.shared else { return None };
        fastrand::choice(views.keys()).map(String::as_str)
    }

    /// How long a list may be before it is better to ask for each view by itself.
    pub fn most_objects(&self) -> Option<usize> {
        self.is_shared().then_some(self.views.len() * OBJECTS_A_NAME)
    }

    /// `None` for an object that nobody asked for.
    pub fn view_of(&self, object: &Value) -> Option<usize> {
        match &self.shared {
            Some((SortBy::Name, views)) => views.get(object.name()).copied(),
            Some((SortBy::Service, views)) => views.get(object.label(SERVICE_NAME_LABEL)?).copied(),
            // An aggregated server may ignore the field selector.
            None if self.read.name.as_ref().is_some_and(|name| name != object.name()) => None,
            None => self.views.first().copied(),
        }
    }

    /// Whether an edit can move an object from one of the views to another, with no event to say that it has left.
    pub fn objects_can_move(&self) -> bool {
        matches!(self.shared, Some((SortBy::Service, _)))
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::plan_of;

    /// How many views each scope has, for `count` targets like `pattern`, in which `#` is a number.
    fn sizes(count: usize, pattern: &str) -> Vec<usize> {
        let lines: Vec<String> = (0..count).map(|number| pattern.replace('#', &number.to_string())).collect();
        plan_of(&lines.join("\n")).scopes().iter().map(|scope| scope.views.len()).collect()
    }

    #[test]
    fn eight_names_of_a_kind_in_a_namespace_share_a_read() {
        assert_eq!(sizes(7, "pod/a#"), [1; 7]);
        assert_eq!(sizes(8, "pod/a#\npod/b# --for=delete\njob/a#"), [8, 16]);
        assert_eq!(sizes(8, "svc/a#"), [8, 8]);
        assert_eq!(sizes(8, "pod/a -n shop#"), [1; 8]);
        assert_eq!(sizes(8, "pod -l app=a#"), [1; 8]);
    }

    #[test]
    fn data_is_never_fetched_by_a_shared_read() {
        assert_eq!(sizes(8, "secret/a#"), [8]);
        assert_eq!(sizes(8, "secret/a# --for=jsonpath={.data.x}"), [1; 8]);
    }
}
