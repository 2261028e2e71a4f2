//! From a workload or a Job to its own Pods, and to why some are missing.

use super::pods::Interest;
use super::search::Search;
use crate::k8s::object::Fields;
use crate::k8s::owners::{self, Owner};
use crate::model::fact::Entry;
use crate::model::verdict::State;
use crate::readiness::{pod::is_outstanding, trouble::restarts};
use crate::text::duration;
use serde_json::Value;
use std::time::Duration;

pub fn owns(Entry { resource, fact, .. }: &Entry, pod: &Value) -> bool {
    owners::owns(&Owner { group: &resource.group, kind: &resource.kind, name: fact.key.name(), uid: &fact.uid }, pod)
}

impl Search<'_> {
    pub async fn follow_workload(&mut self, entry: &Entry) {
        let Entry { resource, fact, verdict, .. } = entry;
        let Some(pods) = &fact.pods else { return };
        let label = resource.label(fact.key.name());
        // A Job that fails deletes the Pods that still run, and we may be just in time to see them.
        let is_failed_job = resource.is("Job") && verdict.state == State::Failed;
        // The gate names a Pod that is Ready and has yet to settle.
        let is_named = |pod: &Value| verdict.reason.contains(&format!("pod/{}:", pod.name()));
        let blocks = |pod: &Value| is_outstanding(pod) || is_named(pod) && restarts(pod).is_some();
        let interest = Interest { belongs: &|pod| owns(entry, pod), blocks: &blocks, has_terminating: is_failed_job };
        let survey = self.survey(Some(fact.key.namespace()), &pods.selector, "", interest).await;
        let (seen, has_trouble) = survey.as_ref().map_or((None, false), |it| (Some(it.seen as i64), it.has_trouble()));
        match survey {
            Some(survey) if survey.has_own_pod => return self.say_own_workload(&label, "is our own workload"),
            Some(survey) => self.tell_of_pods(survey),
            None => {}
        }
        if has_trouble && seen >= Some(pods.desired) && !is_failed_job {
            return;
        }
        // The Pods that there are do not say it all.
        let workload = self.read_again(entry).await.unwrap_or_default();
        match workload.condition("ReplicaFailure").filter(|failure| failure.is_true()) {
            Some(refusal) => self.say(format!("{label}: {}", refusal.detail())),
            None if is_failed_job => self.follow_failed_job(entry, &workload, seen == Some(0)).await,
            None => self.tell_of_warnings(entry).await,
        }
    }

    async fn follow_failed_job(&mut self, entry: &Entry, job: &Value, has_no_pods: bool) {
        let label = entry.resource.label(entry.fact.key.name());
        let deadline = job.integer("spec.activeDeadlineSeconds").and_then(|seconds| u64::try_from(seconds).ok());
        if let Some(seconds) = deadline.filter(|_| entry.verdict.reason.starts_with("DeadlineExceeded")) {
            let deadline = duration(Duration::from_secs(seconds));
            self.say(format!("{label}: it was stopped after {deadline}, by its activeDeadlineSeconds"));
        }
        if !has_no_pods {
            return;
        }
        let events = self.events_of(entry).await;
        self.tell_of(entry, &events);
        // Events outlive their Pod by an hour.
        if let Some(pod) = events.iter().find_map(|event| event.message.strip_prefix("Created pod: ")) {
            let events = self.events("Pod", entry.fact.key.namespace(), pod, "").await;
            // These two follow the Event that says why the pull failed.
            let is_echo = |message: &str| matches!(message, "Error: ErrImagePull" | "Error: ImagePullBackOff");
            match events.iter().find(|event| event.is_warning && !is_echo(&event.message)) {
                Some(warning) => self.say(format!("pod/{pod}, since removed: {warning}")),
                None if events.iter().any(|event| event.reason == "Killing") => {
                    self.say(format!("pod/{pod}, since removed, was still running"))
                }
                None => {}
            }
        }
        let is_restarted = job.text("spec.template.spec.restartPolicy") == "OnFailure" && deadline.is_none();
        let hint = if is_restarted { "; restartPolicy: Never would have kept them, and their logs" } else { "" };
        self.say_aside(format!("{label} has no Pods left to look at{hint}"));
    }
}
