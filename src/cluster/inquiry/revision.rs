//! Whether a Pod is of its workload's current revision. Wherever that is in doubt, it stays unknown.

use super::Inquiry;
use super::found::{Controller, Found};
use crate::cluster::{api::Api, error::Error, reader::Selection};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::evidence::{Revision, Stage};
use crate::model::fact::{PodSet, Template};
use crate::model::update::Seen;
use crate::readiness::pod_set::{self, DEPLOYMENT_REVISION};
use std::collections::BTreeMap;

const WHAT: &str = "whether Pods are stuck";

/// Gives each of a workload's Pods its revision, as far as the workload and the Pods themselves tell.
pub fn mark(workload: &PodSet, pods: &mut [Found]) {
    let current = current_hash(workload, pods);
    for pod in pods {
        pod.state.revision = match (&workload.template, &current) {
            (Template::Only, _) => Revision::Current,
            (_, Some(hash)) if *hash == pod.hash => Revision::Current,
            (_, Some(_)) => Revision::Old,
            (_, None) => Revision::Unknown,
        };
    }
}

fn current_hash(workload: &PodSet, pods: &[Found]) -> Option<Box<str>> {
    let mut sizes: BTreeMap<&str, i64> = BTreeMap::new();
    pods.iter().filter(|pod| pod.is_live()).for_each(|pod| *sizes.entry(&pod.hash).or_default() += 1);
    match &workload.template {
        Template::Only | Template::Unobserved => None,
        Template::StatefulSet { hash, .. } => Some(hash.clone()).filter(|hash| !hash.is_empty()),
        // In the middle of a rollout only the ReplicaSets tell.
        Template::Deployment { .. } => {
            let is_whole = workload.updated > 0 && workload.updated == workload.created && sizes.len() == 1;
            sizes.into_keys().next().filter(|_| is_whole).map(Into::into)
        }
        // A Pod is current by its template's generation or by its hash: pkg/controller/daemon/util/daemonset_util.go,
        // IsPodUpdated. After a rollback only the hash fits, and the DaemonSet says no more than how many Pods have it.
        Template::DaemonSet { generation } => {
            if let Some(pod) = pods.iter().find(|pod| !generation.is_empty() && pod.template_generation == *generation)
            {
                return Some(pod.hash.clone());
            }
            sizes.retain(|_, size| *size == workload.updated);
            match Vec::from_iter(sizes.into_keys())[..] {
                [hash] => Some(hash.into()),
                // No label has a space in it.
                _ if workload.updated == 0 => Some("no Pod's".into()),
                _ => None,
            }
        }
    }
}

/// The owners in one namespace, each read at most once, and only for a Pod in doubt.
pub struct Owners<'a, A> {
    inquiry: &'a Inquiry<'a, A>,
    namespace: &'a str,
    /// Below a custom resource, Pods with an operator for their controller are all that there is to go by.
    heeds_operators: bool,
    /// By uid, each with its controller and its revision.
    replica_sets: Option<BTreeMap<String, (Option<Controller>, i64)>>,
    workloads: BTreeMap<String, Option<PodSet>>,
}

impl<'a, A: Api> Owners<'a, A> {
    pub(super) fn new(inquiry: &'a Inquiry<'a, A>, namespace: &'a str, heeds_operators: bool) -> Self {
        Owners { inquiry, namespace, heeds_operators, replica_sets: None, workloads: BTreeMap::new() }
    }

    /// Marks a Deployment's old Pods, where it matters which those are: one is in trouble, or is in doubt in a rollout.
    pub async fn mark_by_replica_sets(&mut self, workload: &PodSet, pods: &mut [Found]) -> Result<(), Error> {
        let Template::Deployment { revision } = &workload.template else { return Ok(()) };
        let matters = |pod: &Found| {
            let is_in_doubt = matches!(pod.state.stage, Stage::Unready(_) | Stage::Ready { unsettled: Some(_), .. });
            pod.suspect.is_some() || is_in_doubt && pod.state.revision == Revision::Unknown
        };
        let (Ok(current), true) = (revision.parse::<i64>(), pods.iter().any(matters)) else { return Ok(()) };
        self.read_replica_sets().await?;
        for pod in pods {
            let replica_set =
                self.replica_sets.as_ref().zip(pod.controller.as_ref()).and_then(|(all, it)| all.get(&it.uid));
            if replica_set.is_some_and(|(_, revision)| (1..current).contains(revision)) {
                pod.state.revision = Revision::Old;
            }
        }
        Ok(())
    }

    pub async fn is_current(&mut self, pod: &Found) -> Result<bool, Error> {
        let Some(owner) = &pod.controller else { return Ok(true) };
        Ok(match owner.kind.as_str() {
            "apps/ReplicaSet" => self.is_current_replica_set(&owner.uid).await?,
            "apps/StatefulSet" | "apps/DaemonSet" => match self.workload(owner).await? {
                Some(PodSet { template: Template::StatefulSet { hash, .. }, .. }) => *hash == pod.hash,
                Some(PodSet { template: Template::DaemonSet { generation }, updated, created, .. }) => {
                    *generation == pod.template_generation || *updated > 0 && updated == created
                }
                _ => false,
            },
            // These have no revisions. A Node owns its static Pods.
            "batch/Job" | "/ReplicationController" | "/Node" => true,
            _ => self.heeds_operators,
        })
    }

    /// A Deployment gives the ReplicaSet of its template the highest revision, also when a rollback revives an old one:
    /// pkg/controller/deployment/sync.go, getNewReplicaSet.
    async fn is_current_replica_set(&mut self, uid: &str) -> Result<bool, Error> {
        self.read_replica_sets().await?;
        let Some(all) = &self.replica_sets else { return Ok(false) };
        let (deployment, own) = match all.get(uid).cloned() {
            Some((Some(owner), revision)) if owner.kind == "apps/Deployment" || self.heeds_operators => {
                (owner, revision)
            }
            found => return Ok(matches!(found, Some((None, _)))),
        };
        let is_sibling = |owner: &Option<Controller>| owner.as_ref().is_some_and(|owner| owner.uid == deployment.uid);
        if all.values().any(|(owner, other)| is_sibling(owner) && *other > own) {
            return Ok(false);
        }
        if deployment.kind != "apps/Deployment" {
            return Ok(true);
        }
        // It is read after its ReplicaSets, and may have moved on since. One that is paused, or has yet to recreate its
        // Pods, has no ReplicaSet for its template, and so no updated Pod.
        Ok(match self.workload(&deployment).await? {
            Some(PodSet { template: Template::Deployment { revision }, updated: 1.., .. }) => {
                revision.parse().unwrap_or(own) == own
            }
            _ => false,
        })
    }

    async fn read_replica_sets(&mut self) -> Result<(), Error> {
        if self.replica_sets.is_none() {
            // Set first, so that a refusal is not asked for again with each Pod.
            self.replica_sets = Some(BTreeMap::new());
            self.replica_sets = Some(self.list_replica_sets().await?);
        }
        Ok(())
    }

    async fn list_replica_sets(&self) -> Result<BTreeMap<String, (Option<Controller>, i64)>, Error> {
        let (resource, mut found) = (Resource::builtin("ReplicaSet"), BTreeMap::new());
        let selection = Selection { only_metadata: true, ..Selection::of(&resource, Some(self.namespace)) };
        let mut each = |Seen { object, .. }| {
            let revision = object.annotation(DEPLOYMENT_REVISION).or(object.annotation("rollout.argoproj.io/revision"));
            let revision = revision.and_then(|revision| revision.parse().ok());
            found.insert(object.uid().to_owned(), (Controller::of(&object), revision.unwrap_or(0)));
        };
        // Settling does without them, so `rbac` grants them only for failing early.
        self.inquiry.list(selection, self.inquiry.plan.patience.fail_stuck_after.map(|_| WHAT), &mut each).await?;
        Ok(found)
    }

    async fn workload(&mut self, owner: &Controller) -> Result<Option<&PodSet>, Error> {
        if !self.workloads.contains_key(&owner.uid) {
            let found = self.workloads.entry(owner.uid.clone()).or_default();
            let resource = Resource::builtin(owner.kind.trim_start_matches("apps/"));
            let selection = Selection { name: Some(&owner.name), ..Selection::of(&resource, Some(self.namespace)) };
            let mut each =
                |Seen { object, .. }| *found = pod_set::of(&resource, &object).filter(|_| object.uid() == owner.uid);
            self.inquiry.list(selection, Some(WHAT), &mut each).await?;
        }
        Ok(self.workloads.get(&owner.uid).and_then(Option::as_ref))
    }
}
