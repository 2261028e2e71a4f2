//! From Applications, Kustomizations and HelmReleases to their inventories, and through any children that those name.

use super::claims::{Claim, Claims, reference_to};
use super::{Descendant, Descent, only_named};
use crate::cluster::{api::Api, error::Error, reader::Selection};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::criteria::Criteria;
use crate::model::custom::{Custom, Deployed, Reference, Source};
use crate::model::evidence::Root;
use crate::model::fact::{Entry, Fact, Judgement};
use crate::model::{update::Seen, verdict::Verdict};
use crate::plan::permission::Permission;
use crate::readiness::gitops::{self, revision};
use crate::readiness::{Case, custom, reduce};
use crate::text::abridge;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// With more of a kind in a namespace than this, one list takes the place of a list for each.
const LISTED_ONE_BY_ONE: usize = 4;

type Read = BTreeMap<Reference, Result<Entry, Permission>>;

impl<A: Api> Descent<'_, A> {
    pub(super) async fn follow_applications(&self, claims: &mut Claims<'_>) -> Result<(), Error> {
        let (mut wave, mut followed) = (Vec::new(), BTreeSet::new());
        for (index, root) in claims.roots.iter().enumerate() {
            let (reference, claim) = (reference_to(&root.resource, &root.fact), Claim { root: index, counts: true });
            wave.extend(self.open(&reference, &root.fact, claim, claims));
            // Its watch may have died in silence, so trouble is read again before a clock runs on it.
            if root.fact.custom().is_some_and(|custom| custom.stuck.is_some()) {
                wave.push((reference, Claim { counts: false, ..claim }));
            }
        }
        // Flux's first Kustomization deploys itself, so circles are the rule.
        while !wave.is_empty() {
            wave.retain(|(reference, claim)| followed.insert((claim.root, reference.clone())));
            let read = self.read_custom(wave.iter().map(|(reference, _)| reference).collect()).await?;
            for (reference, claim) in std::mem::take(&mut wave) {
                let root = &claims.roots[claim.root];
                let mut entry = match read.get(&reference).cloned() {
                    Some(Ok(entry)) if entry.fact.uid.is_empty() && !claim.counts => continue,
                    Some(Ok(entry)) => entry,
                    Some(Err(rule)) => {
                        claims.findings[claim.root].missing_rules.insert(rule);
                        continue;
                    }
                    None => continue,
                };
                let is_root = entry.fact.uid == root.fact.uid;
                if let Some(lag) = lag(&entry.fact, root) {
                    // Its trouble and its workloads are still another commit's.
                    entry = only_named(entry.resource, reference.key, lag);
                } else if !is_root {
                    wave.extend(self.open(&reference, &entry.fact, claim, claims));
                }
                let counts = claim.counts && !is_root;
                claims.findings[claim.root].found.push(Descendant::with_no_pods(entry, counts));
            }
        }
        Ok(())
    }

    /// Lays claim to what an application has deployed, and returns the applications among that.
    fn open(&self, reference: &Reference, fact: &Fact, claim: Claim, claims: &mut Claims) -> Vec<(Reference, Claim)> {
        let Some(Deployed::Here(inventory)) = fact.custom().map(Custom::deployed) else { return Vec::new() };
        claims.add_inventory(reference, inventory, claim);
        let has_revision = claims.roots[claim.root].revision.is_some();
        let mut children = Vec::new();
        for (child, is_needed) in inventory.objects.iter().filter(|_| has_revision || self.seeks_trouble) {
            let is_followed = if has_revision { gitops::is_child } else { gitops::deploys };
            if is_followed(&child.group, &child.kind) && child != reference {
                children.push((child.clone(), Claim { counts: claim.counts && has_revision && *is_needed, ..claim }));
            }
        }
        children
    }

    /// Leaves out those that are ignored, and suspended children, which follow no commit. One that is not there has no uid.
    pub(super) async fn read_custom(&self, references: BTreeSet<&Reference>) -> Result<Read, Error> {
        let mut lists: BTreeMap<(&str, &str, &str), Vec<&Reference>> = BTreeMap::new();
        for reference @ Reference { group, kind, key } in references {
            lists.entry((group, kind, key.namespace())).or_default().push(reference);
        }
        let (criteria, mut read) = (self.criteria(), Read::new());
        for ((group, kind, namespace), wanted) in lists {
            let Some(resource) = self.discovery.resource(self.reader, group, kind).await? else { continue };
            for part in wanted.chunks(if wanted.len() > LISTED_ONE_BY_ONE { wanted.len() } else { 1 }) {
                let absent = |it: &Reference| Ok(only_named(resource.clone(), it.key.clone(), "not found"));
                read.extend(part.iter().map(|reference| ((*reference).clone(), absent(reference))));
                let mut each = |seen: Seen| {
                    let object = &seen.object;
                    let Some(reference) = part.iter().find(|it| it.key.name() == object.name()) else { return };
                    if gitops::is_child(group, kind) && object.is_true("spec.suspend") || gitops::is_ignored(object) {
                        read.remove(reference);
                    } else if let Some(entry) = self.judge(&resource, &seen, &criteria) {
                        read.insert((*reference).clone(), Ok(entry));
                    }
                };
                let name = if let [only] = part { Some(only.key.name()) } else { None };
                // Its managedFields tell when it was last edited.
                let selection = Selection {
                    name,
                    unread: &[],
                    ..Selection::of(&resource, resource.namespaced.then_some(namespace))
                };
                if let Some(rule) = self.list(selection, &mut each).await? {
                    read.extend(part.iter().map(|reference| ((*reference).clone(), Err(rule.clone()))));
                }
            }
        }
        Ok(read)
    }

    fn judge(&self, resource: &Rc<Resource>, seen: &Seen, criteria: &Criteria) -> Option<Entry> {
        let details = reduce::custom_details(resource, seen, self.plan.patience);
        let fact = Rc::new(Fact { details, ..reduce::identify(resource, &seen.object) });
        let mut verdict = if gitops::is_child(&resource.group, &resource.kind) {
            let Judgement::Verdict(verdict) = Case::new(resource, &seen.object, criteria).judge() else { return None };
            verdict
        } else {
            custom::unseen_edit(resource, &seen.object).map_or(Verdict::ready("its workloads decide"), Verdict::pending)
        };
        verdict.reason = abridge(&verdict.reason, reduce::MAX_REASON_BYTES).into();
        Some(Entry { resource: resource.clone(), fact, verdict })
    }
}

/// A child that follows the root's branch stays healthy at the last commit until it next polls. This says so, if it is.
fn lag(child: &Fact, root: &Root) -> Option<String> {
    let (wanted, child) = (root.revision.as_ref()?, child.custom()?.release.as_ref()?);
    let parents = root.fact.custom()?.release.as_ref()?.sources.iter();
    for parent in parents.filter(|source| !source.origin.is_empty() && revision::source_is_at(source, wanted)) {
        let commit = parent.revisions.first()?;
        let lags = |own: &&Source| own.origin == parent.origin && !revision::source_is_at(own, commit);
        let Some(own) = child.sources.iter().find(lags) else { continue };
        let mut reason = format!("it is at {}, not {}", revision::describe(child), revision::abbreviate(wanted));
        let names_default = |it: &Source| ["main", "master"].iter().any(|name| revision::source_is_at(it, name));
        if revision::was_at(child, wanted) {
            reason += &format!(", which it has had before; {}", revision::USE_A_MANIFEST);
        } else if root.resource.group == gitops::ARGO_CD && names_default(own) != names_default(parent) {
            reason += "; if HEAD is another branch than main or master, write that branch's name in its place";
        }
        return Some(reason);
    }
    None
}
