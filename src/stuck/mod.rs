//! `WAIT_FAIL_STUCK_AFTER`: finds the blockers that have had a stuck Pod for too long. It can fail a run, never pass one.
//!
//! It polls, and only while a workload or a Pod is pending, so a run whose targets are ready costs nothing more. The
//! clocks are our own: a Pod that was stuck long before we came may be about to be mended.

mod clocks;
mod revision;
mod rounds;

pub use rounds::Rounds;

use crate::cluster::reader::{PAGE_SIZE, Reader, Selection};
use crate::cluster::{client::Client, error::Error};
use crate::gate::{Entry, Stuck};
use crate::k8s::resource::Resource;
use crate::plan::{Plan, permission::Permission};
use crate::text;
use clocks::{Clocks, StuckPod};
use revision::Owners;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::{rc::Rc, time::Duration};

/// With more suspects in a namespace than this, one list of all its Pods takes the place of a list for each.
const LISTED_ONE_BY_ONE: usize = 4;
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// A target, and a workload or a Pod that blocks it.
type Suspect = (usize, Entry);

/// What it takes to tell whether an object of `resource` is stuck, beyond reading the object itself.
pub fn permissions(resource: &Resource, namespace: Option<&str>) -> Vec<Permission> {
    let kinds: &[&str] = match resource.kind.as_str() {
        _ if !resource.is_workload() && !resource.is("Pod") => &[],
        "Pod" => &["Pod", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet"],
        "ReplicaSet" => &["Pod", "ReplicaSet", "Deployment"],
        "Deployment" => &["Pod", "ReplicaSet"],
        _ => &["Pod"],
    };
    kinds.iter().map(|kind| Permission::new(&Resource::builtin(kind), namespace, &["list"])).collect()
}

struct Finder {
    client: Rc<Client>,
    plan: Rc<Plan>,
    after: Duration,
    /// By namespace.
    clocks: BTreeMap<String, Clocks>,
    warnings: BTreeSet<String>,
}

impl Finder {
    async fn find(&mut self, suspects: Vec<Suspect>) -> Vec<Stuck> {
        let mut by_namespace: BTreeMap<String, Vec<Suspect>> = BTreeMap::new();
        for suspect in suspects {
            by_namespace.entry(suspect.1.fact.key.namespace().to_owned()).or_default().push(suspect);
        }
        self.clocks.retain(|namespace, _| by_namespace.contains_key(namespace));
        let mut stuck = Vec::new();
        for (namespace, suspects) in &by_namespace {
            match self.find_in(namespace, suspects).await {
                Ok(found) => stuck.extend(found),
                Err(error) if self.warnings.insert(error.to_string()) => {
                    tracing::warn!("cannot tell whether Pods are stuck: {error}")
                }
                Err(_) => {}
            }
        }
        stuck
    }

    async fn find_in(&mut self, namespace: &str, suspects: &[Suspect]) -> Result<Vec<Stuck>, Error> {
        let client = self.client.clone();
        let reader = Reader { api: &*client, idle_timeout: IDLE_TIMEOUT };
        let overdue = self.overdue_pods(&reader, namespace, suspects).await?;
        let mut owners = Owners::new(&reader, namespace, suspects);
        // By the uid of each object that the Pod counts against, its own included.
        let mut pods_of: BTreeMap<String, Vec<&StuckPod>> = BTreeMap::new();
        for pod in &overdue {
            for uid in owners.blamed_for(pod).await? {
                pods_of.entry(uid).or_default().push(pod);
            }
        }
        Ok(suspects.iter().filter_map(|suspect| self.failure(suspect, pods_of.get(&*suspect.1.fact.uid)?)).collect())
    }

    /// The Pods that are stuck now, and first were at least `after` ago.
    async fn overdue_pods(
        &mut self,
        reader: &Reader<'_, Client>,
        namespace: &str,
        suspects: &[Suspect],
    ) -> Result<Vec<StuckPod>, Error> {
        let pods = Resource::builtin("Pod");
        let all = Selection {
            fields: "status.phase!=Succeeded,status.phase!=Failed",
            unread: &["managedFields", "annotations", "containers", "initContainers", "volumes", "tolerations"],
            ..Selection::of(&pods, Some(namespace))
        };
        let selections = suspects.iter().map(|(_, Entry { fact, .. })| match &fact.pods {
            Some(pods) => Selection { labels: &pods.selector, ..all },
            None => Selection { name: Some(fact.key.name()), ..all },
        });
        let selections = if suspects.len() <= LISTED_ONE_BY_ONE { selections.collect() } else { vec![all] };
        let (earlier, mut clocks) = (self.clocks.entry(namespace.to_owned()).or_default(), Clocks::default());
        for selection in selections {
            list(reader, selection, &mut |pod| clocks.observe(&pod, earlier)).await?;
        }
        *earlier = clocks;
        Ok(earlier.take_overdue(self.after))
    }

    fn failure(&self, (target, Entry { fact, .. }): &Suspect, pods: &[&StuckPod]) -> Option<Stuck> {
        let (pod, after) = (pods.first()?, text::duration(self.after));
        let reason = match (&fact.pods, self.plan.targets[*target].criteria.min_replicas) {
            (None, _) => format!("stuck for {after}: {}", pod.trouble),
            (Some(all), Some(minimum))
                if all.desired.max(all.created) - pods.len() as i64 >= minimum.of(all.desired) =>
            {
                return None;
            }
            (Some(_), _) => format!("pod/{} has been stuck for {after}: {}", pod.name, pod.trouble),
        };
        Some(Stuck { target: *target, uid: fact.uid.clone(), reason })
    }
}

/// A consistent list, whose refusal names the rule that is missing.
async fn list(reader: &Reader<'_, Client>, selection: Selection<'_>, each: &mut dyn FnMut(Value)) -> Result<(), Error> {
    match reader.list(selection, Some(PAGE_SIZE), &mut |seen| each(seen.object)).await {
        Err(error) if error.is_forbidden() => {
            let rule = Permission::new(selection.resource, selection.namespace, &["list"]);
            Err(Error::MissingRule(format!("missing {rule}")))
        }
        listed => listed.map(drop),
    }
}
