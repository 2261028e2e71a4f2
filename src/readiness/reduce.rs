//! Reduces an object to the facts that the gate keeps of it.

use super::{builtin, endpoints};
use crate::model::check::Check;
use crate::model::fact::{Details, Fact, Judgement, Key, Slice};
use crate::model::object::Fields;
use crate::model::resource::Resource;
use crate::model::text::abridge;
use crate::plan::{Plan, Purpose, SERVICE_NAME_LABEL, Source, Use, View};
use crate::readiness::own_pod::OwnPod;
use serde_json::Value;
use std::rc::Rc;

/// A status message can be a megabyte long, and every object keeps its reason.
const MAX_REASON_BYTES: usize = 600;
pub const STARTED_BY_CRON_JOB: &str = "a CronJob started it";

pub struct Reducer<'a> {
    pub plan: &'a Plan,
    pub view: &'a View,
    pub resource: &'a Resource,
    pub own_pod: Option<Rc<OwnPod>>,
    pub keep_labels: bool,
}

impl Reducer<'_> {
    pub fn reduce(&self, object: &Value) -> Fact {
        Fact {
            key: Key::new(object.namespace(), object.name()),
            uid: object.uid().into(),
            version: object.text("metadata.resourceVersion").into(),
            labels: self.keep_labels.then(|| object.at("metadata.labels").to_string().into()),
            terminating: object.is_terminating(),
            details: details(self.resource, object),
            judgements: self.view.uses.iter().map(|usage| self.judge(*usage, object)).collect(),
        }
    }

    fn judge(&self, usage: Use, object: &Value) -> Judgement {
        let Purpose::Objects { among_all, .. } = usage.purpose else {
            return Judgement::Unrelated("only its endpoints count");
        };
        let target = &self.plan.targets[usage.target];
        let own_pod = self.own_pod.as_ref().filter(|_| !target.is_named());
        if let Some(claim) = own_pod.and_then(|own| own.claim(self.resource, object, target.criteria.is_deletion())) {
            return Judgement::Unrelated(claim);
        }
        if among_all && is_from_cron_job(object) {
            return Judgement::Unrelated(STARTED_BY_CRON_JOB);
        }
        let mut judgement = super::judge(self.resource, object, &target.criteria, !target.is_named());
        if let Judgement::Verdict(verdict) = &mut judgement
            && verdict.reason.len() > MAX_REASON_BYTES
        {
            verdict.reason = abridge(&verdict.reason, MAX_REASON_BYTES).into();
        }
        judgement
    }

    /// Bulky fields of `metadata` and `spec` that no check on this view reads.
    pub fn unread_fields(&self) -> Vec<&'static str> {
        const BULK: [&str; 8] = [
            "managedFields",
            "annotations",
            "containers",
            "initContainers",
            "volumes",
            "tolerations",
            "template",
            "versions",
        ];
        let has_known_rule = self.resource.is_builtin() && !self.resource.is("HorizontalPodAutoscaler");
        let is_read = |field: &str| {
            let Source::Cluster(read) = &self.view.source else { return true };
            let checks = self.plan.targets_of(self.view).flat_map(|target| target.criteria.checks_on(&read.kind));
            checks.flat_map(Check::paths).any(|path| path.may_read(field))
        };
        BULK.into_iter().take(if has_known_rule { BULK.len() } else { 1 }).filter(|field| !is_read(field)).collect()
    }
}

fn controller_of_kind<'a>(object: &'a Value, kind: &str) -> Option<&'a Value> {
    object.controller().filter(|owner| owner.text("kind") == kind)
}

/// A Pod's Job need not match the selector, so the gate may never see who owns it. The name tells as well: a CronJob
/// ends it with its scheduled time in minutes since 1970, which is shortly before the Pod was created.
pub fn is_from_cron_job(object: &Value) -> bool {
    const WEEK_IN_MINUTES: u64 = 7 * 24 * 60;
    let minutes_late = || {
        let scheduled: u64 = controller_of_kind(object, "Job")?.text("name").rsplit_once('-')?.1.parse().ok()?;
        let created = humantime::parse_rfc3339(object.text("metadata.creationTimestamp")).ok()?;
        Some(scheduled.abs_diff(created.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs() / 60))
    };
    controller_of_kind(object, "CronJob").is_some() || minutes_late().is_some_and(|minutes| minutes < WEEK_IN_MINUTES)
}

fn details(resource: &Resource, object: &Value) -> Details {
    match resource.kind.as_str() {
        _ if !resource.is_builtin() => Details::None,
        "Job" => Details::Job {
            finished: builtin::job_has_ended(object),
            has_ttl: !object.at("spec.ttlSecondsAfterFinished").is_null(),
            from_cron_job: controller_of_kind(object, "CronJob").is_some(),
        },
        "Pod" => controller_of_kind(object, "Job")
            .map_or(Details::None, |job| Details::PodOfJob { job_uid: job.text("uid").into() }),
        "EndpointSlice" => slice(object).map_or(Details::None, |slice| Details::Slice(Box::new(slice))),
        _ => Details::None,
    }
}

/// `None` for a slice that serves no Service.
pub fn slice(object: &Value) -> Option<Slice> {
    let service = object.label(SERVICE_NAME_LABEL).filter(|_| !object.is_terminating())?;
    Some(Slice {
        service: Key::new(object.namespace(), service),
        service_uid: controller_of_kind(object, "Service")
            .filter(|owner| owner.text("name") == service)
            .map(|owner| owner.text("uid").into()),
        endpoints: endpoints::read(object),
    })
}
