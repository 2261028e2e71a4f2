//! What most likely keeps a Pod from being ready.

use crate::k8s::object::{Fields, join_present};
use k8s_openapi::api::core::v1::{ContainerState, ContainerStateTerminated, ContainerStatus};
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

/// What a container waits for when the kubelet cannot pull its image: pkg/kubelet/images/types.go.
#[rustfmt::skip]
const CANNOT_PULL: [&str; 7] = [
    "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
    "RegistryUnavailable", "SignatureValidationFailed",
];

pub struct Trouble {
    pub container: Option<String>,
    pub summary: String,
    /// The same for Pods with the same trouble, whichever turn of a back-off loop each is at.
    pub likeness: String,
    /// The cluster's own words, or the container's termination message. It may have many lines.
    pub detail: String,
    pub sort: Sort,
    /// For a container that has to end, and is running.
    pub running_since: Option<Timestamp>,
    /// The container is in a crash loop, or the kubelet keeps failing to start it.
    is_stuck: bool,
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

/// With only the first line of the detail.
impl std::fmt::Display for Trouble {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.detail.trim().split_once('\n') {
            Some((first, _)) => write!(out, "{} ...", join_present(&self.summary, first)),
            None => out.write_str(&join_present(&self.summary, &self.detail)),
        }
    }
}

/// Whether it has to finish, where other Pods have to be Ready.
pub fn runs_once(pod: &Value) -> bool {
    matches!(pod.text("spec.restartPolicy"), "Never" | "OnFailure")
}

pub fn trouble(pod: &Value) -> Trouble {
    let of_pod = |summary: &str, detail: &str, sort| Trouble {
        container: None,
        summary: summary.to_owned(),
        // An eviction's message has figures that differ from Pod to Pod.
        likeness: if sort == Sort::Unschedulable { detail } else { summary }.to_owned(),
        detail: detail.to_owned(),
        sort,
        running_since: None,
        is_stuck: false,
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
    container_troubles(pod).min_by_key(|trouble| trouble.sort).unwrap_or_else(|| {
        match (pod.condition("Ready"), pod.text("status.phase")) {
            (_, "Failed") => of_pod("", pod.text("status.message"), Sort::Unclear),
            (Some(ready), _) => of_pod(&join_present("not ready", ready.reason()), ready.message(), Sort::Unclear),
            (None, "") => of_pod("not ready: no status yet", "", Sort::Unclear),
            (None, phase) => of_pod(&format!("not ready: phase {phase}"), "", Sort::Unclear),
        }
    })
}

/// The trouble of a container that is in a crash loop, or whose image cannot be pulled, or that cannot be created.
/// Between two crashes, while it runs, a container is not stuck.
pub fn stuck(pod: &Value) -> Option<Trouble> {
    container_troubles(pod).find(|trouble| trouble.is_stuck)
}

/// "container main has restarted 3 times, last exit 1", if one has. An init container that had to try again is no news.
pub fn restarts(pod: &Value) -> Option<String> {
    let count_of = |status: &&Value| status.integer("restartCount").unwrap_or(0);
    let most = pod.items("status.containerStatuses").iter().max_by_key(count_of).filter(|most| count_of(most) > 0)?;
    let times = if count_of(&most) == 1 { "once".to_owned() } else { format!("{} times", count_of(&most)) };
    let last: Option<ContainerStateTerminated> = most.decode("lastState.terminated").flatten();
    let last = last.map(|last| format!(", last {}", exit(&last))).unwrap_or_default();
    Some(format!("container {} has restarted {times}{last}", most.text("name")))
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Init,
    /// A container of a Pod that has to finish.
    Task,
    Server,
}

fn container_troubles(pod: &Value) -> impl Iterator<Item = Trouble> {
    let statuses = |path| pod.items(path).iter().filter_map(|status| ContainerStatus::deserialize(status).ok());
    let role = if runs_once(pod) { Role::Task } else { Role::Server };
    // Init containers run in order, so the first unfinished one is what the Pod is stuck on.
    let init = statuses("status.initContainerStatuses").find_map(|status| container_trouble(status, Role::Init));
    init.into_iter()
        .chain(statuses("status.containerStatuses").filter_map(move |status| container_trouble(status, role)))
}

fn container_trouble(status: ContainerStatus, role: Role) -> Option<Trouble> {
    let ContainerStatus { name, image, ready, restart_count, state, last_state, .. } = status;
    let ContainerState { terminated, waiting, running } = state.unwrap_or_default();
    let (last, waiting) = (last_state.and_then(|last| last.terminated), waiting.unwrap_or_default());
    let waits_for = waiting.reason.as_deref().unwrap_or_default();
    let restarted = |state: &str, last: &ContainerStateTerminated| {
        (format!("{state}, last {}", exit(last)), last.message.clone(), Sort::Restarted)
    };
    let (state, detail, sort) = match (&terminated, waits_for, &last) {
        (Some(ended), ..) if ended.exit_code == 0 && (role != Role::Server || restart_count == 0) => return None,
        (Some(ended), ..) if restart_count == 0 => (exit(ended), ended.message.clone(), Sort::Exited),
        (Some(ended), ..) => (format!("CrashLoopBackOff, last {}", exit(ended)), ended.message.clone(), Sort::Exited),
        _ if ready && role != Role::Task => return None,
        (None, "CrashLoopBackOff", Some(last)) => restarted(waits_for, last),
        (None, "ContainerCreating" | "PodInitializing", _) => (waits_for.to_owned(), None, Sort::Unclear),
        (None, "", Some(last)) if role == Role::Server => restarted("restarted and not ready", last),
        (None, "", Some(last)) => restarted("running again", last),
        (None, "", None) if role == Role::Server => ("running but not ready".to_owned(), None, Sort::Running),
        (None, "", None) => ("still running".to_owned(), None, Sort::Running),
        (None, reason, _) => (reason.to_owned(), waiting.message, Sort::CannotStart),
    };
    let summary = format!("{}container {name}: {state}", if role == Role::Init { "init " } else { "" });
    let detail = detail.unwrap_or_default();
    // The kubelet's other failures to start a container are all named so: CreateContainerConfigError, RunContainerError.
    let cannot_start = CANNOT_PULL.contains(&waits_for) || waits_for.ends_with("Error");
    let is_stuck = cannot_start || waits_for == "CrashLoopBackOff" || terminated.is_some() && restart_count > 0;
    let likeness = match terminated.or(last) {
        _ if CANNOT_PULL.contains(&waits_for) => format!("{name} cannot pull {image}"),
        Some(ended) if sort <= Sort::Restarted => format!("{name} {}", exit(&ended)),
        _ if waits_for == "CreateContainerConfigError" => format!("{summary} {detail}"),
        _ => summary.clone(),
    };
    let running_since = running.and_then(|running| running.started_at).filter(|_| role != Role::Server).map(|at| at.0);
    Some(Trouble { container: Some(name), summary, likeness, detail, sort, running_since, is_stuck })
}

fn exit(ended: &ContainerStateTerminated) -> String {
    match ended.reason.as_deref() {
        None | Some("" | "Error" | "Completed") => format!("exit {}", ended.exit_code),
        Some(reason) => format!("exit {} ({reason})", ended.exit_code),
    }
}
