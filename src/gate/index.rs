//! A view's facts, filed under the keys by which objects of another kind refer to them.
//!
//! One index serves every target of the view, and a change tells which keys it touched, so no join scans a whole view.

use crate::model::fact::{Details, Fact, Key};
use crate::model::update::Change;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Default)]
pub struct Index {
    /// Only those that have a join key.
    facts: BTreeMap<Key, Rc<Fact>>,
    by_join_key: BTreeMap<Key, BTreeMap<Key, Rc<Fact>>>,
    /// The join keys under which the last change made a difference.
    pub touched: BTreeSet<Key>,
}

impl Index {
    pub fn apply(&mut self, change: &Change) {
        self.touched.clear();
        match change {
            Change::Listed { objects, .. } => {
                let listed: BTreeSet<&Key> = objects.iter().map(|fact| &fact.key).collect();
                let gone: Vec<Key> = self.facts.keys().filter(|key| !listed.contains(key)).cloned().collect();
                gone.iter().for_each(|key| self.replace(key, None));
                objects.iter().for_each(|fact| self.replace(&fact.key, Some(fact)));
            }
            Change::Applied(fact) => self.replace(&fact.key, Some(fact)),
            Change::Deleted(fact) => self.replace(&fact.key, None),
            _ => {}
        }
    }

    pub fn under(&self, join_key: &Key) -> impl Iterator<Item = &Rc<Fact>> + use<'_> {
        self.by_join_key.get(join_key).into_iter().flat_map(BTreeMap::values)
    }

    pub fn count_under(&self, join_key: &Key) -> usize {
        self.by_join_key.get(join_key).map_or(0, BTreeMap::len)
    }

    fn replace(&mut self, key: &Key, new: Option<&Rc<Fact>>) {
        let new = new.filter(|fact| !fact.details.join_keys().is_empty());
        let old = self.facts.remove(key);
        for join_key in old.iter().flat_map(|fact| fact.details.join_keys()) {
            let filed = self.by_join_key.entry(join_key.clone()).or_default();
            filed.remove(key);
            if filed.is_empty() {
                self.by_join_key.remove(join_key);
            }
        }
        if let Some(fact) = new {
            self.facts.insert(key.clone(), fact.clone());
            for join_key in fact.details.join_keys() {
                self.by_join_key.entry(join_key.clone()).or_default().insert(key.clone(), fact.clone());
            }
        }
        if old.as_ref().zip(new).is_none_or(|(old, new)| differ(old, new)) {
            self.touched.extend(old.iter().chain(new).flat_map(|fact| fact.details.join_keys()).cloned());
        }
    }
}

/// A slice that looks the same at another version may have been without endpoints in between, which `stableFor` minds.
fn differ(old: &Fact, new: &Fact) -> bool {
    old.details != new.details || matches!(new.details, Details::Slice(_)) && old.version != new.version
}
