//! A manifest's objects, filed so that no gate has to look at them all.

use super::object::Object;
use crate::k8s::selector::{Selector, Test};
use crate::model::target::Query;
use std::collections::{BTreeMap, BTreeSet};

pub struct Index<'a> {
    all: &'a [Object],
    by_name: BTreeMap<&'a str, Vec<usize>>,
    /// By a key and a value among an object's labels or its Pods'.
    by_label: BTreeMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn of(all: &'a [Object]) -> Self {
        let mut index = Index { all, by_name: BTreeMap::new(), by_label: BTreeMap::new() };
        for (place, object) in all.iter().enumerate() {
            index.by_name.entry(&object.name).or_default().push(place);
            for (key, value) in BTreeSet::from_iter(object.labels.iter().chain(object.pod_labels.iter().flatten())) {
                index.by_label.entry((key, value)).or_default().push(place);
            }
        }
        index
    }

    pub fn named(&self, name: &str) -> Vec<&'a Object> {
        self.by_name.get(name).into_iter().flatten().map(|place| &self.all[*place]).collect()
    }

    /// At least those that `query` matches, in the manifest's order.
    pub fn candidates(&self, query: &Query) -> Vec<&'a Object> {
        match &query.name {
            Some(name) => self.named(name),
            None => self.labelled(&query.selector),
        }
    }

    /// At least those that `selector` matches, or whose Pods it does.
    pub fn labelled(&self, selector: &Selector) -> Vec<&'a Object> {
        let having = selector.requirements().filter_map(|requirement| {
            let Test::In(values) = &requirement.test else { return None };
            Some(Vec::from_iter(values.iter().filter_map(|value| self.by_label.get(&(&requirement.key, value)))))
        });
        match having.min_by_key(|lists| lists.iter().map(|places| places.len()).sum::<usize>()) {
            Some(rarest) => {
                BTreeSet::from_iter(rarest.into_iter().flatten()).into_iter().map(|it| &self.all[*it]).collect()
            }
            None => self.all.iter().collect(),
        }
    }
}
