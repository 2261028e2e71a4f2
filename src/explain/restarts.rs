//! After a pass: which containers have restarted. A crash loop with no readiness probe looks ready between its crashes.

use super::{Causes, Explainer, TARGETS_AT_ONCE, search::Search, workloads};
use crate::cluster::reader::{PAGE_SIZE, Selection};
use crate::config::settings::Explain;
use crate::gate::{Entry, Gate};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::verdict::{Caveat, State};
use crate::readiness::trouble::restarts;
use futures_util::{StreamExt, stream};
use serde_json::Value;
use std::cell::Cell;
use tokio::time::{Instant, timeout_at};

const MOST_WORKLOADS: usize = 20;
/// For each target, and for each workload.
const MOST_PODS: usize = 3;

impl Explainer {
    /// A Pod's own reason tells of its restarts. Those of a workload take a request, so only the `awaited` targets get
    /// one, unless the level is `logs`.
    pub async fn restarts(&self, gate: &Gate, awaited: &[usize], until: Instant) -> Causes {
        let (causes, mut workloads) = (Causes::default(), Vec::new());
        for target in (0..gate.verdicts().len()).filter(|_| self.level != Explain::Off) {
            let ready = || gate.objects_in(State::Ready, target);
            for pod in ready().filter(|entry| entry.verdict.caveat == Some(Caveat::Remark)).take(MOST_PODS) {
                causes.add(target, 0, &format!("pod/{}: {}", pod.fact.key.name(), pod.verdict.reason));
            }
            // A target that matches Pods, as `all` does, has just told of them.
            let is_worth_a_request = self.level == Explain::Logs || awaited.binary_search(&target).is_ok();
            if is_worth_a_request && !ready().any(|entry| entry.resource.is("Pod")) {
                workloads.extend(ready().filter(|entry| entry.fact.pods.is_some()).map(|entry| (target, entry)));
            }
        }
        if let Some(client) = self.client.as_ref().filter(|_| !workloads.is_empty()) {
            let requests_left = Cell::new(MOST_WORKLOADS);
            let searches = stream::iter(&workloads).for_each_concurrent(TARGETS_AT_ONCE, async |(target, workload)| {
                Search::new(self, client, *target, &causes, &requests_left).tell_of_restarts(workload).await
            });
            let _ = timeout_at(until, searches).await;
        }
        causes
    }
}

impl Search<'_> {
    async fn tell_of_restarts(&mut self, workload: &Entry) {
        let Some(pods) = &workload.fact.pods else { return };
        // Every gate that waited for this workload asks at the same moment.
        self.may_use_cache = pods.desired <= PAGE_SIZE.into();
        let (resource, mut lines) = (Resource::builtin("Pod"), Vec::new());
        let selection =
            Selection { labels: &pods.selector, ..Selection::of(&resource, Some(workload.fact.key.namespace())) };
        let mut each = |pod: Value| {
            if let Some(restarts) = restarts(&pod).filter(|_| !pod.is_terminating() && workloads::owns(workload, &pod))
            {
                lines.push(format!("pod/{}: {restarts}", pod.name()));
            }
        };
        // The run has passed, so an error is not worth a line.
        self.try_page(selection, "", &mut each).await;
        lines.into_iter().take(MOST_PODS).for_each(|line| self.say(line));
    }
}
