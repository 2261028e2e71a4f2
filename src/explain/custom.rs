//! From a custom resource to its conditions, and to the workloads and Pods below it.

use super::search::Search;
use crate::cluster::descent::{self, Below};
use crate::k8s::object::{Condition, Fields};
use crate::model::custom::Deployed;
use crate::model::{evidence::Root, fact::Entry};
use crate::readiness;
use crate::text::count;
use serde_json::Value;

/// How many of its workloads are followed.
const MOST_FOLLOWED: usize = 8;

impl Search<'_> {
    pub async fn follow_custom(&mut self, entry: &Entry, object: &Value) {
        let label = entry.resource.label(object.name());
        let is_news = |condition: &Condition| !entry.verdict.reason.contains(&condition.describe());
        let conditions = object
            .conditions()
            .filter(|condition| readiness::is_bad_news(&entry.resource.kind, object, *condition))
            .filter(is_news);
        conditions.take(4).for_each(|condition| self.say(format!("{label}: {}", condition.describe())));
        let components = object.at("status.components").as_object().into_iter().flatten();
        let states =
            components.filter_map(|(name, component)| Some(format!("{name} {}", component["state"].as_str()?)));
        if let states @ [_, ..] = &states.collect::<Vec<String>>()[..] {
            self.say(format!("{label}: components: {}", states.join(", ")));
        }
        if entry.fact.custom().is_some_and(|custom| *custom.deployed() == Deployed::Elsewhere) {
            self.say_aside(format!("{label} deploys to another cluster, where we cannot look"));
        }
        if let Some((root, below)) = self.below.iter().find(|(root, _)| root.fact.uid == entry.fact.uid) {
            self.follow_descendants(root, below).await;
        }
        self.tell_of_warnings(entry).await;
    }

    async fn follow_descendants(&mut self, root: &Root, below: &Below) {
        // Only a ClusterRole could grant these, and most such kinds own nothing.
        for rule in below.missing_rules.iter().filter(|rule| rule.namespace.is_some()) {
            self.say_aside(format!("to learn more, add {rule}"));
        }
        let unready =
            below.found.iter().map(|it| &it.entry).filter(|it| !it.verdict.is_ready() && it.fact.uid != root.fact.uid);
        let (pods, mut others): (Vec<&Entry>, Vec<&Entry>) = unready.partition(|entry| entry.resource.is("Pod"));
        // A Job that failed long ago is the least likely cause.
        others.sort_by_key(|entry| entry.resource.is("Job"));
        for entry in others.iter().take(MOST_FOLLOWED) {
            self.say(format!("{}: {}", descent::label(entry, root), entry.verdict.reason));
            self.follow_workload(entry).await;
        }
        self.follow_named_pods(&pods[..pods.len().min(MOST_FOLLOWED)]).await;
        let unfollowed = others.len().saturating_sub(MOST_FOLLOWED) + pods.len().saturating_sub(MOST_FOLLOWED);
        if unfollowed > 0 {
            self.say(format!("and {} below it", count(unfollowed, "more object")));
        }
    }
}
