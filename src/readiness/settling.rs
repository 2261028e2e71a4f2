//! How much longer a Ready Pod must run before we believe it.

use super::clock::{self, between, seconds};
use super::{compare::is_same_image, trouble::lasting_containers};
use crate::k8s::{object::Fields, owners};
use crate::model::fact::Unsettled;
use crate::text;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

/// After a run this long the kubelet forgets a container's crashes too: pkg/kubelet/kubelet.go, MaxCrashLoopBackOff.
const LONG_RUN: Duration = Duration::from_secs(600);
const LONGEST_AFTER_A_RESTART: Duration = Duration::from_secs(120);

/// `server_time` is the API server's clock when it sent `pod`, in seconds, if that is known.
pub fn unsettled(pod: &Value, settle: Duration, server_time: Option<i64>) -> Option<Unsettled> {
    if settle.is_zero() || matches!(pod.text("status.phase"), "Succeeded" | "Failed") {
        return None;
    }
    let (mut longest, mut runs) = (None::<(Duration, String)>, DefaultHasher::new());
    for (container, status) in lasting_containers(pod) {
        (status.integer("restartCount"), status.text("state.running.startedAt"), container.text("image"))
            .hash(&mut runs);
        let to_run = time_needed(container, status, settle)
            .map(|(needed, why)| (needed.saturating_sub(least_run(pod, status, server_time)), why));
        for (left, why) in to_run.into_iter().chain(time_to_be_replaced(pod, container, status, settle, server_time)) {
            if left > longest.as_ref().map_or(Duration::ZERO, |(left, _)| *left) {
                longest = Some((left, format!("container {} {why}", status.text("name"))));
            }
        }
    }
    longest.map(|(left, why)| Unsettled { why: why.into(), left, runs: runs.finish() })
}

/// How much longer a workload must stay ready, to have been so for `settle`. Its status has not changed since it was written.
pub fn since_ready(workload: &Value, settle: Duration, server_time: Option<i64>) -> Option<Unsettled> {
    since(clock::status_written(workload), settle, server_time)
}

/// How much longer until a workload is as old as `settle`.
pub fn since_created(workload: &Value, settle: Duration, server_time: Option<i64>) -> Option<Unsettled> {
    since(seconds(workload, "metadata.creationTimestamp"), settle, server_time)
}

fn since(moment: Option<i64>, settle: Duration, server_time: Option<i64>) -> Option<Unsettled> {
    let left = settle.saturating_sub(between(moment, server_time, 1));
    (!left.is_zero()).then(|| Unsettled { why: Box::default(), left, runs: moment.unwrap_or(0).unsigned_abs() })
}

fn time_needed(container: &Value, status: &Value, settle: Duration) -> Option<(Duration, String)> {
    if status.integer("restartCount").unwrap_or(0) > 0 {
        // A container that never started has the epoch for its start, and one that the runtime has lost has none.
        let started = seconds(status, "lastState.terminated.startedAt").filter(|started| *started > 0);
        let run = between(started, seconds(status, "lastState.terminated.finishedAt"), 0);
        if run < LONG_RUN {
            let needed = (2 * run).min(LONGEST_AFTER_A_RESTART).max(settle);
            return Some((needed, format!("{} after {}", super::trouble::restarted(status), text::duration(run))));
        }
    }
    let has_probe = !container.at("readinessProbe").is_null() || !container.at("startupProbe").is_null();
    (!has_probe).then(|| (settle, "has no readiness probe".into()))
}

/// A Pod's image is edited in place, and the Pod stays Ready until the kubelet has stopped the old container. But a runtime
/// may report an image by another of its names, so only an edited Pod is doubted, and only for its grace period.
fn time_to_be_replaced(
    pod: &Value,
    container: &Value,
    status: &Value,
    settle: Duration,
    server_time: Option<i64>,
) -> Option<(Duration, String)> {
    let edited = last_edit(pod)?;
    let wanted = container.text("image");
    let running = status.text(if wanted.contains('@') { "imageID" } else { "image" });
    if is_same_image(wanted, running) || status.text("image").is_empty() {
        return None;
    }
    let grace = pod.integer("spec.terminationGracePeriodSeconds").and_then(|it| u32::try_from(it).ok()).unwrap_or(30);
    let passed = between(Some(edited), clock::server_time(pod, server_time), 1);
    let left = settle.saturating_add(Duration::from_secs(grace.into())).saturating_sub(passed);
    Some((left, format!("may still run {} after an edit", status.text("image"))))
}

fn last_edit(pod: &Value) -> Option<i64> {
    let writes = pod.items("metadata.managedFields").iter().filter(|write| write.text("subresource").is_empty());
    let written = writes.filter_map(|write| seconds(write, "time")).max();
    match pod.generation() {
        Some(generation) => written.filter(|_| generation > 1),
        // Before Kubernetes 1.33 a Pod has none. A later write to a workload's Pod is nearly always of a label.
        None => written
            .filter(|_| written > seconds(pod, "metadata.creationTimestamp") && owners::controller(pod).is_none()),
    }
}

/// The kubelet's last write of the status shows the container running, and the server has stamped that write. Before it,
/// the container had run at least until the latest time that the kubelet put in the status.
fn least_run(pod: &Value, status: &Value, server_time: Option<i64>) -> Duration {
    let starts = lasting_containers(pod).filter_map(|(_, other)| seconds(other, "state.running.startedAt"));
    let turned_ready = pod.condition("ContainersReady").and_then(|ready| seconds(ready.0, "lastTransitionTime"));
    between(seconds(status, "state.running.startedAt"), starts.chain(turned_ready).max(), 1)
        + between(clock::status_written(pod), clock::server_time(pod, server_time), 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use k8s_openapi::jiff::Timestamp;
    use serde_json::json;

    const SETTLE: Duration = Duration::from_secs(10);
    const NOW: i64 = 1_800_000_000;

    fn at(second: i64) -> String {
        Timestamp::from_second(second).unwrap().to_string()
    }

    /// Its status was written `age` seconds ago, by a node whose clock is `skew` ahead.
    fn pod(has_probe: bool, last_run: Option<i64>, age: i64, skew: i64) -> Value {
        let started = NOW - age + skew;
        let mut status = json!({"name": "app", "restartCount": 0, "state": {"running": {"startedAt": at(started)}}});
        if let Some(run) = last_run {
            status["restartCount"] = 1.into();
            status["lastState"] =
                json!({"terminated": {"exitCode": 0, "startedAt": at(started - run), "finishedAt": at(started)}});
        }
        json!({
            "metadata": {"managedFields": [{"time": at(0)}, {"subresource": "status", "time": at(NOW - age)}]},
            "spec": {"containers": [{"name": "app", "startupProbe": has_probe.then(|| json!({}))}]},
            "status": {"containerStatuses": [status]},
        })
    }

    fn left(pod: &Value) -> u64 {
        unsettled(pod, SETTLE, Some(NOW)).map_or(0, |unsettled| unsettled.left.as_secs())
    }

    #[test]
    fn the_time_left_is_the_same_whatever_the_nodes_clock_says() {
        for (has_probe, last_run, age, expected) in [
            (true, None, 0, 0),
            (false, None, 0, 10),
            (false, None, 5, 6),
            (false, None, 11, 0),
            (true, Some(1), 0, 10),
            (true, Some(20), 0, 40),
            (true, Some(599), 0, 120),
            (true, Some(599), 121, 0),
            (true, Some(600), 0, 0),
            (false, Some(600), 0, 10),
        ] {
            for skew in [-36_000, 0, 36_000] {
                assert_eq!(left(&pod(has_probe, last_run, age, skew)), expected, "{last_run:?} {age} {skew}");
            }
        }
    }

    #[test]
    fn without_the_servers_word_no_time_has_passed() {
        let mut old = pod(false, None, 3600, 0);
        assert_eq!(unsettled(&old, SETTLE, None).unwrap().left, SETTLE);
        old["metadata"]["managedFields"][0]["time"] = at(NOW).into();
        assert!(unsettled(&old, SETTLE, None).is_none(), "a later write is its word too");
        old["metadata"] = json!({});
        assert_eq!(left(&old), 10);
        assert!(unsettled(&old, Duration::ZERO, None).is_none());
    }

    #[test]
    fn an_edited_pod_that_reports_another_image_is_doubted_for_its_grace_period() {
        for (wanted, generation, edited_ago, expected) in [
            ("shop:2", Some(2), 0, 40),
            ("shop:2", Some(2), 41, 0),
            ("shop:2", Some(1), 0, 0),
            ("shop:2", None, 0, 40),
            ("shop:1", Some(2), 0, 0),
            ("shop@sha256:b", Some(2), 0, 40),
            ("shop:2@sha256:a", Some(2), 0, 0),
        ] {
            let mut pod = pod(true, None, 3600, 0);
            pod["metadata"]["generation"] = json!(generation);
            pod["metadata"]["creationTimestamp"] = at(NOW - 3600).into();
            pod["metadata"]["managedFields"][0]["time"] = at(NOW - edited_ago).into();
            pod["spec"]["containers"][0]["image"] = wanted.into();
            pod["status"]["containerStatuses"][0]["image"] = "registry.example/shop:1".into();
            pod["status"]["containerStatuses"][0]["imageID"] = "registry.example/shop@sha256:a".into();
            assert_eq!(left(&pod), expected, "{wanted} {generation:?} {edited_ago}");
        }
    }

    #[test]
    fn a_native_sidecar_must_settle_and_a_plain_init_container_need_not() {
        let mut pod = pod(true, None, 0, 0);
        pod["spec"]["initContainers"] = json!([{"name": "proxy"}]);
        pod["status"]["initContainerStatuses"] =
            json!([{"name": "proxy", "state": {"running": {"startedAt": at(NOW - 4)}}}]);
        assert_eq!(left(&pod), 0);
        pod["spec"]["initContainers"][0]["restartPolicy"] = "Always".into();
        assert_eq!(left(&pod), 7);
    }
}
