//! What only Events tell. An Event outlives its cause, so only the last about an object counts.

use super::{Inquiry, unless_forbidden};
use crate::cluster::{api::Api, error::Error, reader::Selection};
use crate::k8s::event;
use crate::k8s::object::{Fields, join_present};
use crate::k8s::resource::Resource;
use crate::model::fact::{Details, Fact, Key};
use crate::model::{update::Seen, verdict::Verdict};
use crate::text::abridge;
use k8s_openapi::api::core::v1::Event;
use serde::Deserialize;
use std::collections::BTreeSet;

const STUCK: [&str; 3] = ["FailedMount", "FailedAttachVolume", "FailedCreate"];
/// pkg/controller/job/job_controller.go, recordJobFinished, which gives the reason of the condition Failed.
const JOB_FAILURES: [&str; 5] =
    ["BackoffLimitExceeded", "DeadlineExceeded", "PodFailurePolicy", "FailedIndexes", "MaxFailedIndexesExceeded"];
/// Each takes a request, and one stuck Pod is enough to fail a workload.
const MOST_CONFIRMED: usize = 20;

fn reason(event: &Event) -> &str {
    event.reason.as_deref().unwrap_or_default()
}

fn words(event: &Event) -> String {
    abridge(&join_present(reason(event), event.message.as_deref().unwrap_or_default()), 500)
}

impl<A: Api> Inquiry<'_, A> {
    async fn each_event(
        &self,
        namespace: &str,
        fields: &str,
        what: &str,
        each: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let resource = Resource::builtin("Event");
        let selection = Selection { fields, ..Selection::of(&resource, Some(namespace)) };
        self.list(selection, what, &mut |seen: Seen| Event::deserialize(&seen.object).into_iter().for_each(&mut *each))
            .await
    }

    /// Oldest first.
    async fn events(&self, namespace: &str, fields: &str, what: &str) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        self.each_event(namespace, fields, what, &mut |event| events.push(event)).await?;
        events.sort_by_key(event::last_seen);
        Ok(events)
    }

    pub(super) async fn removed_job(&self, key: &Key, uid: &str) -> Result<Option<Verdict>, Error> {
        let fields = format!("involvedObject.kind=Job,involvedObject.name={}", key.name());
        let events = self.events(key.namespace(), &fields, "how a removed Job ended").await?;
        let last = events.last().and_then(|event| event.involved_object.uid.as_deref());
        let uid = if uid.is_empty() { last } else { Some(uid) };
        let own = || events.iter().filter(|event| event.involved_object.uid.as_deref() == uid);
        if let Some(failure) = own().find(|event| JOB_FAILURES.contains(&reason(event))) {
            return Ok(Some(Verdict::failed(format!(
                "removed, and its Events say that it failed: {}",
                words(failure)
            ))));
        }
        let has_completed = own().any(|event| reason(event) == "Completed");
        Ok(has_completed.then(|| Verdict::ready("removed, and its Events say that it completed")))
    }

    pub(super) async fn unconsumed_claim(&self, claim: &Fact) -> Result<Option<Verdict>, Error> {
        let Details::UnplacedClaim { class } = &claim.details else { return Ok(None) };
        if class.is_empty() {
            return Ok(None);
        }
        let classes = Resource::builtin("StorageClass");
        let waits = match self.reader.get(Selection::of(&classes, None), class).await {
            Ok(found) => found.is_some_and(|class| class.object.text("volumeBindingMode") == "WaitForFirstConsumer"),
            // A class takes a ClusterRole. But the controller says the same in an Event, again at each sync:
            // pkg/controller/volume/persistentvolume/pv_controller.go, emitEventForUnboundDelayBindingClaim.
            Err(error) if error.is_forbidden() => {
                let (fields, what) =
                    (format!("involvedObject.uid={}", claim.uid), "whether a claim waits for a consumer");
                let events = self.events(claim.key.namespace(), &fields, what).await?;
                events.last().is_some_and(|event| reason(event) == "WaitForFirstConsumer")
            }
            Err(error) => return Err(error),
        };
        let reason = "exists, which is enough: it waits for a first consumer, and the manifest runs none";
        Ok(waits.then(|| Verdict::ready(reason)))
    }
}

/// The objects of a namespace whose volumes cannot be mounted, or whose Pods cannot be created.
pub struct Warnings<'a, A> {
    inquiry: &'a Inquiry<'a, A>,
    namespace: &'a str,
    /// The uids of those that have had such an Event, once they have been listed.
    warned_of: Option<BTreeSet<String>>,
    confirmed: usize,
}

impl<'a, A: Api> Warnings<'a, A> {
    const WHAT: &'static str = "whether volumes can be mounted and Pods created";

    pub(super) fn new(inquiry: &'a Inquiry<'a, A>, namespace: &'a str) -> Self {
        Warnings { inquiry, namespace, warned_of: None, confirmed: 0 }
    }

    /// Such a warning about `uid`, if nothing has happened to it since.
    pub async fn last_word_on(&mut self, uid: &str) -> Result<Option<String>, Error> {
        if self.warned_of.is_none() {
            let uids = self.warned_of.insert(BTreeSet::new());
            let mut each = |event: Event| {
                if STUCK.contains(&reason(&event)) {
                    uids.extend(event.involved_object.uid);
                }
            };
            unless_forbidden(self.inquiry.each_event(self.namespace, "type=Warning", Self::WHAT, &mut each).await)?;
        }
        if !self.warned_of.iter().any(|uids| uids.contains(uid)) || self.confirmed == MOST_CONFIRMED {
            return Ok(None);
        }
        self.confirmed += 1;
        let events = self.inquiry.events(self.namespace, &format!("involvedObject.uid={uid}"), Self::WHAT).await?;
        // The scheduler has a clock of its own, and always comes first.
        let last = events.iter().rfind(|event| !matches!(reason(event), "Scheduled" | "FailedScheduling"));
        Ok(last.filter(|event| STUCK.contains(&reason(event))).map(words))
    }
}
