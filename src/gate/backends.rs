//! The Service join: EndpointSlices, filed under the Service that each one serves.

use crate::model::check::MinReplicas;
use crate::model::fact::{Details, Fact, Key, Slice};
use crate::model::verdict::Verdict;
use crate::readiness::endpoints;
use std::{collections::BTreeMap, rc::Rc};

#[derive(Default)]
pub struct Backends {
    service_of: BTreeMap<Key, Key>,
    slices_of: BTreeMap<Key, BTreeMap<Key, Rc<Fact>>>,
}

fn slice_of(fact: &Fact) -> Option<&Slice> {
    match &fact.details {
        Details::Slice(slice) => Some(slice),
        _ => None,
    }
}

impl Backends {
    /// Returns the Service that the slice served.
    pub fn remove(&mut self, slice: &Key) -> Option<Key> {
        let service = self.service_of.remove(slice)?;
        self.slices_of.get_mut(&service)?.remove(slice);
        Some(service)
    }

    /// Returns the Service that the slice serves.
    pub fn insert(&mut self, fact: &Rc<Fact>) -> Option<Key> {
        let service = slice_of(fact)?.service.clone();
        self.service_of.insert(fact.key.clone(), service.clone());
        self.slices_of.entry(service.clone()).or_default().insert(fact.key.clone(), fact.clone());
        Some(service)
    }

    fn slices(&self, service: &Fact) -> impl Iterator<Item = (&Fact, &Slice)> {
        let filed = self.slices_of.get(&service.key).into_iter().flat_map(BTreeMap::values);
        filed
            .filter_map(|fact| Some((&**fact, slice_of(fact)?)))
            .filter(|(_, slice)| slice.serves(&service.key, &service.uid))
    }

    pub fn agree_on(&self, other: &Backends, service: &Fact) -> bool {
        self.slices(service).map(|(fact, _)| &fact.version).eq(other.slices(service).map(|(fact, _)| &fact.version))
    }

    pub fn verdict(&self, service: &Fact, min_replicas: Option<MinReplicas>) -> Verdict {
        endpoints::verdict(self.slices(service).map(|(_, slice)| &slice.endpoints), min_replicas)
    }
}
