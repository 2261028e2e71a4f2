//! From a custom resource to its conditions, and to the workloads and Pods that it owns.

use super::pods::{EVERY_POD, Interest};
use super::{OWNED_KINDS, search::Search};
use crate::cluster::reader::Selection;
use crate::gate::Entry;
use crate::k8s::object::{Condition, Fields};
use crate::k8s::owners;
use crate::k8s::resource::Resource;
use crate::model::{criteria::Criteria, fact::Judgement};
use crate::readiness::{self, Case, reduce};
use crate::text::count;
use serde_json::Value;
use std::rc::Rc;

/// How many owned workloads of each kind are followed.
const MOST_OWNED: usize = 5;

impl Search<'_> {
    pub async fn follow_custom(&mut self, entry: &Entry, object: &Value) {
        let (label, namespace) = (entry.resource.label(object.name()), Some(object.namespace()));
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
        if !entry.resource.namespaced {
            return;
        }
        let is_owned = |owned: &Value| owners::all(owned).any(|owner| owner.uid == object.uid());
        for kind in OWNED_KINDS {
            self.follow_owned(Rc::new(Resource::builtin(kind)), namespace, &is_owned).await;
        }
        if let Some(survey) = self.survey(namespace, "", "", Interest { belongs: &is_owned, ..EVERY_POD }).await {
            self.tell_of_pods(survey);
        }
        self.tell_of_warnings(entry).await;
    }

    async fn follow_owned(&mut self, kind: Rc<Resource>, namespace: Option<&str>, is_owned: &dyn Fn(&Value) -> bool) {
        let (ready, mut blockers) = (Criteria::ready(), Vec::new());
        let mut each = |owned: Value| match Case::new(&kind, &owned, &ready).judge() {
            Judgement::Verdict(verdict) if is_owned(&owned) && !verdict.is_ready() => {
                let fact = Rc::new(reduce::identify(&kind, &owned));
                blockers.push(Entry { resource: kind.clone(), fact, verdict });
            }
            _ => {}
        };
        self.page(Selection::of(&kind, namespace), "", &mut each).await;
        for blocker in blockers.iter().take(MOST_OWNED) {
            self.say(format!("{}: {}", kind.label(blocker.fact.key.name()), blocker.verdict.reason));
            self.follow_workload(blocker).await;
        }
        if blockers.len() > MOST_OWNED {
            self.say(format!("and {}", count(blockers.len() - MOST_OWNED, &format!("more {}", kind.kind))));
        }
    }
}
