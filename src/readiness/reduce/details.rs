//! What the gate keeps of some kinds beyond a verdict, for its joins and its evidence.

use super::Reducer;
use crate::k8s::owners::{self, controller_of_kind};
use crate::k8s::{object::Fields, pod_labels, resource::Resource};
use crate::model::fact::{Details, Key, Service, Slice, Workload};
use crate::model::{target::Target, update::Seen};
use crate::plan::{Patience, Purpose, SERVICE_NAME_LABEL};
use crate::readiness::{builtin, bystander::Bystander, custom, endpoints, trouble};
use serde_json::Value;

impl Reducer<'_> {
    pub(super) fn is_among_all(&self) -> bool {
        self.view.uses.iter().any(|usage| matches!(usage.purpose, Purpose::Objects { among_all: true, .. }))
    }

    /// Whether Services are matched with the workloads that they select.
    pub(super) fn joins_by_labels(&self) -> bool {
        self.is_among_all()
            || self.view.uses.iter().any(|usage| usage.purpose == Purpose::Backend)
            || self.plan.targets_of(self.view).any(|target| !target.backends().is_empty())
    }

    pub(super) fn details(&self, seen: &Seen) -> Details {
        let object = &seen.object;
        let uid_as_key = |uid: &str| Key::new(object.namespace(), uid);
        let among_all = self.is_among_all();
        match self.resource.kind.as_str() {
            _ if !self.resource.is_builtin() => custom_details(self.resource, seen, self.plan.patience),
            "Job" => Details::Job {
                finished: builtin::job_has_ended(object),
                has_ttl: !object.at("spec.ttlSecondsAfterFinished").is_null(),
                bystander: Bystander::of(self.resource, object).filter(|_| among_all).map(|_| uid_as_key(object.uid())),
            },
            "Pod" if self.plan.targets_of(self.view).any(Target::may_be_absent) && trouble::runs_once(object) => {
                let finished = matches!(object.text("status.phase"), "Succeeded" | "Failed");
                Details::Job { finished, has_ttl: false, bystander: None }
            }
            "Pod" if among_all => controller_of_kind(object, "Job")
                .map_or(Details::None, |job| Details::PodOfJob { job: uid_as_key(job.uid) }),
            "PersistentVolumeClaim"
                if object.annotation("volume.kubernetes.io/selected-node").is_none()
                    && object.text("spec.volumeName").is_empty() =>
            {
                Details::UnplacedClaim { class: object.text("spec.storageClassName").into() }
            }
            "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" if self.joins_by_labels() => {
                workload(self.resource, object).map_or(Details::None, Details::Workload)
            }
            "Service" => Details::Service(Box::new(Service {
                ports: endpoints::ports_of(object),
                selector: if self.joins_by_labels() {
                    as_keys(object, pod_labels::unnumbered(object.at("spec.selector")).0)
                } else {
                    Box::default()
                },
                lacks_address: object.text("spec.type") == "LoadBalancer"
                    && object.items("status.loadBalancer.ingress").is_empty(),
            })),
            "EndpointSlice" => slice(object).map_or(Details::None, |slice| Details::Slice(Box::new(slice))),
            _ => Details::None,
        }
    }
}

pub fn custom_details(resource: &Resource, seen: &Seen, patience: Patience) -> Details {
    custom::of(resource, seen, patience).map_or(Details::None, |custom| Details::Custom(Box::new(custom)))
}

/// `None` for a workload whose want of Pods shows nobody's intent: one that is on its way out, or an old revision.
/// A Service that selects only those is broken, not idle.
fn workload(resource: &Resource, object: &Value) -> Option<Workload> {
    let desired = if resource.is("DaemonSet") { "status.desiredNumberScheduled" } else { "spec.replicas" };
    // A new DaemonSet's status is all zeros until its controller has counted the nodes.
    let is_uncounted = resource.is("DaemonSet") && builtin::stale(&resource.kind, object).is_some();
    let wants_pods = object.integer(desired) != Some(0) || is_uncounted;
    let is_revision = resource.is("ReplicaSet") && owners::controller(object).is_some();
    if !wants_pods && (is_revision || object.is_terminating()) {
        return None;
    }
    let has_ready_pod = object.integer("status.readyReplicas").or(object.integer("status.numberReady")) > Some(0);
    let labels = pod_labels::of(&resource.kind, object.name(), object.at("spec.template"));
    Some(Workload { pod_labels: as_keys(object, labels), wants_pods, has_ready_pod })
}

/// Labels select only within a namespace, so that is part of each key.
fn as_keys(object: &Value, labels: Vec<String>) -> Box<[Key]> {
    labels.iter().map(|label| Key::new(object.namespace(), label)).collect()
}

/// `None` for a slice that serves no Service.
pub fn slice(object: &Value) -> Option<Slice> {
    let service = object.label(SERVICE_NAME_LABEL).filter(|_| !object.is_terminating())?;
    Some(Slice {
        service: Key::new(object.namespace(), service),
        service_uid: controller_of_kind(object, "Service")
            .filter(|owner| owner.name == service)
            .map(|owner| owner.uid.into()),
        endpoints: endpoints::read(object),
    })
}
