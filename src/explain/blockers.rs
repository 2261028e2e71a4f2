//! The three steps of a target's search: name its blockers, follow each to its Pods, and ask what those do not show.

use super::{has_causes, search::Search};
use crate::config::settings::Explain;
use crate::gate::Blocked;
use crate::k8s::resource::Resource;
use crate::model::fact::Entry;
use crate::plan::Source;
use crate::readiness;
use crate::text::count;

/// So many Pods are read by their names. More take one list.
const FEW: usize = 3;

impl Search<'_> {
    /// Says what the gate knows already, which takes no request. Returns whether there is more to find out.
    pub fn name_blockers(&mut self, blocked: &Blocked) -> bool {
        let is_deletion = self.target().criteria.is_deletion();
        if let Some(client) = self.explainer.client.as_ref().filter(|_| blocked.is_all_absent)
            && blocked.unmatched.iter().any(|(_, resource)| resource.namespaced)
        {
            let cluster = client.cluster().describe();
            self.say_aside(format!(
                "none of the manifest's namespaced objects is there: was it applied with the same -n, and to the cluster at {cluster}?"
            ));
        }
        if self.explainer.level == Explain::Off {
            blocked.blockers.iter().filter(|_| !is_deletion).for_each(|blocker| self.guess_at_own_workload(blocker));
            return false;
        }
        // Pods are told by their troubles instead, and a ReplicaSet would repeat its Deployment.
        let named = if is_deletion { blocked.blockers.iter().collect() } else { all_but_pods(blocked) };
        let has_deployments = !is_deletion && named.iter().any(|entry| entry.resource.is("Deployment"));
        for (place, Entry { resource, fact, verdict, .. }) in named.iter().enumerate() {
            self.place = place;
            if (is_deletion || blocked.total > 1) && !(has_deployments && resource.is("ReplicaSet")) {
                self.say(format!("{}: {}", resource.label(fact.key.name()), verdict.reason));
            }
        }
        let pods = if is_deletion { 0 } else { blocked.pods };
        if blocked.total > pods + named.len() {
            self.say_aside(format!("and {}", count(blocked.total - pods - named.len(), "more blocker")));
        }
        if !is_deletion {
            self.expect_blockers(named.iter().filter(|entry| is_followed(entry)).count() + pods);
        }
        !is_deletion
    }

    pub async fn follow_blockers(&mut self, blocked: &Blocked) {
        for (place, entry) in all_but_pods(blocked).into_iter().enumerate().filter(|(_, entry)| is_followed(entry)) {
            self.place = place;
            self.follow_entry(entry).await;
            self.explored(1);
        }
        self.place = blocked.blockers.len();
        if blocked.pods <= FEW {
            let pods: Vec<&Entry> = blocked.blockers.iter().filter(|entry| entry.resource.is("Pod")).collect();
            self.follow_named_pods(&pods).await;
        } else {
            self.follow_matching_pods().await;
        }
        self.explored(blocked.pods);
        for entry in blocked.left_out.iter().take(FEW) {
            self.follow_left_out(entry).await;
        }
    }

    pub async fn go_deeper(&mut self, blocked: &Blocked) {
        self.add_pod_details().await;
        self.place = blocked.blockers.len();
        // Of all the kinds that `all` stands for, Pods bear the most labels.
        let is_telling = |resource: &Resource| blocked.unmatched.len() == 1 || resource.is("Pod");
        for (view, resource) in
            blocked.unmatched.iter().filter(|(_, resource)| blocked.left_out.is_empty() && is_telling(resource))
        {
            if let Source::Cluster(read) = &self.explainer.plan.views[*view].source {
                self.look_for_near_misses(read, resource).await;
            }
            if resource.is("Job") && !blocked.is_all_absent {
                self.say_aside(
                    "a TTL may have removed the Job (see assumeDoneAfter), \
                     or it is a post-install hook, which waits for this gate (make it a plain Job)"
                        .into(),
                );
            }
        }
    }

    async fn follow_left_out(&mut self, entry: &Entry) {
        if entry.fact.terminating {
            if let Some(object) = self.read_again(entry).await {
                let label = entry.resource.label(entry.fact.key.name());
                self.say(format!("{label}: {}", readiness::why_still_there(&object)));
            }
        } else if entry.resource.is("Pod")
            && entry.fact.judgements.iter().any(|it| **it == readiness::FAILED_AND_CONTROLLED)
        {
            self.follow_named_pods(&[entry]).await;
        }
    }
}

/// Failed ones first. A Service is usually held up by the Pods of a workload beside it, so it comes last.
fn all_but_pods(blocked: &Blocked) -> Vec<&Entry> {
    let mut others: Vec<&Entry> = blocked.blockers.iter().filter(|entry| !entry.resource.is("Pod")).collect();
    others.sort_by_key(|entry| (entry.verdict.state, entry.resource.is("ReplicaSet"), entry.resource.is("Service")));
    others
}

fn is_followed(entry: &Entry) -> bool {
    has_causes(&entry.resource) || !entry.resource.is_builtin()
}
