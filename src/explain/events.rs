//! Which Events about an object are worth telling.

use crate::k8s::{event::last_seen, object::join_present};
use k8s_openapi::api::core::v1::Event;
use std::collections::BTreeSet;

/// The latest occurrence of one sort of Event.
pub struct Occurrence {
    pub reason: String,
    pub message: String,
    pub is_warning: bool,
}

impl std::fmt::Display for Occurrence {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // "Liveness probe failed" needs no "Unhealthy" before it.
        out.write_str(&join_present(if self.reason == "Unhealthy" { "" } else { &self.reason }, &self.message))
    }
}

/// Newest first, and one of each sort. Those about an earlier object of the same name are left out, if `uid` is given.
pub fn latest(mut events: Vec<Event>, uid: &str) -> Vec<Occurrence> {
    events.retain(|event| uid.is_empty() || event.involved_object.uid.as_ref().is_none_or(|about| about == uid));
    // The sort is stable, and within one second the later name is the later Event.
    events.sort_by_key(last_seen);
    let occurrences = events.into_iter().rev().map(|event| Occurrence {
        reason: event.reason.unwrap_or_default(),
        message: event.message.unwrap_or_default().trim().to_owned(),
        is_warning: event.type_.as_deref() == Some("Warning"),
    });
    // Unhealthy stands for three probes, which its first word tells apart.
    let mut sorts = BTreeSet::new();
    occurrences
        .filter(|it| sorts.insert((it.reason.clone(), it.message.split(' ').next().map(str::to_owned))))
        .collect()
}
