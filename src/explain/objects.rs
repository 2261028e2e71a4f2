//! From a blocker of any kind to its Events, and from a Service or a claim to its Pods.

use super::pods::{EVERY_POD, Interest, claims};
use super::{events::Occurrence, search::Search};
use crate::k8s::{object::Fields, resource::Resource, selector::Selector};
use crate::model::fact::{Entry, Judgement};
use crate::readiness::pod::is_unready;
use serde_json::Value;

impl Search<'_> {
    pub async fn follow_entry(&mut self, entry: &Entry) {
        let resource = &entry.resource;
        if entry.fact.pods.is_some() {
            return self.follow_workload(entry).await;
        }
        let has_more_to_show = !resource.is_builtin() || resource.is("Service") || resource.is("PersistentVolumeClaim");
        match if has_more_to_show { self.read_again(entry).await } else { None } {
            Some(service) if resource.is("Service") => self.follow_service(entry, &service).await,
            Some(claim) if resource.is("PersistentVolumeClaim") => self.follow_claim(&claim).await,
            Some(custom) => self.follow_custom(entry, &custom).await,
            None => self.tell_of_warnings(entry).await,
        }
    }

    pub async fn events_of(&mut self, Entry { resource, fact, .. }: &Entry) -> Vec<Occurrence> {
        self.events(&resource.kind, fact.key.namespace(), fact.key.name(), &fact.uid).await
    }

    pub async fn tell_of_warnings(&mut self, entry: &Entry) {
        if entry.resource.namespaced {
            let events = self.events_of(entry).await;
            self.tell_of(entry, &events);
        }
    }

    pub fn tell_of(&self, Entry { resource, fact, .. }: &Entry, events: &[Occurrence]) {
        // A Job's end is its verdict's reason already.
        let is_news = |reason: &str| !matches!(reason, "BackoffLimitExceeded" | "DeadlineExceeded");
        let warnings = events.iter().filter(|event| event.is_warning && is_news(&event.reason));
        warnings.take(2).for_each(|event| self.say(format!("{}: {event}", resource.label(fact.key.name()))));
    }

    async fn follow_service(&mut self, entry: &Entry, service: &Value) {
        // Another check is unmet, such as one for a load balancer's address, and the Pods have no part in that.
        if entry.fact.judgements.iter().all(|it| **it != Judgement::AskEndpoints) {
            return self.tell_of_warnings(entry).await;
        }
        let (label, namespace) = (format!("service/{}", service.name()), Some(service.namespace()));
        let Ok(selector) = Selector::from_mapping(service.at("spec.selector")) else {
            return self.say(format!("{label} has no selector, so something else must write its EndpointSlices"));
        };
        let interest = Interest { blocks: &is_unready, ..EVERY_POD };
        let Some(survey) = self.survey(namespace, &selector.to_string(), "", interest).await else { return };
        let ports: Vec<&str> =
            service.items("spec.ports").iter().filter_map(|port| port["targetPort"].as_str()).collect();
        if survey.seen == 0 {
            let cause = format!("{label}: it selects none: no Pod has {selector}");
            self.say(cause.clone());
            if let Some(hint) = self.near_labels(&Resource::builtin("Pod"), namespace, &selector).await {
                self.say_more(&cause, &hint, &[]);
            }
        } else if survey.has_own_pod && (survey.seen == 1 || survey.has_trouble()) {
            self.say_own_workload(&label, "selects our own Pod");
        } else if survey.has_trouble() {
            self.tell_of_pods(survey);
        } else {
            let hint = match ports[..] {
                [] => String::new(),
                [port] => format!("; do they have a port named {port}?"),
                _ => format!("; do they have ports named {}?", crate::text::some_of(&ports, 5)),
            };
            self.say(format!("{label} selects {}, with none unready{hint}", crate::text::count(survey.seen, "Pod")));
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
                self.tell_of_pods(survey.unwrap_or_default());
            }
        }
    }
}
