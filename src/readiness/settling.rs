//! How much longer a Ready Pod must run before we believe it.

use super::clock::{self, between, seconds};
use super::trouble::lasting_containers;
use crate::k8s::object::Fields;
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
        (status.integer("restartCount"), status.text("state.running.startedAt")).hash(&mut runs);
        let Some((needed, why)) = time_needed(container, status, settle) else { continue };
        let left = needed.saturating_sub(least_run(pod, status, server_time));
        if left > longest.as_ref().map_or(Duration::ZERO, |(left, _)| *left) {
            longest = Some((left, format!("container {} {why}", status.text("name"))));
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
