//! Pods and Jobs that carry an application's labels without being part of it, and that `all` therefore leaves out.

use crate::k8s::owners::{self, controller_of_kind};
use crate::k8s::{object::Fields, resource::Resource};
use crate::{manifest::hook::Hook, model::target::Target};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Bystander {
    FromCronJob,
    /// Helm keeps a test's Pod until the next test, whatever its result.
    HelmTest,
    /// A failed gate is kept for its log, and two running ones would wait for each other.
    Gate,
}

impl Bystander {
    pub fn of(resource: &Resource, object: &Value) -> Option<Self> {
        if !resource.is("Pod") && !resource.is("Job") {
            return None;
        }
        let is_of_a_job = resource.is("Job") || controller_of_kind(object, "Job").is_some();
        if is_from_cron_job(object) {
            Some(Bystander::FromCronJob)
        } else if is_helm_test(object) {
            Some(Bystander::HelmTest)
        } else if is_of_a_job && object.label("app.kubernetes.io/name") == Some("readygate") {
            Some(Bystander::Gate)
        } else {
            None
        }
    }

    /// Why `target`, which is on `all`, leaves it out. A hook still counts when it is named, or must be gone.
    pub fn why_left_out(self, target: &Target) -> Option<&'static str> {
        match self {
            Bystander::FromCronJob => Some("a CronJob started it"),
            _ if target.is_named() || target.criteria.is_deletion() => None,
            Bystander::HelmTest => Some("it is a Helm test"),
            Bystander::Gate => Some("it is another gate"),
        }
    }
}

/// A Pod's Job need not match the selector, so the gate may never see who owns it. The name tells as well: a CronJob
/// ends it with its scheduled time in minutes since 1970, which is shortly before the Pod was created.
fn is_from_cron_job(object: &Value) -> bool {
    const WEEK_IN_MINUTES: u64 = 7 * 24 * 60;
    let minutes_late = || {
        let scheduled: u64 = controller_of_kind(object, "Job")?.name.rsplit_once('-')?.1.parse().ok()?;
        let created = humantime::parse_rfc3339(object.text("metadata.creationTimestamp")).ok()?;
        Some(scheduled.abs_diff(created.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs() / 60))
    };
    controller_of_kind(object, "CronJob").is_some() || minutes_late().is_some_and(|minutes| minutes < WEEK_IN_MINUTES)
}

/// A workload copies its template's annotations to its Pods, where Helm never reads them.
fn is_helm_test(object: &Value) -> bool {
    owners::controller(object).is_none() && Hook::of(object).is_only_a_helm_test()
}
