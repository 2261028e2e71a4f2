//! Reduces an object to the facts that the gate keeps of it.

use super::{builtin, compare, custom, endpoints, gitops, own_pod::OwnPod, pod_set, settling, trouble};
use super::{bystander::Bystander, criteria::Case, sharing::shared};
use crate::input::too_large;
use crate::k8s::owners::{self, controller_of_kind};
use crate::k8s::{jsonpath::Template, object::Fields, resource::Resource};
use crate::model::check::Check;
use crate::model::fact::{Details, Fact, Judgement, Key, Service, Slice, Workload};
use crate::model::target::Target;
use crate::model::update::Seen;
use crate::model::verdict::{Caveat, State, Verdict};
use crate::plan::{Patience, Plan, Purpose, SERVICE_NAME_LABEL, Source, Use, View};
use crate::text::abridge;
use serde_json::Value;
use std::rc::Rc;

/// A status message can be a megabyte long, and every object keeps its reason.
pub const MAX_REASON_BYTES: usize = 600;

/// All of a Pod that neither its rule nor settling reads. Of `managedFields`, settling needs the times.
#[rustfmt::skip]
pub const UNREAD_IN_A_POD: [&str; 8] =
    ["annotations", "volumes", "tolerations", "fieldsV1", "env", "volumeMounts", "resources", "securityContext"];

pub struct Reducer<'a> {
    pub plan: &'a Plan,
    pub view: &'a View,
    pub resource: &'a Resource,
    pub own_pod: Option<Rc<OwnPod>>,
    pub keep_labels: bool,
}

impl Reducer<'_> {
    pub fn reduce(&self, seen: &Seen) -> Fact {
        let object = &seen.object;
        let uses = if self.plan.targets_of(self.view).next().is_some() { &self.view.uses[..] } else { &[] };
        let is_ready_pod = self.resource.is("Pod") && !super::pod::is_unready(object);
        let settle = self.plan.patience.settle;
        let unsettled = if is_ready_pod { settling::unsettled(object, settle, seen.server_time) } else { None };
        Fact {
            labels: self.keep_labels.then(|| object.at("metadata.labels").to_string().into()),
            excerpt: self.template().filter(|_| !seen.is_too_large).map(|it| it.excerpt(object).to_string().into()),
            details: self.details(seen),
            judgements: uses.iter().map(|usage| shared(self.judge(*usage, seen, unsettled.is_some()))).collect(),
            unsettled: unsettled.map(Box::new),
            ..identify(self.resource, object)
        }
    }

    fn template(&self) -> Option<&Template> {
        self.plan.targets_of(self.view).next().and(self.plan.output.as_ref()?.template())
    }

    fn judge(&self, usage: Use, seen: &Seen, is_unsettled: bool) -> Judgement {
        let object = &seen.object;
        let Purpose::Objects { among_all, .. } = usage.purpose else {
            return Judgement::Unrelated("it is read only for a Service's sake");
        };
        let target = &self.plan.targets[usage.target];
        let own_pod = self.own_pod.as_ref().filter(|_| !target.is_named());
        if let Some(claim) = own_pod.and_then(|own| own.claim(self.resource, object, target.criteria.is_deletion())) {
            return Judgement::Unrelated(claim);
        }
        if let Some(name) = target.query().and_then(|query| query.daemon_set.as_ref())
            && controller_of_kind(object, "DaemonSet").is_none_or(|owner| owner.name != name)
        {
            return Judgement::Unrelated("it is not that DaemonSet's");
        }
        if among_all && let Some(why) = Bystander::of(self.resource, object).and_then(|it| it.why_left_out(target)) {
            return Judgement::Unrelated(why);
        }
        if seen.is_too_large && target.criteria.all_checks().any(|it| !matches!(it, Check::Exists | Check::Deleted)) {
            return Judgement::Verdict(Verdict::pending(too_large("it")));
        }
        if let Some(version) = target.version() {
            let difference =
                if seen.is_too_large { Some(too_large("it")) } else { compare::difference(version, object) };
            if let Some(difference) = difference {
                return Judgement::Verdict(Verdict::pending(difference).with(Caveat::Differs));
            }
        }
        if let Some(wanted) = target.revision.as_ref().filter(|_| self.resource.is("Deployment"))
            && let Some(verdict) = gitops::revision::of_deployment(object, wanted)
        {
            return Judgement::Verdict(verdict);
        }
        let mut case = Case::new(self.resource, object, &target.criteria);
        (case.is_under_selector, case.serving) = (!target.is_named(), seen.serving.as_ref());
        let mut judgement = case.judge();
        let Judgement::Verdict(verdict) = &mut judgement else { return judgement };
        if let Some(why) = target.from_manifest.as_ref().and_then(|object| object.why_existence_suffices)
            && verdict.is_ready()
        {
            verdict.reason = format!("exists, which is enough: {why}").into();
        } else if verdict.reason.len() > MAX_REASON_BYTES {
            verdict.reason = abridge(&verdict.reason, MAX_REASON_BYTES).into();
        }
        if self.asks_workloads(target, &case, verdict, object) {
            return Judgement::AskWorkloads(verdict.clone());
        }
        let asks_pods = match self.resource.kind.as_str() {
            _ if !verdict.is_ready() => false,
            "Pod" => is_unsettled && case.rests_on_own_rule(),
            _ if !self.resource.is_workload() || self.resource.is("Job") => false,
            _ if self.plan.asks_drained(target, self.view) => true,
            _ => !self.plan.patience.settle.is_zero() && case.rests_on_own_rule(),
        };
        if asks_pods { Judgement::AskPods(verdict.clone()) } else { judgement }
    }

    fn asks_workloads(&self, target: &Target, case: &Case, verdict: &Verdict, object: &Value) -> bool {
        let Resource { group, kind, .. } = self.resource;
        let is_general = custom::is_under_general_rule(self.resource, object);
        // Between two crashes, Argo CD and Helm call a release healthy. Who names a revision asks about the release.
        let is_about_release =
            gitops::is_kustomization(group, kind) || target.revision.is_some() && gitops::deploys(group, kind);
        match verdict.state {
            _ if target.criteria.min_replicas.is_some() => false,
            State::Ready => (is_general || is_about_release) && case.rests_on_own_rule(),
            State::Pending => is_general && case.lacks_only_evidence(),
            State::Failed | State::Unknown => false,
        }
    }

    /// Bulky fields that no rule, check or comparison on this view reads.
    pub fn unread_fields(&self) -> Vec<&'static str> {
        let targets = || self.plan.targets_of(self.view);
        let mut bulk = match self.resource.kind.as_str() {
            // They tell whether a status is older than the last edit.
            kind if !self.resource.is_builtin() && custom::may_ask_workloads(&self.resource.group, kind) => Vec::new(),
            _ if !builtin::has_rule(self.resource) => vec!["managedFields"],
            "Pod" if self.plan.patience.settle.is_zero() => {
                [&UNREAD_IN_A_POD[..], &["managedFields", "containers"]].concat()
            }
            "Pod" => UNREAD_IN_A_POD.to_vec(),
            "HorizontalPodAutoscaler" | "Deployment" | "DaemonSet" | "PersistentVolumeClaim" => {
                vec!["managedFields", "template"]
            }
            _ => vec!["managedFields", "annotations", "template", "versions"],
        };
        if targets().any(|target| target.version().is_some()) {
            bulk.retain(|field| matches!(*field, "managedFields" | "fieldsV1"));
        }
        let is_read_by_a_join = |field: &str| match self.resource.kind.as_str() {
            "Pod" | "Job" => field == "annotations" && self.is_among_all(),
            _ => field == "template" && self.joins_by_labels(),
        };
        let is_read_by_a_check = |field: &str| {
            let Source::Cluster(read) = &self.view.source else { return true };
            let mut paths = targets().flat_map(|target| target.criteria.checks_on(&read.kind)).flat_map(Check::paths);
            paths.any(|path| path.may_read(field) || holder_of(field).any(|holder| path.may_read(holder)))
        };
        bulk.retain(|field| self.template().is_none() && !is_read_by_a_join(field) && !is_read_by_a_check(field));
        bulk
    }

    fn is_among_all(&self) -> bool {
        self.view.uses.iter().any(|usage| matches!(usage.purpose, Purpose::Objects { among_all: true, .. }))
    }

    /// Whether Services are matched with the workloads that they select.
    fn joins_by_labels(&self) -> bool {
        self.is_among_all()
            || self.view.uses.iter().any(|usage| usage.purpose == Purpose::Backend)
            || self.plan.targets_of(self.view).any(|target| !target.backends().is_empty())
    }

    fn details(&self, seen: &Seen) -> Details {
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
                selector: if self.joins_by_labels() { labels_at(object, "spec.selector") } else { Box::default() },
                lacks_address: object.text("spec.type") == "LoadBalancer"
                    && object.items("status.loadBalancer.ingress").is_empty(),
            })),
            "EndpointSlice" => slice(object).map_or(Details::None, |slice| Details::Slice(Box::new(slice))),
            _ => Details::None,
        }
    }
}

/// The fields of `metadata` or `spec` in whose items `field` is, if it is not directly in one of those.
fn holder_of(field: &str) -> impl Iterator<Item = &'static str> {
    let holders: &[&str] = match field {
        "fieldsV1" => &["managedFields"],
        "env" | "volumeMounts" | "resources" | "securityContext" => {
            &["containers", "initContainers", "ephemeralContainers"]
        }
        _ => &[],
    };
    holders.iter().copied()
}

pub fn custom_details(resource: &Resource, seen: &Seen, patience: Patience) -> Details {
    custom::of(resource, seen, patience).map_or(Details::None, |custom| Details::Custom(Box::new(custom)))
}

/// The part of a fact that no target has a say in.
pub fn identify(resource: &Resource, object: &Value) -> Fact {
    Fact {
        key: Key::new(object.namespace(), object.name()),
        uid: object.uid().into(),
        version: object.text("metadata.resourceVersion").into(),
        labels: None,
        excerpt: None,
        terminating: object.is_terminating(),
        details: Details::None,
        pods: pod_set::of(resource, object).map(Box::new),
        unsettled: None,
        judgements: Box::default(),
    }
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
    Some(Workload { pod_labels: labels_at(object, "spec.template.metadata.labels"), wants_pods, has_ready_pod })
}

/// Labels select only within a namespace, so that is part of each key.
fn labels_at(object: &Value, path: &str) -> Box<[Key]> {
    let labels = object.at(path).as_object().into_iter().flatten();
    labels.map(|(key, value)| Key::new(object.namespace(), &format!("{key}={value}"))).collect()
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
