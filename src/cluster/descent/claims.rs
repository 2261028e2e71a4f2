//! Which root lays claim to what, and where to look for it.

use super::candidate::{Candidate, Link};
use super::{Below, Descendant, OTHERS, WORKLOADS, is_counted_kind, only_named};
use crate::k8s::resource::Resource;
use crate::model::custom::{Deployed, Inventory, Reference};
use crate::model::evidence::Root;
use crate::model::fact::Fact;
use crate::readiness::{custom, gitops};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A kind, and its namespace unless that is every one.
pub type Place = (&'static str, Option<Box<str>>);

#[derive(Clone, Copy)]
pub struct Claim {
    pub root: usize,
    pub counts: bool,
}

pub struct Claims<'a> {
    pub roots: &'a [Root],
    pub findings: Vec<Below>,
    /// With the roots that look there.
    pub places: BTreeMap<Place, BTreeSet<usize>>,
    seeks_trouble: bool,
    /// The roots that own, as against those that deploy.
    by_uid: BTreeMap<&'a str, Vec<usize>>,
    by_name: BTreeMap<Reference, Vec<Claim>>,
    /// By namespace, the roots that have deployed a custom resource there whose workloads count. "" is the cluster.
    deployed_owners: BTreeMap<Box<str>, BTreeSet<usize>>,
    /// What Flux lists and we have yet to come across. Nothing else would notice that it is gone.
    pub awaited: BTreeMap<Reference, Vec<usize>>,
}

pub fn reference_to(resource: &Resource, fact: &Fact) -> Reference {
    Reference::new(&resource.group, &resource.kind, fact.key.namespace(), fact.key.name())
}

impl<'a> Claims<'a> {
    pub fn new(roots: &'a [Root], seeks_trouble: bool) -> Self {
        let (places, by_uid, by_name, deployed_owners, awaited) = Default::default();
        let findings = roots.iter().map(|_| Below::default()).collect();
        let mut claims = Claims { roots, findings, places, seeks_trouble, by_uid, by_name, deployed_owners, awaited };
        for (root, Root { resource, fact, .. }) in roots.iter().enumerate() {
            if fact.custom().is_none_or(|custom| *custom.deployed() == Deployed::Nothing) {
                claims.by_uid.entry(&fact.uid).or_default().push(root);
                // An Argo Rollout's Pods know it by its name.
                claims.by_name.entry(reference_to(resource, fact)).or_default().push(Claim { root, counts: false });
                claims.look_in(resource.namespaced.then(|| fact.key.namespace()), root);
            }
        }
        claims
    }

    fn look_in(&mut self, namespace: Option<&str>, root: usize) {
        let others = if self.seeks_trouble { &OTHERS[..] } else { &[] };
        WORKLOADS.iter().chain(others).for_each(|kind| self.look_for(kind, namespace, root));
    }

    fn look_for(&mut self, kind: &'static str, namespace: Option<&str>, root: usize) {
        self.places.entry((kind, namespace.map(Into::into))).or_default().insert(root);
    }

    /// For the root, or for an `application` below it.
    pub fn add_inventory(&mut self, application: &Reference, inventory: &Inventory, claim: Claim) {
        // With no revision, an Application or a HelmRelease goes by its status, and its inventory serves only to find trouble.
        let Root { resource, revision, .. } = &self.roots[claim.root];
        let counts = claim.counts && (revision.is_some() || gitops::is_kustomization(&resource.group, &resource.kind));
        if let Some(namespace) = &inventory.release_namespace {
            self.by_name.entry(application.clone()).or_default().push(claim);
            self.look_in(Some(namespace), claim.root);
            if counts && inventory.objects.is_empty() {
                self.deployed_owners.entry(namespace.clone()).or_default().insert(claim.root);
            }
        }
        for (object, is_needed) in inventory.objects.iter().filter(|(it, _)| !gitops::is_child(&it.group, &it.kind)) {
            let is_builtin = |kind: &&str| *kind == &*object.kind && !object.group.contains('.');
            let (kind, namespace) = (WORKLOADS.into_iter().chain(OTHERS).find(is_builtin), object.key.namespace());
            // Argo CD and Helm wait for a Job themselves, or have been told not to.
            let is_left_to_us = kind != Some("Job") || gitops::is_kustomization(&application.group, &application.kind);
            let counts = counts && *is_needed && is_left_to_us;
            self.by_name.entry(object.clone()).or_default().push(Claim { counts, ..claim });
            match kind {
                Some("Job") | None if !counts && !self.seeks_trouble => {}
                Some(kind) => self.look_for(kind, Some(namespace), claim.root),
                None if !namespace.is_empty() => self.look_in(Some(namespace), claim.root),
                // The catalogue's cluster-scoped kinds are mostly issuers and policies: not worth listing the whole cluster for.
                None if !custom::may_ask_workloads(&object.group, &object.kind) => continue,
                // A list of every Pod there would cost too much.
                None if counts => WORKLOADS.into_iter().for_each(|kind| self.look_for(kind, None, claim.root)),
                None => {}
            }
            if counts && kind.is_none() {
                self.deployed_owners.entry(namespace.into()).or_default().insert(claim.root);
            } else if counts && &*object.group == "apps" && application.group.ends_with(gitops::FLUX) {
                self.awaited.entry(object.clone()).or_default().push(claim.root);
            }
        }
    }

    /// The claims to an owner by its name, and the name that they know it by. A link does not say if it has a namespace.
    pub fn to_owner(&self, Reference { group, kind, key }: &Reference) -> Option<(&Reference, &Vec<Claim>)> {
        let in_namespace =
            |namespace: &str| self.by_name.get_key_value(&Reference::new(group, kind, namespace, key.name()));
        in_namespace(key.namespace()).or_else(|| in_namespace(""))
    }

    pub fn give_up(&mut self, object: &Reference) {
        self.by_name.remove(object);
    }

    pub fn names(&self, object: &Reference) -> bool {
        self.by_name.contains_key(object)
    }

    pub fn is_owner(&self, root: usize) -> bool {
        self.by_uid.contains_key(&*self.roots[root].fact.uid)
    }

    /// Whether workloads in `namespace` may count for `root` through their owners.
    pub fn may_own_in(&self, root: usize, namespace: &str) -> bool {
        let Root { resource, fact, .. } = &self.roots[root];
        self.is_owner(root) && (!resource.namespaced || fact.key.namespace() == namespace)
            || [namespace, ""].iter().any(|it| self.deployed_owners.get(*it).is_some_and(|roots| roots.contains(&root)))
    }

    pub fn follows_owners(&self) -> bool {
        self.seeks_trouble || !self.by_uid.is_empty() || !self.deployed_owners.is_empty()
    }

    /// Gives `candidate` to each root that has a claim to it or to one of its `ancestors`. Returns whether any has.
    pub fn award(&mut self, candidate: &Candidate, ancestors: &[&Link]) -> bool {
        let direct: Vec<Claim> = self.by_name.get(&candidate.reference).cloned().unwrap_or_default();
        let mut claims = direct.clone();
        for Link { uid, reference } in ancestors {
            claims
                .extend(self.by_uid.get(&**uid).into_iter().flatten().map(|root| Claim { root: *root, counts: true }));
            // An owner is matched by its uid wherever there is one, since its name may have been used before.
            let by_name = self.to_owner(reference).into_iter().flat_map(|(_, claims)| claims);
            claims.extend(by_name.filter(|claim| uid.is_empty() || !self.is_owner(claim.root)));
        }
        // An operator's Jobs come and go. One that an inventory names is part of the release.
        let weighty = if is_counted_kind(&candidate.descendant.entry.resource) { &claims } else { &direct };
        for root in BTreeSet::from_iter(claims.iter().map(|claim| claim.root)) {
            let is_heeded = !candidate.is_ignored || self.is_owner(root);
            let counts = weighty.iter().any(|claim| claim.root == root && claim.counts);
            if is_heeded {
                self.findings[root].found.push(Descendant { counts, ..candidate.descendant.clone() });
            }
        }
        !claims.is_empty()
    }

    pub fn into_findings(mut self) -> Vec<Below> {
        for (Reference { kind, key, .. }, roots) in self.awaited {
            let missing =
                Descendant::with_no_pods(only_named(Rc::new(Resource::builtin(&kind)), key, "not found"), true);
            roots.into_iter().for_each(|root| self.findings[root].found.push(missing.clone()));
        }
        self.findings
    }
}
