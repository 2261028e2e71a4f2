//! Lists the Pods of some objects in one namespace, and says which are in trouble.

use super::events::Warnings;
use super::found::{Ending, Found};
use super::revision::{self, Owners};
use super::{Inquiry, unless_forbidden};
use crate::cluster::{api::Api, descent::WORKLOADS, error::Error, reader::Selection};
use crate::k8s::owners::{self, Owner};
use crate::k8s::{object::Fields, resource::Resource, selector::Selector};
use crate::model::evidence::{Answer, Question, Revision, Suspect};
use crate::model::fact::{Fact, PodSet, Template};
use crate::model::update::Seen;
use crate::plan::{Patience, permission::Permission};
use crate::readiness::reduce::UNREAD_IN_A_POD;
use crate::text::count;
use futures_util::future::try_join_all;
use serde_json::Value;
use std::{cell::RefCell, collections::BTreeMap};

/// With more objects in a namespace than this, one list of Pods takes the place of a list for each.
const LISTED_ONE_BY_ONE: usize = 4;

/// What it takes to answer for an object of `resource`, beyond reading the object itself.
pub fn permissions(
    resource: &Resource,
    namespace: Option<&str>,
    patience: Patience,
    looks_below: bool,
) -> Vec<Permission> {
    let kinds: &[&str] = match resource.kind.as_str() {
        _ if !resource.is_builtin() && patience.fail_stuck_after.is_some() => {
            &["Deployment", "StatefulSet", "DaemonSet", "Job", "Pod", "Event", "ReplicaSet"]
        }
        _ if !resource.is_builtin() && looks_below && patience.settle.is_zero() => &WORKLOADS,
        _ if !resource.is_builtin() && looks_below => &["Deployment", "StatefulSet", "DaemonSet", "Pod"],
        _ if !resource.is_workload() && !resource.is("Pod") => &[],
        "Pod" | "Job" if patience.fail_stuck_after.is_none() => &[],
        _ if patience.fail_stuck_after.is_none() && looks_below => &["Pod"],
        _ if patience.fail_stuck_after.is_none() => &[],
        "Pod" => &["Pod", "Event", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet"],
        "ReplicaSet" => &["Pod", "Event", "ReplicaSet", "Deployment"],
        "Deployment" => &["Pod", "Event", "ReplicaSet"],
        _ => &["Pod", "Event"],
    };
    kinds.iter().map(|kind| Permission::new(&Resource::builtin(kind), namespace, &["list"])).collect()
}

/// An object that was asked about, and the Pods that have been found for it.
struct Subject<'a> {
    resource: &'a Resource,
    fact: &'a Fact,
    selector: Selector,
    found: RefCell<Vec<Found>>,
}

impl Subject<'_> {
    fn take_if_own(&self, seen: &Seen, patience: Patience) {
        let (kind, name, uid) = (self.resource.kind.as_str(), self.fact.key.name(), &*self.fact.uid);
        let is_own = match kind {
            "Pod" => seen.object.uid() == uid,
            _ => {
                self.selector.matches(seen.object.at("metadata.labels"))
                    && owners::owns(&Owner { group: &self.resource.group, kind, name, uid }, &seen.object)
            }
        };
        if is_own {
            self.found.borrow_mut().push(Found::of(seen, patience));
        }
    }
}

impl<A: Api> Inquiry<'_, A> {
    /// `is_below` says that they are asked for the sake of a custom resource.
    pub(super) async fn pods(&self, questions: &[&Question], is_below: bool) -> Result<Vec<Answer>, Error> {
        let mut subjects = Vec::new();
        for question in questions {
            let Question::Pods { resource, fact } = question else { continue };
            let selector = fact.pods.as_ref().and_then(|pods| Selector::parse(&pods.selector).ok());
            subjects.push(Subject {
                resource,
                fact,
                selector: selector.unwrap_or_default(),
                found: RefCell::default(),
            });
        }
        let namespace = subjects.first().map_or("", |subject| subject.fact.key.namespace());
        if subjects.len() > LISTED_ONE_BY_ONE {
            self.list_for_many(namespace, &subjects).await?;
        } else {
            try_join_all(subjects.iter().map(|subject| self.list_for_one(namespace, subject))).await?;
        }
        let (mut owners, mut warnings) = (Owners::new(self, namespace, is_below), Warnings::new(self, namespace));
        let mut answers = Vec::new();
        for subject in &subjects {
            let mut found = subject.found.take();
            if let Some(pods) = &subject.fact.pods {
                // Beside Pods that have been adopted, one with no controller only shares their labels.
                if found.iter().any(|pod| pod.controller.is_some()) {
                    found.retain(|pod| pod.controller.is_some());
                }
                revision::mark(pods, &mut found);
                unless_forbidden(owners.mark_by_replica_sets(pods, &mut found).await)?;
            }
            let mut suspects = Vec::new();
            if self.plan.patience.fail_stuck_after.is_some() {
                suspects = pods_in_trouble(subject, &found, &mut owners, &mut warnings).await?;
                suspects.extend(uncreated_pods(subject, &found, &mut warnings).await?);
                suspects.extend(failed_attempts(subject, &found));
            }
            let pods = found.into_iter().filter(|pod| pod.ending.is_none()).map(|pod| pod.state).collect();
            answers.push(Answer::Pods { pods, suspects, workloads: Vec::new() });
        }
        Ok(answers)
    }

    async fn list_for_one(&self, namespace: &str, subject: &Subject<'_>) -> Result<(), Error> {
        let name = subject.resource.is("Pod").then(|| subject.fact.key.name());
        let mut each = |seen: Seen| subject.take_if_own(&seen, self.plan.patience);
        self.list_pods(namespace, name, &subject.selector, subject.resource.is("Job"), &mut each).await
    }

    async fn list_for_many(&self, namespace: &str, subjects: &[Subject<'_>]) -> Result<(), Error> {
        let mut by_name: BTreeMap<(&str, &str), Vec<&Subject>> = BTreeMap::new();
        for subject in subjects {
            by_name.entry((&subject.resource.kind, subject.fact.key.name())).or_default().push(subject);
        }
        let workloads: Vec<&Subject> = subjects.iter().filter(|subject| subject.fact.pods.is_some()).collect();
        let mut each = |seen: Seen| {
            for subject in candidates(&seen.object, &by_name, &workloads) {
                subject.take_if_own(&seen, self.plan.patience);
            }
        };
        // The workloads of one release have a label in common, which spares us the neighbours' Pods.
        let requirements = subjects.iter().take(1).flat_map(|first| first.selector.requirements());
        let common =
            requirements.filter(|one| subjects.iter().all(|it| it.selector.requirements().any(|it| it == *one)));
        let has_jobs = subjects.iter().any(|subject| subject.resource.is("Job"));
        self.list_pods(namespace, None, &common.cloned().collect(), has_jobs, &mut each).await
    }

    async fn list_pods(
        &self,
        namespace: &str,
        name: Option<&str>,
        selector: &Selector,
        with_ended: bool,
        each: &mut dyn FnMut(Seen),
    ) -> Result<(), Error> {
        let (resource, labels) = (Resource::builtin("Pod"), selector.to_string());
        let fields = if with_ended { "" } else { "status.phase!=Succeeded,status.phase!=Failed" };
        let all = Selection::of(&resource, Some(namespace));
        let what = match self.plan.patience.fail_stuck_after {
            Some(_) => "whether Pods are stuck, or have settled",
            None => "whether Pods have settled, so a crash loop may pass",
        };
        self.list(Selection { name, labels: &labels, fields, unread: &UNREAD_IN_A_POD, ..all }, Some(what), each).await
    }
}

/// The subjects that `pod` may belong to. Nearly every Pod names them, so few are tried against every selector.
fn candidates<'a, 'b>(
    pod: &Value,
    by_name: &BTreeMap<(&str, &str), Vec<&'a Subject<'b>>>,
    workloads: &[&'a Subject<'b>],
) -> Vec<&'a Subject<'b>> {
    let named = |kind: &str, name: &str| by_name.get(&(kind, name)).cloned().unwrap_or_default();
    let mut candidates = named("Pod", pod.name());
    match (owners::controller(pod), owners::workload(pod)) {
        (Some(controller), Some(workload)) if workload.kind != "ReplicaSet" => {
            candidates.extend(named(workload.kind, workload.name));
            if controller != workload {
                candidates.extend(named(controller.kind, controller.name));
            }
        }
        _ => candidates.extend(workloads),
    }
    candidates
}

/// A Pod that an upgrade is replacing must fail nothing.
async fn pods_in_trouble<A: Api>(
    subject: &Subject<'_>,
    found: &[Found],
    owners: &mut Owners<'_, A>,
    warnings: &mut Warnings<'_, A>,
) -> Result<Vec<Suspect>, Error> {
    let mut suspects = Vec::new();
    for pod in found {
        let mut suspect = pod.suspect.clone();
        if suspect.is_none() && pod.is_being_created {
            suspect = warnings.last_word_on(&pod.state.uid).await?.map(|warning| pod.stuck_on(warning));
        }
        let Some(mut suspect) = suspect else { continue };
        let counts = match (subject.fact.pods.as_ref().map(|pods| &pods.template), pod.state.revision) {
            // The controller replaces no Pod while one is not ready, not even that one:
            // pkg/controller/statefulset/stateful_set_control.go, processReplica.
            (Some(Template::StatefulSet { is_ordered: true, .. }), Revision::Old) => {
                suspect.trouble += "; it is of an abandoned revision, and holds up the StatefulSet until you delete it";
                true
            }
            _ if subject.resource.is("ReplicaSet") => unless_forbidden(owners.is_current(pod).await)?,
            (None, _) => unless_forbidden(owners.is_current(pod).await)?,
            (Some(Template::Deployment { .. }), Revision::Unknown) => unless_forbidden(owners.is_current(pod).await)?,
            (_, revision) => revision == Revision::Current,
        };
        if counts {
            suspects.push(Suspect { who: suspect.who.filter(|_| subject.fact.pods.is_some()), ..suspect });
        }
    }
    Ok(suspects)
}

/// A quota, an admission policy or a missing account keeps Pods from being created.
async fn uncreated_pods<A: Api>(
    subject: &Subject<'_>,
    found: &[Found],
    warnings: &mut Warnings<'_, A>,
) -> Result<Option<Suspect>, Error> {
    let Some(pods @ PodSet { desired, generation, .. }) = subject.fact.pods.as_deref() else { return Ok(None) };
    let live = found.iter().filter(|pod| pod.is_live()).count() as i64;
    let is_short = live < *desired || pods.updated < *desired && subject.resource.is("DaemonSet");
    let refusal = match subject.resource.kind.as_str() {
        _ if pods.template == Template::Unobserved => None,
        // These have no condition for it. A StatefulSet whose Pod is refused is still observed.
        "StatefulSet" | "DaemonSet" | "Job" if is_short => warnings.last_word_on(&subject.fact.uid).await?,
        _ => pods.cannot_create.as_ref().map(|refusal| format!("FailedCreate: {refusal}")),
    };
    Ok(refusal.map(|trouble| Suspect {
        id: format!("creating {generation} {live}").into(),
        who: None,
        trouble,
        is_stuck: true,
        crashes: 0,
        replicas: (desired - live).max(1),
    }))
}

/// With `restartPolicy: Never`, each attempt is a new Pod. One that succeeds is progress, and starts the clock again.
fn failed_attempts(subject: &Subject, found: &[Found]) -> Option<Suspect> {
    subject.fact.pods.as_ref().filter(|pods| subject.resource.is("Job") && pods.desired > 0)?;
    let failure = |pod: &Found| match &pod.ending {
        Some(Ending::Failed(trouble)) => Some(format!("pod/{}: {trouble}", pod.state.name)),
        _ => None,
    };
    let failures: Vec<String> = found.iter().filter_map(failure).collect();
    let successes = found.iter().filter(|pod| pod.ending == Some(Ending::Succeeded)).count();
    Some(Suspect {
        id: format!("attempts {successes}").into(),
        who: None,
        trouble: format!("{}, such as {}", count(failures.len(), "failed attempt"), failures.last()?),
        is_stuck: !found.iter().any(Found::is_live),
        crashes: failures.len() as i64,
        replicas: 1,
    })
}
