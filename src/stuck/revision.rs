//! Whether a stuck Pod is of its workload's current revision. One that an upgrade is replacing must fail nothing.
//!
//! Owners are read afresh, and only once a Pod is overdue. Wherever they leave a doubt, the Pod does not count.

use super::clocks::{Owner, StuckPod};
use super::{Suspect, list};
use crate::cluster::reader::{Reader, Selection};
use crate::cluster::{client::Client, error::Error};
use crate::k8s::{object::Fields, resource::Resource};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The owners in one namespace, each read at most once.
pub struct Owners<'a> {
    reader: &'a Reader<'a, Client>,
    namespace: &'a str,
    /// The uids of the blockers. The owners of other Pods are not read, and we may not be allowed to.
    suspects: BTreeSet<&'a str>,
    suspects_a_deployment: bool,
    /// By uid, each with its controller and its revision.
    replica_sets: Option<BTreeMap<String, (Option<Owner>, i64)>>,
    /// By uid: the revision that it wants its Pods at, if its controller has said.
    revisions: BTreeMap<String, Option<String>>,
}

impl<'a> Owners<'a> {
    pub fn new(reader: &'a Reader<'a, Client>, namespace: &'a str, suspects: &'a [Suspect]) -> Self {
        Owners {
            reader,
            namespace,
            suspects: suspects.iter().map(|(_, entry)| &*entry.fact.uid).collect(),
            suspects_a_deployment: suspects.iter().any(|(_, entry)| entry.resource.is("Deployment")),
            replica_sets: None,
            revisions: BTreeMap::new(),
        }
    }

    /// The uids of the Pod and its owners, or none if it is not current.
    pub async fn blamed_for(&mut self, pod: &StuckPod) -> Result<Vec<String>, Error> {
        let mut uids = vec![pod.uid.clone()];
        let Some(owner) = &pod.controller else { return Ok(uids) };
        uids.push(owner.uid.clone());
        let is_suspect = self.is_any_suspect(&uids);
        let is_current = match owner.kind.as_str() {
            "apps/ReplicaSet" if is_suspect || self.suspects_a_deployment => {
                self.is_current_replica_set(&owner.uid, &mut uids).await?
            }
            _ if !is_suspect => false,
            "apps/StatefulSet" => self.revision_of(owner).await?.is_some_and(|it| it == pod.revision_hash),
            "apps/DaemonSet" => self.revision_of(owner).await?.is_some_and(|it| it == pod.template_generation),
            // These have no revisions. A Node owns its static Pods.
            "batch/Job" | "/ReplicationController" | "/Node" => true,
            _ => false,
        };
        Ok(if is_current { uids } else { Vec::new() })
    }

    fn is_any_suspect(&self, uids: &[String]) -> bool {
        uids.iter().any(|uid| self.suspects.contains(uid.as_str()))
    }

    /// A Deployment gives the ReplicaSet of its template the highest revision, also when a rollback revives an old one:
    /// pkg/controller/deployment/sync.go, getNewReplicaSet. Adds the Deployment to `uids`.
    async fn is_current_replica_set(&mut self, uid: &str, uids: &mut Vec<String>) -> Result<bool, Error> {
        if self.replica_sets.is_none() {
            self.replica_sets = Some(self.list_replica_sets().await?);
        }
        let all = || self.replica_sets.iter().flatten();
        let (deployment, revision) = match all().find(|(other, _)| *other == uid).map(|(_, found)| found.clone()) {
            Some((Some(owner), revision)) if owner.kind == "apps/Deployment" => (owner, revision),
            found => return Ok(matches!(found, Some((None, _)))),
        };
        let has_successor = all().any(|(_, (owner, other))| {
            owner.as_ref().is_some_and(|owner| owner.uid == deployment.uid) && *other > revision
        });
        uids.push(deployment.uid.clone());
        if has_successor || !self.is_any_suspect(uids) {
            return Ok(false);
        }
        // It is read after its ReplicaSets, and may have moved on since.
        Ok(self.revision_of(&deployment).await?.is_some_and(|wanted| wanted.parse().unwrap_or(revision) == revision))
    }

    async fn list_replica_sets(&self) -> Result<BTreeMap<String, (Option<Owner>, i64)>, Error> {
        let (resource, mut found) = (Resource::builtin("ReplicaSet"), BTreeMap::new());
        let selection = Selection { only_metadata: true, ..Selection::of(&resource, Some(self.namespace)) };
        let mut each = |object: Value| {
            let revision = object.annotation(DEPLOYMENT_REVISION).and_then(|revision| revision.parse().ok());
            found.insert(object.uid().to_owned(), (Owner::of(&object), revision.unwrap_or(0)));
        };
        list(self.reader, selection, &mut each).await?;
        Ok(found)
    }

    async fn revision_of(&mut self, owner: &Owner) -> Result<Option<String>, Error> {
        if !self.revisions.contains_key(&owner.uid) {
            let (resource, mut revision) = (Resource::builtin(owner.kind.trim_start_matches("apps/")), None);
            let selection = Selection { name: Some(&owner.name), ..Selection::of(&resource, Some(self.namespace)) };
            let mut each = |workload: Value| {
                revision = wanted_revision(&resource, &workload).filter(|_| workload.uid() == owner.uid).map(Into::into)
            };
            list(self.reader, selection, &mut each).await?;
            self.revisions.insert(owner.uid.clone(), revision);
        }
        Ok(self.revisions.get(&owner.uid).cloned().flatten())
    }
}

const DEPLOYMENT_REVISION: &str = "deployment.kubernetes.io/revision";

fn wanted_revision<'a>(resource: &Resource, workload: &'a Value) -> Option<&'a str> {
    if workload.integer("status.observedGeneration") < workload.generation() {
        return None;
    }
    match resource.kind.as_str() {
        "StatefulSet" => workload.at("status.updateRevision").as_str(),
        // pkg/controller/daemon/util/daemonset_util.go, IsPodUpdated.
        "DaemonSet" => workload.annotation("deprecated.daemonset.template.generation"),
        // A Deployment that is paused, or has yet to recreate its Pods, has no ReplicaSet for its template.
        _ if workload.integer("status.updatedReplicas").unwrap_or(0) == 0 => None,
        _ => Some(workload.annotation(DEPLOYMENT_REVISION).unwrap_or_default()),
    }
}
