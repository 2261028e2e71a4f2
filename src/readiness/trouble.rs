//! What most likely keeps a Pod from being ready.

use crate::model::object::{Fields, join_present};
use k8s_openapi::api::core::v1::{ContainerState, ContainerStateTerminated, ContainerStatus};
use serde::Deserialize;
use serde_json::Value;

pub struct Trouble {
    pub container: Option<String>,
    pub summary: String,
    /// The same for Pods with the same trouble, whichever turn of a back-off loop each is at.
    pub likeness: String,
    /// The cluster's own words.
    pub detail: String,
    pub sort: Sort,
}

/// Ordered by how much it tells, most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// A container ended badly, and has not been started again.
    Exited,
    /// A container's earlier run ended badly.
    Restarted,
    CannotStart,
    Unschedulable,
    /// A container runs, but is not ready or has not ended.
    Running,
    /// The status does not say; Events may.
    Unclear,
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&join_present(&self.summary, &self.detail))
    }
}

pub fn trouble(pod: &Value) -> Trouble {
    let of_pod = |summary: &str, detail: &str, sort| Trouble {
        container: None,
        summary: summary.to_owned(),
        likeness: summary.to_owned(),
        detail: detail.to_owned(),
        sort,
    };
    if !pod.text("status.reason").is_empty() {
        return of_pod(pod.text("status.reason"), pod.text("status.message"), Sort::CannotStart);
    }
    if let Some(scheduled) = pod.condition("PodScheduled").filter(|scheduled| scheduled.is_false()) {
        let summary = if scheduled.reason().is_empty() { "not scheduled" } else { scheduled.reason() };
        // What follows the scheduler's finding is its account of the remedies that it tried.
        let remedies = [" no new claims to deallocate", " preemption:", ". not found"];
        let finding =
            remedies.iter().fold(scheduled.message(), |text, remedy| text.split(remedy).next().unwrap_or(text));
        return of_pod(summary, finding, Sort::Unschedulable);
    }
    let statuses = |path| pod.items(path).iter().filter_map(|status| ContainerStatus::deserialize(status).ok());
    // Init containers run in order, so the first unfinished one is what the Pod is stuck on.
    let init = statuses("status.initContainerStatuses").find_map(|status| container_trouble(status, true));
    let main = statuses("status.containerStatuses").filter_map(|status| container_trouble(status, false));
    init.into_iter().chain(main).min_by_key(|trouble| trouble.sort).unwrap_or_else(|| {
        match (pod.condition("Ready"), pod.text("status.phase")) {
            (_, "Failed") => of_pod("", pod.text("status.message"), Sort::Unclear),
            (Some(ready), _) => of_pod(&join_present("not ready", ready.reason()), ready.message(), Sort::Unclear),
            (None, "") => of_pod("not ready: no status yet", "", Sort::Unclear),
            (None, phase) => of_pod(&format!("not ready: phase {phase}"), "", Sort::Unclear),
        }
    })
}

fn container_trouble(status: ContainerStatus, is_init: bool) -> Option<Trouble> {
    let ContainerStatus { name, ready, restart_count, state, last_state, .. } = status;
    let ContainerState { terminated, waiting, .. } = state.unwrap_or_default();
    let (last, waiting) = (last_state.and_then(|last| last.terminated), waiting.unwrap_or_default());
    let waits_for = waiting.reason.as_deref().unwrap_or_default();
    let restarted = |state: &str, last: &ContainerStateTerminated| {
        (format!("{state}, last {}", exit(last)), last.message.clone(), Sort::Restarted)
    };
    let (state, detail, sort) = match (&terminated, waits_for, &last) {
        (Some(ended), ..) if ended.exit_code == 0 && (is_init || restart_count == 0) => return None,
        (Some(ended), ..) if restart_count == 0 => (exit(ended), ended.message.clone(), Sort::Exited),
        (Some(ended), ..) => (format!("CrashLoopBackOff, last {}", exit(ended)), ended.message.clone(), Sort::Exited),
        _ if ready => return None,
        (None, "CrashLoopBackOff", Some(last)) => restarted(waits_for, last),
        (None, "ContainerCreating" | "PodInitializing", _) => (waits_for.to_owned(), None, Sort::Unclear),
        (None, "", Some(last)) => restarted("restarted and not ready", last),
        (None, "", None) if is_init => ("still running".to_owned(), None, Sort::Running),
        (None, "", None) => ("running but not ready".to_owned(), None, Sort::Running),
        (None, reason, _) => (reason.to_owned(), waiting.message, Sort::CannotStart),
    };
    let summary = format!("{}container {name}: {state}", if is_init { "init " } else { "" });
    let likeness = match (waits_for, terminated.or(last)) {
        ("ErrImagePull" | "ImagePullBackOff", _) => format!("{name} cannot be pulled"),
        (_, Some(ended)) if sort <= Sort::Restarted => format!("{name} {}", exit(&ended)),
        _ => summary.clone(),
    };
    Some(Trouble { container: Some(name), summary, likeness, detail: detail.unwrap_or_default(), sort })
}

fn exit(ended: &ContainerStateTerminated) -> String {
    match ended.reason.as_deref() {
        None | Some("" | "Error" | "Completed") => format!("exit {}", ended.exit_code),
        Some(reason) => format!("exit {} ({reason})", ended.exit_code),
    }
}
