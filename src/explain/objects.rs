//! From a workload, Service, claim or custom resource down to its Pods and Events.

use super::pods::{Interest, claims, is_unready};
use super::search::Search;
use super::{FOLLOWED, OWNED_KINDS};
use crate::cluster::reader::Selection;
use crate::gate::Entry;
use crate::model::check::Criteria;
use crate::model::fact::Judgement;
use crate::model::object::{Condition, Fields};
use crate::model::resource::Resource;
use crate::model::selector::Selector;
use crate::model::verdict::State;
use crate::readiness;
use serde_json::Value;

const EVERY_POD: Interest = Interest { belongs: &|_| true, blocks: &is_unready };

impl Search<'_> {
    pub async fn follow_entry(&mut self, entry: &Entry) {
        let (resource, key) = (&entry.resource, &entry.fact.key);
        let object = if entry.exists { self.read_again(entry).await } else { None };
        let Some(object) = object else {
            return self.tell_of_warnings(resource, key.namespace(), key.name(), &entry.fact.uid).await;
        };
        match resource.kind.as_str() {
            _ if !resource.is_builtin() => self.follow_custom(resource, &object, &entry.verdict.reason).await,
            "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" | "DaemonSet" | "Job" => {
                self.follow_workload(resource, &object, entry.verdict.state).await;
            }
            "Service" => self.follow_service(&object).await,
            "PersistentVolumeClaim" => self.follow_claim(&object).await,
            _ => self.tell_of_warnings(resource, key.namespace(), key.name(), object.uid()).await,
        }
    }

    async fn tell_of_warnings(&mut self, resource: &Resource, namespace: &str, name: &str, uid: &str) {
        if resource.namespaced {
            // A Job's end is its verdict's reason already.
            let is_news = |reason: &str| !matches!(reason, "BackoffLimitExceeded" | "DeadlineExceeded");
            let events = self.events(&resource.kind, namespace, name, uid).await;
            let warnings = events.iter().filter(|event| event.is_warning && is_news(&event.reason));
            warnings.take(2).for_each(|event| self.say(format!("{}: {event}", resource.label(name))));
        }
    }

    async fn follow_workload(&mut self, resource: &Resource, workload: &Value, state: State) {
        let label = resource.label(workload.name());
        let refusal = workload.condition("ReplicaFailure").filter(|failure| failure.is_true());
        if let Some(refusal) = refusal {
            self.say(format!("{label}: {}", refusal.detail()));
        }
        let Ok(selector) = Selector::from_mapping(workload.at("spec.selector")) else { return };
        let is_job = resource.is("Job");
        let interest = Interest {
            blocks: &|pod| if is_job { pod.text("status.phase") != "Succeeded" } else { is_unready(pod) },
            ..EVERY_POD
        };
        let survey = self.survey(Some(workload.namespace()), &selector.to_string(), "", interest).await;
        let (seen, has_trouble) =
            survey.as_ref().map_or((None, false), |survey| (Some(survey.seen as i64), survey.has_trouble()));
        match survey {
            Some(survey) if survey.has_own_pod => return self.say_own_workload(&label, "is our own workload"),
            Some(survey) => self.tell_of_pods(survey).await,
            None => {}
        }
        let desired =
            workload.integer("spec.replicas").or(workload.integer("status.desiredNumberScheduled")).unwrap_or(1);
        if refusal.is_none() && (!has_trouble || seen < Some(desired)) {
            self.tell_of_warnings(resource, workload.namespace(), workload.name(), workload.uid()).await;
        }
        if is_job && state == State::Failed && seen == Some(0) {
            let is_restarted = workload.text("spec.template.spec.restartPolicy") == "OnFailure";
            let hint = if is_restarted { "; restartPolicy: Never would have kept them" } else { "" };
            self.say_aside(format!("{label} has no Pods left to look at{hint}"));
        }
    }

    async fn follow_service(&mut self, service: &Value) {
        let (label, namespace) = (format!("service/{}", service.name()), Some(service.namespace()));
        let Ok(selector) = Selector::from_mapping(service.at("spec.selector")) else {
            return self.say(format!("{label} has no selector, so something else must write its EndpointSlices"));
        };
        let Some(survey) = self.survey(namespace, &selector.to_string(), "", EVERY_POD).await else { return };
        let ports: Vec<&str> =
            service.items("spec.ports").iter().filter_map(|port| port["targetPort"].as_str()).collect();
        if survey.seen == 0 {
            let cause = format!("{label}: it selects none: no Pod has {selector}");
            self.say(cause.clone());
            if let Some(hint) = self.near_labels(&Resource::builtin("Pod"), namespace, &selector).await {
                self.say_more(&cause, &hint);
            }
        } else if survey.has_own_pod && (survey.seen == 1 || survey.has_trouble()) {
            self.say_own_workload(&label, "selects our own Pod");
        } else if survey.has_trouble() {
            self.tell_of_pods(survey).await;
        } else {
            let hint = match ports[..] {
                [] => String::new(),
                [port] => format!("; do they have a port named {port}?"),
                _ => format!("; do they have ports named {}?", crate::model::text::some_of(&ports, 5)),
            };
            self.say(format!(
                "{label} selects {}, with none unready{hint}",
                crate::model::text::count(survey.seen, "Pod")
            ));
        }
    }

    async fn follow_claim(&mut self, claim: &Value) {
        let label = format!("persistentvolumeclaim/{}", claim.name());
        let events = self.events("PersistentVolumeClaim", claim.namespace(), claim.name(), claim.uid()).await;
        let Some(event) = events.iter().find(|event| event.is_warning).or(events.first()) else { return };
        if !matches!(event.reason.as_str(), "WaitForFirstConsumer" | "WaitForPodScheduled") {
            return self.say(format!("{label}: {event}"));
        }
        let interest = Interest { belongs: &|pod| claims(pod).any(|name| name == claim.name()), ..EVERY_POD };
        match self.survey(Some(claim.namespace()), "", "", interest).await {
            Some(survey) if survey.seen == 0 => self.say(format!(
                "deadlock: {label} is WaitForFirstConsumer and no Pod uses it, so it cannot bind; wait for the workload that mounts it instead"
            )),
            survey => {
                self.say(format!("{label}: {event}"));
                self.tell_of_pods(survey.unwrap_or_default()).await;
            }
        }
    }

    async fn follow_custom(&mut self, resource: &Resource, object: &Value, reason: &str) {
        let (label, namespace) = (resource.label(object.name()), Some(object.namespace()));
        let conditions =
            object.conditions().filter(|condition| is_abnormal(*condition) && !reason.contains(&condition.describe()));
        conditions.take(4).for_each(|condition| self.say(format!("{label}: {}", condition.describe())));
        let components = object.at("status.components").as_object().into_iter().flatten();
        let states =
            components.filter_map(|(name, component)| Some(format!("{name} {}", component["state"].as_str()?)));
        if let states @ [_, ..] = &states.collect::<Vec<String>>()[..] {
            self.say(format!("{label}: components: {}", states.join(", ")));
        }
        if !resource.namespaced {
            return;
        }
        let is_owned = |owned: &Value| owned.owners().iter().any(|owner| owner.text("uid") == object.uid());
        let ready = Criteria::ready();
        for kind in OWNED_KINDS.map(Resource::builtin) {
            let mut blockers = Vec::new();
            let mut each = |owned: Value| match readiness::judge(&kind, &owned, &ready, false) {
                Judgement::Verdict(verdict) if is_owned(&owned) && !verdict.is_ready() && blockers.len() < FOLLOWED => {
                    blockers.push((owned, verdict));
                }
                _ => {}
            };
            self.page(Selection::of(&kind, namespace), "", &mut each).await;
            for (owned, verdict) in blockers {
                self.say(format!("{}: {}", kind.label(owned.name()), verdict.reason));
                self.follow_workload(&kind, &owned, verdict.state).await;
            }
        }
        if let Some(survey) = self.survey(namespace, "", "", Interest { belongs: &is_owned, ..EVERY_POD }).await {
            self.tell_of_pods(survey).await;
        }
        self.tell_of_warnings(resource, object.namespace(), object.name(), object.uid()).await;
    }
}

/// Most conditions are good when True; by convention, those that name a trouble are good when False.
fn is_abnormal(condition: Condition) -> bool {
    const TROUBLES: [&str; 10] =
        ["Degraded", "Stalled", "Fail", "Error", "Pressure", "Paused", "Suspend", "Reconciling", "Not", "Warning"];
    if TROUBLES.iter().any(|word| condition.kind().contains(word)) {
        condition.is_true()
    } else {
        !condition.is_true() && condition.kind() != "Progressing"
    }
}
