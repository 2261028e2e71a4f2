//! Reduces an object to the facts that the gate keeps of it.

mod details;
mod unread;

pub use details::{custom_details, slice};
pub use unread::UNREAD_IN_A_POD;

use super::{bystander::Bystander, criteria::Case, sharing::shared};
use super::{compare, custom, gitops, own_pod::OwnPod, pod_set, settling};
use crate::input::too_large;
use crate::k8s::{jsonpath::Template, object::Fields, owners::controller_of_kind, resource::Resource};
use crate::model::fact::{Details, Fact, Judgement, Key};
use crate::model::verdict::{Caveat, State, Verdict};
use crate::model::{check::Check, target::Target, update::Seen};
use crate::plan::{Plan, Purpose, Use, View};
use crate::text::abridge;
use serde_json::Value;
use std::rc::Rc;

/// A status message can be a megabyte long, and every object keeps its reason.
pub const MAX_REASON_BYTES: usize = 600;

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
