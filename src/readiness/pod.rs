//! Pods: whether one is ready.

use super::trouble::{restarts, runs_once, trouble};
use crate::k8s::object::{Fields, join_present};
use crate::k8s::owners::{self, Owner};
use crate::model::verdict::{Caveat, Verdict};
use serde_json::Value;

/// pkg/kubelet/status/generate.go, GeneratePodReadyCondition, which covers sidecars and readiness gates.
pub fn ready(pod: &Value) -> Verdict {
    let is_ready = pod.condition("Ready").is_some_and(|ready| ready.is_true() && !ready.is_older_than(pod));
    match (pod.text("status.phase"), pod.text("spec.restartPolicy")) {
        ("Succeeded", "Always") if was_stopped(pod) => {
            Verdict::failed(join_present("stopped, and will not start again", pod.text("status.message")))
        }
        ("Succeeded", _) => holds(pod, "Succeeded"),
        ("Failed", _) => Verdict::failed(join_present("phase Failed", &trouble(pod).to_string())),
        (_, "" | "Always") if is_ready => holds(pod, "Ready"),
        (_, policy) if is_ready => Verdict::pending(format!(
            "running, but with restartPolicy {policy} it must finish; to wait only until it is Ready, use condition=Ready"
        )),
        _ => Verdict::pending(trouble(pod).to_string()),
    }
}

/// A Pod with no readiness probe is Ready between its crashes, so a pass should not hide them.
fn holds(pod: &Value, word: &'static str) -> Verdict {
    match restarts(pod) {
        Some(restarts) => Verdict::ready(format!("{word}, but {restarts}")).with(Caveat::Remark),
        None => Verdict::ready(word),
    }
}

/// Whether it is neither Ready nor done, whatever it has to be.
pub fn is_unready(pod: &Value) -> bool {
    pod.text("status.phase") != "Succeeded" && !pod.condition("Ready").is_some_and(|ready| ready.is_true())
}

/// Whether it has yet to do what it is for: to finish, or to be Ready.
pub fn is_outstanding(pod: &Value) -> bool {
    if runs_once(pod) { pod.text("status.phase") != "Succeeded" } else { is_unready(pod) }
}

/// An eviction or a node's shutdown leaves a server Succeeded if its containers exit cleanly. It has finished nothing.
/// pkg/controller/statefulset/stateful_set_control.go, processReplica, replaces such a Pod for the same reason.
fn was_stopped(pod: &Value) -> bool {
    let keeps_servers =
        |owner: Owner| matches!(owner.kind, "ReplicaSet" | "ReplicationController" | "StatefulSet" | "DaemonSet");
    owners::controller(pod).is_some_and(keeps_servers)
        || !pod.text("status.reason").is_empty()
        || pod.condition("DisruptionTarget").is_some_and(|disruption| disruption.is_true())
}
