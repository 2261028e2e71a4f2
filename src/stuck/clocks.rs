//! Since when each Pod of a namespace has been stuck.

use crate::k8s::object::Fields;
use crate::readiness::{pod, trouble};
use crate::text::abridge;
use serde_json::Value;
use std::{collections::BTreeMap, time::Duration};
use tokio::time::Instant;

const MAX_TROUBLE_BYTES: usize = 500;

/// By the Pod's uid.
#[derive(Default)]
pub struct Clocks(BTreeMap<String, Clock>);

struct Clock {
    since: Instant,
    /// When its Ready condition last changed. Another time shows that it was Ready between two polls.
    unready_at: String,
    /// `None` while it runs between two crashes. The clock goes on then, but cannot fail it: this run may be the good one.
    pod: Option<StuckPod>,
}

pub struct StuckPod {
    pub name: String,
    pub uid: String,
    pub trouble: String,
    pub controller: Option<Owner>,
    /// The labels by which a StatefulSet and a DaemonSet tell its revision.
    pub revision_hash: String,
    pub template_generation: String,
}

#[derive(Clone)]
pub struct Owner {
    /// With its group, as in `apps/Deployment`, or `/ReplicationController`.
    pub kind: String,
    pub name: String,
    pub uid: String,
}

impl Owner {
    pub fn of(object: &Value) -> Option<Self> {
        let owner = crate::k8s::owners::controller(object)?;
        Some(Owner { kind: format!("{}/{}", owner.group, owner.kind), name: owner.name.into(), uid: owner.uid.into() })
    }
}

impl Clocks {
    /// Starts the Pod's clock, or carries it over from the `earlier` poll. One that has become ready has none.
    pub fn observe(&mut self, object: &Value, earlier: &Clocks) {
        if object.is_terminating() || !pod::is_outstanding(object) {
            return;
        }
        // A Job's Pod is Ready whenever it runs, which is no progress.
        let ready = object.condition("Ready").filter(|_| !trouble::runs_once(object));
        let unready_at = ready.map_or("", |ready| ready.0.text("lastTransitionTime")).to_owned();
        let running = earlier.0.get(object.uid()).filter(|clock| clock.unready_at == unready_at);
        let pod = trouble::stuck(object).map(|trouble| StuckPod {
            name: object.name().into(),
            uid: object.uid().into(),
            trouble: abridge(&trouble.to_string(), MAX_TROUBLE_BYTES),
            controller: Owner::of(object),
            revision_hash: object.label("controller-revision-hash").unwrap_or_default().into(),
            template_generation: object.label("pod-template-generation").unwrap_or_default().into(),
        });
        if running.is_some() || pod.is_some() {
            let since = running.map_or_else(Instant::now, |clock| clock.since);
            self.0.insert(object.uid().into(), Clock { since, unready_at, pod });
        }
    }

    pub fn take_overdue(&mut self, after: Duration) -> Vec<StuckPod> {
        let overdue = self.0.values_mut().filter(|clock| clock.since.elapsed() >= after);
        overdue.filter_map(|clock| clock.pod.take()).collect()
    }

    /// When the next Pod will be overdue.
    pub fn next_due(&self, after: Duration) -> Option<Instant> {
        self.0.values().filter(|clock| clock.pod.is_some()).map(|clock| clock.since + after).min()
    }
}
