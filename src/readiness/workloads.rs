//! Kinds that keep a number of Pods running.

use crate::k8s::object::Fields;
use crate::model::criteria::MinReplicas;
use crate::model::verdict::{Caveat, State, Verdict};
use crate::text::{count, share};
use k8s_openapi::api::apps::v1::{DaemonSetStatus, DeploymentStatus, ReplicaSetStatus, StatefulSetStatus};
use serde_json::Value;

pub const UNREADABLE: &str = "its spec or status has a field of the wrong type";

/// How far a workload has come. Each function that makes one gives `None` for an object that cannot be read.
pub struct Rollout {
    available: i64,
    desired: i64,
    verdict: Verdict,
}

pub fn ready(rollout: Option<Rollout>, min_replicas: Option<MinReplicas>) -> Verdict {
    match (rollout.filter(|rollout| rollout.desired >= 0), min_replicas) {
        (Some(rollout), Some(minimum)) => at_least(minimum, rollout.available, rollout.desired, rollout.verdict),
        (Some(rollout), None) => rollout.verdict,
        (None, _) => Verdict::pending(UNREADABLE),
    }
}

/// `own` is the verdict on the whole rollout; only its failure counts here.
pub fn at_least(minimum: MinReplicas, available: i64, desired: i64, own: Verdict) -> Verdict {
    let needed = minimum.of(desired);
    let reason = format!("{}, {needed} needed", share(available, desired, "replica", "available"));
    match own.state {
        _ if available >= needed => Verdict::ready(reason),
        State::Failed => own,
        _ => Verdict::pending(reason),
    }
}

/// The API leaves zeros out.
fn or_zero(counter: Option<i32>) -> i64 {
    counter.unwrap_or(0).into()
}

fn desired_replicas(object: &Value) -> Option<i64> {
    Some(object.decode::<Option<i32>>("spec.replicas")?.unwrap_or(1).into())
}

/// Ready with every replica `word`, unless there is a shortfall or another `obstacle`.
fn rollout(available: i64, desired: i64, word: &str, obstacle: Option<String>) -> Rollout {
    let progress = share(available, desired, "replica", word);
    let verdict = match obstacle {
        Some(obstacle) => Verdict::pending(format!("{progress}, {obstacle}")),
        None if available < desired => Verdict::pending(progress),
        None if desired == 0 => Verdict::ready("scaled to 0 replicas"),
        None => Verdict::ready(progress),
    };
    Rollout { available, desired, verdict }
}

fn surplus(replicas: i64, desired: i64) -> Option<String> {
    (replicas > desired).then(|| format!("{} still to be removed", replicas - desired))
}

fn outdated(updated: i64, needed: i64) -> Option<String> {
    (updated < needed).then(|| format!("{updated} of {needed} updated"))
}

/// An obstacle unless exactly `desired` Pods exist. A shortfall that `available` shows already needs no second mention.
fn miscount(replicas: i64, desired: i64, available: i64) -> Option<String> {
    surplus(replicas, desired)
        .or_else(|| (replicas < desired && available >= desired).then(|| format!("{replicas} created")))
}

fn is_on_delete(object: &Value) -> bool {
    object.text("spec.updateStrategy.type") == "OnDelete"
}

/// As `kubectl rollout status` has it: k8s.io/kubectl/pkg/polymorphichelpers/rollout_status.go. The controller drops
/// ProgressDeadlineExceeded only once it sees progress: pkg/controller/deployment/progress.go, syncRolloutStatus.
pub fn deployment(object: &Value) -> Option<Rollout> {
    let (desired, status) = (desired_replicas(object)?, object.decode::<DeploymentStatus>("status")?);
    let [replicas, updated, available] =
        [status.replicas, status.updated_replicas, status.available_replicas].map(or_zero);
    let obstacle = outdated(updated, desired)
        .or_else(|| (replicas > updated).then(|| format!("{} still there", count(replicas - updated, "old replica"))))
        .or_else(|| surplus(updated, desired).filter(|_| available < updated || desired == 0));
    let paused = if object.is_true("spec.paused") { "; the rollout is paused" } else { "" };
    let mut rollout = rollout(available, desired, "available", obstacle.map(|obstacle| obstacle + paused));
    let is_overdue = object.condition("Progressing").is_some_and(|found| found.reason() == "ProgressDeadlineExceeded");
    if is_overdue && !rollout.verdict.is_ready() {
        let reason = format!("ProgressDeadlineExceeded: {}", rollout.verdict.reason);
        rollout.verdict = Verdict::failed(reason).with(Caveat::Provisional);
    }
    Some(rollout)
}

/// pkg/controller/replicaset/replica_set_utils.go, calculateStatus. A ReplicationController's status has the same fields.
pub fn replica_set(object: &Value) -> Option<Rollout> {
    let (desired, status) = (desired_replicas(object)?, object.decode::<ReplicaSetStatus>("status")?);
    let available = or_zero(status.available_replicas);
    Some(rollout(available, desired, "available", miscount(status.replicas.into(), desired, available)))
}

/// pkg/controller/statefulset/stateful_set_control.go, computeReplicaStatus and updateStatefulSet.
pub fn stateful_set(object: &Value) -> Option<Rollout> {
    let (desired, status) = (desired_replicas(object)?, object.decode::<StatefulSetStatus>("status")?);
    let (available, word) = match or_zero(object.decode("spec.minReadySeconds")?) {
        0 => (or_zero(status.ready_replicas), "ready"),
        _ => (or_zero(status.available_replicas), "available"),
    };
    let partition = or_zero(object.decode("spec.updateStrategy.rollingUpdate.partition")?);
    let outdated = wrong_revision(&status, desired, partition).filter(|_| !is_on_delete(object));
    Some(rollout(available, desired, word, miscount(status.replicas.into(), desired, available).or(outdated)))
}

/// The Pods from the partition up belong at the update revision, and the rest at the current one. The status only counts
/// the Pods at each, wherever they are, so the sums have to show that none is left at a third.
fn wrong_revision(status: &StatefulSetStatus, desired: i64, partition: i64) -> Option<String> {
    let (updated, current) = (or_zero(status.updated_replicas), or_zero(status.current_replicas));
    // After `rollout undo` the two revisions are the same, and both counters count the Pods below the partition.
    if status.update_revision.is_some() && status.update_revision == status.current_revision {
        return outdated(updated, desired);
    }
    let strays = desired - updated - current;
    outdated(updated, desired - partition)
        .or_else(|| (strays > 0).then(|| format!("{strays} at neither the current nor the update revision")))
}

/// pkg/controller/daemon/daemon_controller.go, updateDaemonSetStatus. It counts each node's oldest Pod, so one that a
/// surge has yet to replace is not updated.
pub fn daemon_set(object: &Value) -> Option<Rollout> {
    let status: DaemonSetStatus = object.decode("status")?;
    let desired = status.desired_number_scheduled.into();
    let outdated = outdated(or_zero(status.updated_number_scheduled), desired).filter(|_| !is_on_delete(object));
    let mut rollout = rollout(or_zero(status.number_available), desired, "available", outdated);
    if desired == 0 {
        rollout.verdict = Verdict::ready("it matches no node, so 0 Pods are desired");
    }
    Some(rollout)
}
