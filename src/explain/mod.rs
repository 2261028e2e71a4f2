//! Looks for why targets are blocked. A separate, best-effort reader: it is bounded, and cannot change a verdict.

mod causes;
mod events;
mod missing;
mod objects;
mod own_workload;
mod pods;
mod search;

pub use causes::Causes;

use crate::cluster::client::Client;
use crate::config::settings::Explain;
use crate::gate::{Blocked, Entry};
use crate::model::resource::Resource;
use crate::plan::permission::Permission;
use crate::plan::{Plan, Source};
use crate::readiness;
use crate::readiness::own_pod::PodName;
use futures_util::{StreamExt, stream};
use search::Search;
use std::cell::{Cell, RefCell};
use std::{collections::BTreeSet, rc::Rc};
use tokio::time::{Instant, timeout_at};

/// How many blockers of each kind the gate hands over.
pub const SAMPLE: usize = 5;
/// How many of them are followed down to their causes.
const FOLLOWED: usize = 3;
const MAX_REQUESTS: usize = 60;
const TARGETS_AT_ONCE: usize = 4;
/// What a custom resource may own, besides Pods.
const OWNED_KINDS: [&str; 4] = ["Job", "StatefulSet", "Deployment", "DaemonSet"];
/// The built-in kinds that are explained. Adding one would make a released configuration need more permissions.
#[rustfmt::skip]
const WITH_CAUSES: [&str; 14] = [
    "Pod", "Service", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job",
    "EndpointSlice", "Endpoints", "Ingress", "PersistentVolumeClaim", "PodDisruptionBudget", "HorizontalPodAutoscaler",
];

pub struct Explainer {
    pub client: Rc<Client>,
    pub plan: Rc<Plan>,
    pub level: Explain,
    pub own_pod: Option<PodName>,
}

/// What explaining an object of `resource` at `level` reads, beyond the object itself.
pub fn permissions(resource: &Resource, namespace: Option<&str>, level: Explain) -> Vec<Permission> {
    if level == Explain::Off || !has_causes(resource) {
        return Vec::new();
    }
    let owned = OWNED_KINDS.into_iter().filter(|_| !resource.is_builtin());
    let lists = ["Pod", "Event"]
        .into_iter()
        .chain(owned)
        .map(|kind| Permission::new(&Resource::builtin(kind), namespace, &["list"]));
    lists.chain((level == Explain::Logs).then(|| Permission::on_logs(namespace))).collect()
}

/// Whether Pods or Events beside an object of `resource` can say why it is not ready.
fn has_causes(resource: &Resource) -> bool {
    resource.namespaced && (!resource.is_builtin() || WITH_CAUSES.contains(&resource.kind.as_str()))
}

impl Explainer {
    /// Adds to `causes` until all is said or, if that comes first, until `until`. Returns the targets left unfinished.
    pub async fn explain(&self, blocked: Vec<Blocked>, causes: &Causes, until: Instant) -> BTreeSet<usize> {
        let requests_left = Cell::new(MAX_REQUESTS);
        let unfinished: RefCell<BTreeSet<usize>> = RefCell::new(blocked.iter().map(|blocked| blocked.target).collect());
        let searches = stream::iter(&blocked).for_each_concurrent(TARGETS_AT_ONCE, async |blocked| {
            Search::new(self, blocked.target, causes, &requests_left).look_into(blocked).await;
            unfinished.borrow_mut().remove(&blocked.target);
        });
        let _ = timeout_at(until, searches).await;
        unfinished.into_inner()
    }
}

impl Search<'_> {
    async fn look_into(&mut self, blocked: &Blocked) {
        let is_deletion = self.target().criteria.is_deletion();
        if self.explainer.level == Explain::Off {
            return blocked
                .blockers
                .iter()
                .filter(|_| !is_deletion)
                .for_each(|blocker| self.guess_at_own_workload(blocker));
        }
        if is_deletion {
            return self.list_remains(blocked);
        }
        let (pods, others): (Vec<&Entry>, Vec<&Entry>) =
            blocked.blockers.iter().partition(|entry| entry.resource.is("Pod"));
        // A Service is usually held up by the Pods of a workload beside it, so it comes last.
        let mut others: Vec<&Entry> =
            others.into_iter().filter(|entry| has_causes(&entry.resource) || !entry.resource.is_builtin()).collect();
        others
            .sort_by_key(|entry| (entry.verdict.state, entry.resource.is("ReplicaSet"), entry.resource.is("Service")));
        for entry in others.iter().take(FOLLOWED) {
            self.follow_entry(entry).await;
        }
        if pods.len() <= FOLLOWED {
            self.follow_named_pods(&pods).await;
        } else {
            self.follow_matching_pods().await;
        }
        for entry in blocked.left_out.iter().take(FOLLOWED) {
            self.follow_left_out(entry).await;
        }
        // Of all the kinds that `all` stands for, Pods bear the most labels.
        let is_telling = |resource: &Resource| blocked.unmatched.len() == 1 || resource.is("Pod");
        for (view, resource) in
            blocked.unmatched.iter().filter(|(_, resource)| blocked.left_out.is_empty() && is_telling(resource))
        {
            if let Source::Cluster(read) = &self.explainer.plan.views[*view].source {
                self.look_for_near_misses(read, resource).await;
            }
        }
    }

    fn list_remains(&self, blocked: &Blocked) {
        for Entry { resource, fact, verdict, .. } in &blocked.blockers {
            self.say(format!("{}: {}", resource.label(fact.key.name()), verdict.reason));
        }
        if blocked.total > blocked.blockers.len() {
            self.say(format!("and {} more", blocked.total - blocked.blockers.len()));
        }
    }

    async fn follow_left_out(&mut self, entry: &Entry) {
        if entry.fact.terminating {
            if let Some(object) = self.read_again(entry).await {
                self.say(format!(
                    "{}: {}",
                    entry.resource.label(entry.fact.key.name()),
                    readiness::why_still_there(&object)
                ));
            }
        } else if entry.resource.is("Pod")
            && entry.fact.judgements.iter().any(|it| **it == readiness::FAILED_AND_CONTROLLED)
        {
            self.follow_named_pods(&[entry]).await;
        }
    }
}
