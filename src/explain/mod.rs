//! Looks for why targets are blocked. A separate, best-effort reader: it is bounded, and cannot change a verdict.

mod blockers;
mod causes;
mod custom;
mod events;
mod excerpt;
mod missing;
mod objects;
mod own_workload;
mod pod_details;
mod pods;
mod search;
mod workloads;

pub use causes::{ASIDE, Causes, Said};

use crate::cluster::descent::{self, Below, Descent};
use crate::cluster::reader::{PAGE_SIZE, Reader};
use crate::cluster::{client::Client, discovery::Discovery};
use crate::config::settings::Explain;
use crate::gate::Blocked;
use crate::k8s::resource::Resource;
use crate::model::{evidence::Root, fact::Entry};
use crate::plan::{Plan, permission::Permission};
use crate::probe;
use crate::readiness::is_ready_on_existence;
use crate::readiness::own_pod::PodName;
use futures_util::{StreamExt, future::join, stream};
use search::Search;
use std::{cell::Cell, rc::Rc};
use tokio::time::{Instant, timeout_at};

/// How many blockers of each kind the gate hands over for a target. The rest are only counted.
pub const SAMPLE: usize = 20;
/// A search may send this many requests, and one more for each blocked workload up to `MOST_REQUESTS`.
const REQUESTS: usize = 60;
const MOST_REQUESTS: usize = 200;
const TARGETS_AT_ONCE: usize = 8;

pub struct Explainer {
    /// `None` if every target is a URL.
    pub client: Option<Rc<Client>>,
    pub prober: Rc<probe::Network>,
    pub plan: Rc<Plan>,
    pub level: Explain,
    pub follows_logs: bool,
    pub own_pod: Option<PodName>,
}

/// What explaining an object of `resource` at `level` reads, beyond the object itself.
pub fn permissions(resource: &Resource, namespace: Option<&str>, level: Explain) -> Vec<Permission> {
    if level == Explain::Off || !has_causes(resource) {
        return Vec::new();
    }
    let owned = descent::WORKLOADS.into_iter().chain(descent::OTHERS).filter(|_| !resource.is_builtin());
    let lists = ["Pod", "Event"]
        .into_iter()
        .chain(owned)
        .map(|kind| Permission::new(&Resource::builtin(kind), namespace, &["list"]));
    lists.chain((level == Explain::Logs).then(|| Permission::on_logs(namespace))).collect()
}

/// Whether Pods or Events beside an object of `resource` can say why it is not ready.
pub fn has_causes(resource: &Resource) -> bool {
    resource.namespaced && !is_ready_on_existence(resource)
}

fn fits_a_page(blocked: &Blocked) -> bool {
    let workloads = blocked.blockers.iter().filter_map(|entry| entry.fact.pods.as_ref());
    workloads.map(|pods| pods.desired).chain([blocked.total as i64]).all(|pods| pods <= PAGE_SIZE.into())
}

impl Explainer {
    /// Adds to `causes` until all is said or, if that comes first, until `until`. Returns whether all was said.
    ///
    /// `is_news` says that the blockers may have changed a moment ago, so that the server's cache may not show why.
    pub async fn explain(&self, blocked: Vec<Blocked>, is_news: bool, causes: &Causes, until: Instant) -> bool {
        timeout_at(until, join(self.explain_objects(&blocked, is_news, causes), self.explain_urls(&blocked, causes)))
            .await
            .is_ok()
    }

    /// It goes broad before it goes deep, so that a search which is cut short has still named as many causes as it can.
    async fn explain_objects(&self, blocked: &[Blocked], is_news: bool, causes: &Causes) {
        let Some(client) = &self.client else { return };
        let workloads = blocked.iter().flat_map(|blocked| &blocked.blockers).filter(|entry| entry.fact.pods.is_some());
        let requests_left = Cell::new(MOST_REQUESTS.min(REQUESTS + workloads.count()));
        let of_objects = blocked.iter().filter(|blocked| self.plan.targets[blocked.target].query().is_some());
        let mut searches: Vec<(Search, &Blocked)> =
            of_objects.map(|it| (Search::new(self, client, it.target, causes, &requests_left), it)).collect();
        searches.iter_mut().for_each(|(search, blocked)| search.may_use_cache = !is_news && fits_a_page(blocked));
        searches.retain_mut(|(search, blocked)| search.name_blockers(blocked));
        let below = Box::pin(self.look_below(client, searches.iter().map(|(_, blocked)| *blocked), causes)).await;
        searches.iter_mut().for_each(|(search, _)| search.below = &below);
        stream::iter(&mut searches)
            .for_each_concurrent(TARGETS_AT_ONCE, async |(search, blocked)| search.follow_blockers(blocked).await)
            .await;
        stream::iter(&mut searches)
            .for_each_concurrent(TARGETS_AT_ONCE, async |(search, blocked)| search.go_deeper(blocked).await)
            .await;
    }

    async fn look_below(
        &self,
        client: &Client,
        blocked: impl Iterator<Item = &Blocked>,
        causes: &Causes,
    ) -> Vec<(Root, Below)> {
        let (mut roots, mut targets) = (Vec::new(), Vec::new());
        for Blocked { target, blockers, .. } in blocked {
            for Entry { resource, fact, .. } in blockers.iter().filter(|it| !it.resource.is_builtin()).cloned() {
                roots.push(Root {
                    resource,
                    fact,
                    revision: self.plan.targets[*target].revision.clone(),
                    says_ready: false,
                });
                targets.push(*target);
            }
        }
        let (reader, discovery) = (&Reader { api: client, idle_timeout: search::IDLE_TIMEOUT }, &Discovery::default());
        let descent =
            Descent { reader, discovery, plan: &self.plan, own_pod: self.own_pod.as_ref(), seeks_trouble: true };
        match descent.below(&roots).await {
            Ok(findings) => roots.into_iter().zip(findings).collect(),
            Err(error) => {
                targets
                    .into_iter()
                    .for_each(|it| causes.add(it, ASIDE, &format!("cannot look for its workloads: {error}")));
                Vec::new()
            }
        }
    }

    /// A body may hold anything, as a log may, so it takes the same level.
    async fn explain_urls(&self, blocked: &[Blocked], causes: &Causes) {
        let show_body = async |blocked: &Blocked| {
            if let Some(probe) = self.plan.targets[blocked.target].probe()
                && let Some(body) = self.prober.error_body(probe).await
            {
                causes.add(blocked.target, 0, &format!("its body: {body}"));
            }
        };
        let blocked = blocked.iter().filter(|_| self.level == Explain::Logs);
        stream::iter(blocked).for_each_concurrent(TARGETS_AT_ONCE, show_body).await;
    }
}
