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
    let trouble = container_troubles(pod).min_by_key(|trouble| trouble.sort);
    trouble.or_else(|| between_crashes(pod)).unwrap_or_else(|| {
        match (pod.condition("Ready"), pod.text("status.phase")) {
            (_, "Failed") => of_pod("", pod.text("status.message"), Sort::Unclear),
            (Some(ready), _) => of_pod(&join_present("not ready", ready.reason()), ready.message(), Sort::Unclear),
            (None, "") => of_pod("not ready: no status yet", "", Sort::Unclear),
            (None, phase) => of_pod(&format!("not ready: phase {phase}"), "", Sort::Unclear),
        }
    })
}

/// For a Pod that is Ready for now.
fn between_crashes(pod: &Value) -> Option<Trouble> {
    let statuses = lasting_containers(pod).map(|(_, status)| status).filter(|_| !super::pod::is_unready(pod));
    let status = statuses.max_by_key(|status| status.text("lastState.terminated.finishedAt"))?;
    let (name, last): (&str, ContainerStateTerminated) = (status.text("name"), status.decode("lastState.terminated")?);
    Some(Trouble {
        container: Some(name.into()),
        summary: format!("container {name}: running again, last {}", exit(&last)),
        likeness: format!("{name} {}", exit(&last)),
        detail: last.message.unwrap_or_default(),
        sort: Sort::Restarted,
        running_since: None,
        is_stuck: false,
    })
}

/// The trouble of a container that is in a crash loop, or whose image cannot be pulled, or that cannot be created.
/// Between two crashes, while it runs, a container is not stuck.
pub fn stuck(pod: &Value) -> Option<Trouble> {
    container_troubles(pod).find(|trouble| trouble.is_stuck)
}

/// "container main has restarted 3 times, last exit 1", if one has. An init container that had to try again is no news.
pub fn restarts(pod: &Value) -> Option<String> {
    let statuses = lasting_containers(pod).map(|(_, status)| status);
    let most = statuses.max_by_key(|status| restart_count(status)).filter(|most| restart_count(most) > 0)?;
    Some(format!("container {} {}", most.text("name"), restarted(most)))
}

pub fn restarted(status: &Value) -> String {
    let times = if restart_count(status) == 1 { "once".to_owned() } else { format!("{} times", restart_count(status)) };
    let last: Option<ContainerStateTerminated> = status.decode("lastState.terminated").flatten();
    format!("has restarted {times}{}", last.map(|last| format!(", last {}", exit(&last))).unwrap_or_default())
}

fn restart_count(status: &Value) -> i64 {
    status.integer("restartCount").unwrap_or(0)
}

/// How many runs of one container have ended before their time. The figure stays the same when that container starts again.
pub fn crashes(pod: &Value) -> i64 {
    let has_failed = |status: &&Value| {
        let exit_code = status.integer("state.terminated.exitCode").or(status.integer("lastState.terminated.exitCode"));
        exit_code.is_some_and(|code| code != 0)
    };
    let lasting = lasting_containers(pod).map(|(_, status)| status).filter(|it| !runs_once(pod) || has_failed(it));
    let ended_runs = |status: &Value| {
        let has_run = !status.at("state.terminated").is_null() || !status.at("lastState.terminated").is_null();
        restart_count(status) + i64::from(has_run && status.at("state.running").is_null())
    };
    let failed_inits = pod.items("status.initContainerStatuses").iter().filter(has_failed);
    lasting.chain(failed_inits).map(ended_runs).max().unwrap_or(0)
}

/// Whether it is on a node, and none of its containers has started.
pub fn is_being_created(pod: &Value) -> bool {
    let mut statuses = pod.items("status.initContainerStatuses").iter().chain(pod.items("status.containerStatuses"));
    !pod.items("status.containerStatuses").is_empty()
        && statuses.all(|it| matches!(it.text("state.waiting.reason"), "ContainerCreating" | "PodInitializing"))
}

/// The containers that run for as long as the Pod does, native sidecars included: each one's spec and status.
pub fn lasting_containers(pod: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    let with_specs = |specs: &'static str, statuses: &str| {
        pod.items(statuses).iter().map(move |status| (spec_of(pod, specs, status.text("name")), status))
    };
    let sidecars =
        with_specs("spec.initContainers", "status.initContainerStatuses").filter(|(spec, _)| is_sidecar(spec));
    sidecars.chain(with_specs("spec.containers", "status.containerStatuses"))
}

fn spec_of<'a>(pod: &'a Value, specs: &str, name: &str) -> &'a Value {
    pod.items(specs).iter().find(|spec| spec.text("name") == name).unwrap_or(&Value::Null)
}

fn is_sidecar(init_container: &Value) -> bool {
    init_container.text("restartPolicy") == "Always"
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Init,
    Sidecar,
    /// A container of a Pod that has to finish.
    Task,
    Server,
}

fn container_troubles(pod: &Value) -> impl Iterator<Item = Trouble> {
    let statuses = |path| pod.items(path).iter().filter_map(|status| ContainerStatus::deserialize(status).ok());
    let (mut troubles, mut initialized_at) = (Vec::new(), None);
    // Init containers run in order, so the first unfinished one is what the Pod is stuck on. A sidecar only has to start.
    for status in statuses("status.initContainerStatuses") {
        let role =
            if is_sidecar(spec_of(pod, "spec.initContainers", &status.name)) { Role::Sidecar } else { Role::Init };
        let finished_at = finished_at(&status);
        let trouble = container_trouble(status, role);
        let holds_up_the_rest = role == Role::Init && trouble.is_some();
        troubles.extend(trouble);
        if holds_up_the_rest {
            return troubles.into_iter();
        } else if role == Role::Init {
            initialized_at = finished_at;
        }
    }
    let role = if runs_once(pod) { Role::Task } else { Role::Server };
    for status in statuses("status.containerStatuses") {
        // After a sandbox restart a container stays terminated until the init containers have run again, and is not
        // backing off: pkg/kubelet/kuberuntime/kuberuntime_manager.go, computePodActions.
        let awaits_its_turn = finished_at(&status).is_some_and(|ended| Some(ended) < initialized_at);
        troubles.extend(container_trouble(status, role).filter(|_| !awaits_its_turn));
    }
    troubles.into_iter()
}

fn finished_at(status: &ContainerStatus) -> Option<Timestamp> {
    let ended = status.state.as_ref()?.terminated.as_ref()?;
    // A container that could not be started may have the epoch here.
    ended.finished_at.as_ref().map(|time| time.0).filter(|time| time.as_second() > 0)
}

fn container_trouble(status: ContainerStatus, role: Role) -> Option<Trouble> {
    let ContainerStatus { name, image, ready, restart_count, state, last_state, .. } = status;
    let ContainerState { terminated, waiting, running } = state.unwrap_or_default();
    let (last, waiting) = (last_state.and_then(|last| last.terminated), waiting.unwrap_or_default());
    let waits_for = waiting.reason.as_deref().unwrap_or_default();
    let serves = matches!(role, Role::Server | Role::Sidecar);
    let restarted = |state: &str, last: &ContainerStateTerminated| {
        (format!("{state}, last {}", exit(last)), last.message.clone(), Sort::Restarted)
    };
    let (state, detail, sort) = match (&terminated, waits_for, &last) {
        (Some(ended), ..) if ended.exit_code == 0 && (!serves || restart_count == 0) => return None,
        (Some(ended), ..) if restart_count == 0 => (exit(ended), ended.message.clone(), Sort::Exited),
        (Some(ended), ..) => (format!("CrashLoopBackOff, last {}", exit(ended)), ended.message.clone(), Sort::Exited),
        // An init container that runs again may still be marked ready from its last run.
        _ if ready && (serves || role == Role::Init && running.is_none()) => return None,
        (None, "CrashLoopBackOff", Some(last)) => restarted(waits_for, last),
        (None, "ContainerCreating" | "PodInitializing", _) => (waits_for.to_owned(), None, Sort::Unclear),
        (None, "", Some(last)) if serves => restarted("restarted and not ready", last),
        (None, "", Some(last)) => restarted("running again", last),
        (None, "", None) if serves => ("running but not ready".to_owned(), None, Sort::Running),
        (None, "", None) => ("still running".to_owned(), None, Sort::Running),
        (None, reason, _) => (reason.to_owned(), waiting.message, Sort::CannotStart),
    };
    let summary =
        format!("{}container {name}: {state}", if matches!(role, Role::Init | Role::Sidecar) { "init " } else { "" });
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
    let running_since = running.and_then(|running| running.started_at).filter(|_| !serves).map(|at| at.0);
    Some(Trouble { container: Some(name), summary, likeness, detail, sort, running_since, is_stuck })
}

fn exit(ended: &ContainerStateTerminated) -> String {
    match ended.reason.as_deref() {
        None | Some("" | "Error" | "Completed") => format!("exit {}", ended.exit_code),
        Some(reason) => format!("exit {} ({reason})", ended.exit_code),
    }
}
