//! The owners of the candidates' owners, and theirs, with one list for each kind.

use super::candidate::{Candidate, Link};
use super::{AT_ONCE, Descent, claims::Claims};
use crate::cluster::{api::Api, error::Error, reader::Selection};
use crate::k8s::{object::Fields, owners};
use crate::model::{custom::Reference, update::Seen};
use crate::plan::permission::Permission;
use futures_util::{StreamExt, stream};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// A group, a kind and a namespace.
type Lineage = (Box<str>, Box<str>, Box<str>);

#[derive(Default)]
pub struct Ancestry {
    owners_by_uid: BTreeMap<Box<str>, Vec<Link>>,
    /// What has been listed, each with why that failed, if it did.
    listed: BTreeMap<Lineage, Result<Option<Permission>, Error>>,
}

fn lineage(Reference { group, kind, key }: &Reference) -> Lineage {
    (group.clone(), kind.clone(), key.namespace().into())
}

impl Ancestry {
    /// Each comes once, so a circle of owners ends.
    pub fn of<'a>(&'a self, candidate: &'a Candidate) -> Vec<&'a Link> {
        let (mut ancestors, mut next) = (Vec::new(), Vec::from_iter(&candidate.owners));
        let mut seen = BTreeSet::new();
        while let Some(link) = next.pop() {
            if link.uid.is_empty() || seen.insert(&link.uid) {
                next.extend(self.owners_by_uid.get(&link.uid).into_iter().flatten());
                ancestors.push(link);
            }
        }
        ancestors
    }

    /// For a candidate that is nobody's as far as we can see: tells the roots that it may be below, if we cannot see far.
    ///
    /// Most such candidates are a neighbour's. So one that is ready is passed over, unless its owner is of another of the
    /// root's operator's kinds.
    pub fn note_gaps(&self, candidate: &Candidate, claims: &mut Claims) -> Result<(), Error> {
        for Link { reference, .. } in self.of(candidate) {
            let Some(gap) = self.listed.get(&lineage(reference)).filter(|it| !matches!(it, Ok(None))) else { continue };
            for (index, root) in claims.roots.iter().enumerate() {
                let is_kin = claims.is_owner(index)
                    && *root.resource.group == *reference.group
                    && *root.resource.kind != *reference.kind;
                let is_harmless = !is_kin && candidate.descendant.entry.verdict.is_ready();
                if is_harmless || !claims.may_own_in(index, reference.key.namespace()) {
                    continue;
                }
                match gap {
                    Ok(rule) => claims.findings[index].missing_rules.extend(rule.clone()),
                    // This lasts for as long as another operator is down. Any other error is worth another try.
                    Err(error) if !is_kin && error.to_string().contains("conversion webhook") => {
                        claims.findings[index].errors.insert(error.to_string());
                    }
                    Err(error) => return Err(error.clone()),
                }
            }
        }
        Ok(())
    }
}

impl<A: Api> Descent<'_, A> {
    pub(super) async fn ancestry(&self, candidates: &[Candidate], claims: &Claims<'_>) -> Ancestry {
        let mut ancestry = Ancestry::default();
        // With several roots, one may own another.
        let is_the_top = |link: &Link| link.uid.is_empty() || claims.roots.iter().all(|root| root.fact.uid == link.uid);
        let reaches_cluster = claims.places.keys().any(|(_, namespace)| namespace.is_none());
        while claims.follows_owners() {
            let links = candidates.iter().flat_map(|candidate| ancestry.of(candidate)).filter(|link| !is_the_top(link));
            let mut unlisted: BTreeSet<Lineage> = links.map(|link| lineage(&link.reference)).collect();
            unlisted.retain(|lineage| !ancestry.listed.contains_key(lineage));
            if unlisted.is_empty() {
                break;
            }
            let found = RefCell::new(&mut ancestry);
            let list = async |lineage: Lineage| {
                let mut each = |Seen { object, .. }| {
                    let namespace = if object.namespace().is_empty() { &lineage.2 } else { object.namespace() };
                    let owners = owners::all(&object).map(|owner| Link::to(owner, namespace));
                    let links: Vec<Link> = owners.chain(Link::to_helm_release(&object)).collect();
                    if !links.is_empty() {
                        found.borrow_mut().owners_by_uid.insert(object.uid().into(), links);
                    }
                };
                let outcome = self.list_owners(&lineage, reaches_cluster, &mut each).await;
                found.borrow_mut().listed.insert(lineage, outcome);
            };
            stream::iter(unlisted).for_each_concurrent(AT_ONCE, &list).await;
        }
        ancestry
    }

    async fn list_owners(
        &self,
        (group, kind, namespace): &Lineage,
        reaches_cluster: bool,
        each: &mut dyn FnMut(Seen),
    ) -> Result<Option<Permission>, Error> {
        let Some(resource) = self.discovery.resource(self.reader, group, kind).await? else { return Ok(None) };
        // An object with no namespace cannot be owned by one that has one.
        if !resource.namespaced && !reaches_cluster || resource.is("Node") {
            return Ok(None);
        }
        let all = Selection::of(&resource, resource.namespaced.then_some(namespace));
        self.list(Selection { only_metadata: true, unread: &["managedFields", "annotations"], ..all }, each).await
    }
}
