//! Failing early, on Pods that really crash.

use serde_json::{Value, json};

use crate::harness::gate::{Failure, gate_container, gate_pod, grant};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::{assert_mentions, assert_omits};

const GATE_ENDED: &str = "/status/containerStatuses/0/state/terminated";

fn crashing(code: u8) -> Value {
    json!({"command": shell(&format!("exit {code}")), "readinessProbe": {"tcpSocket": {"port": 8080}}})
}

/// With no deadline, so that nothing but a failure can end it.
fn start_gate(namespace: &Namespace, targets: &str) {
    let environment = [("WAIT_FOR", targets), ("WAIT_FAIL_STUCK_AFTER", "3s"), ("WAIT_TIMEOUT", "never")];
    grant(namespace, &environment);
    namespace.apply(&[gate_pod(gate_container(&environment))]);
}

fn assert_ends_early(name: &str, workload: Value, target: &str, cause: &str) {
    let namespace = Namespace::restricted(name);
    namespace.apply(&[workload]);
    start_gate(&namespace, target);
    Failure::of_pod(&namespace, "app=gate").names(&["failed after", "has been stuck for 3s", cause]);
}

#[test]
fn a_crash_loop_ends_the_wait() {
    assert_ends_early("stuck-crash", deployment("web", pod_spec(crashing(42))), "deploy/web", "exit 42");
}

#[test]
fn a_bad_image_ends_the_wait() {
    assert_ends_early("stuck-image", workload("StatefulSet", "db", pod_spec(unpullable())), "sts/db", UNPULLABLE_IMAGE);
}

#[test]
fn a_missing_secret_ends_the_wait() {
    let needy = pod_spec(json!({"envFrom": [{"secretRef": {"name": "db-login"}}]}));
    assert_ends_early("stuck-secret", workload("DaemonSet", "agent", needy), "ds/agent", "db-login");
}

#[test]
fn a_job_that_keeps_restarting_ends_the_wait() {
    let retrying = json!({"spec": {"backoffLimit": 99, "template": {"spec": {"restartPolicy": "OnFailure"}}}});
    let migrate = job("migrate", pod_spec(json!({"command": shell("sleep 1; exit 3")}))).with(retrying);
    assert_ends_early("stuck-job", migrate, "job/migrate", "exit 3");
}

#[test]
fn an_upgrade_that_repairs_a_crash_loop_is_not_failed_by_the_old_pod() {
    let namespace = Namespace::restricted("stuck-repair");
    namespace.apply(&[deployment("web", pod_spec(crashing(42)))]);
    let restarts = |pod: &Value| pod["status"]["containerStatuses"][0]["restartCount"].as_u64().unwrap_or(0);
    let old = namespace.pod_where("app=web", "a restart", |pod| restarts(pod) >= 1);

    let probe = held_deployment("web")["spec"]["template"]["spec"]["containers"][0]["readinessProbe"].take();
    let repaired = json!({"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}});
    namespace.apply(&[deployment("web", pod_spec(json!({"readinessProbe": probe}))).with(repaired)]);
    start_gate(&namespace, "[deploy/web, all -l app=web]");
    namespace.await_log("app=gate", &["pending"]);
    // The old Pod goes on crashing, for far longer than the gate's limit.
    std::thread::sleep(std::time::Duration::from_secs(10));
    namespace.pod_where("app=web", "another restart", |pod| restarts(pod) > restarts(&old));

    namespace.let_go("version=2");
    assert_eq!(namespace.pod_with("app=gate", GATE_ENDED).pointer(GATE_ENDED).unwrap()["exitCode"], 0);
    let log = namespace.kubectl(&["logs", "gate"]);
    assert_mentions(&log, &["2 of 2 targets ready"]);
    assert_omits(&log, &["stuck for", "cannot tell"]);
}

#[test]
fn a_pod_that_is_ready_between_its_crashes_ends_the_wait() {
    let flapping = deployment("web", pod_spec(json!({"command": shell("sleep 4; exit 9")})));
    assert_ends_early("stuck-flap", flapping, "deploy/web", "exit 9");
}

#[test]
fn a_volume_that_cannot_be_mounted_ends_the_wait() {
    let volumes = json!({"volumes": [{"name": "tls", "secret": {"secretName": "web-tls"}}]});
    let pod = pod_spec(json!({"volumeMounts": [{"name": "tls", "mountPath": "/tls"}]})).with(volumes);
    assert_ends_early("stuck-mount", deployment("web", pod), "deploy/web", "web-tls");
}

#[test]
fn pods_that_cannot_be_created_end_the_wait() {
    for kind in ["Deployment", "StatefulSet", "DaemonSet"] {
        let namespace = Namespace::restricted(&format!("stuck-create-{}", kind.to_lowercase()));
        namespace.apply(&[workload(kind, "web", pod_spec(json!({})).with(json!({"serviceAccountName": "nobody"})))]);
        start_gate(&namespace, &format!("{kind}/web"));
        Failure::of_pod(&namespace, "app=gate").names(&["failed after", "stuck for 3s: FailedCreate", "nobody"]);
    }
}

#[test]
fn a_jobs_failed_attempts_end_the_wait() {
    let namespace = Namespace::restricted("stuck-attempts");
    let migrate = job("migrate", pod_spec(json!({"command": shell("exit 6")})));
    namespace.apply(&[migrate.with(json!({"spec": {"backoffLimit": 99}}))]);
    start_gate(&namespace, "job/migrate");
    Failure::of_pod(&namespace, "app=gate").names(&["failed after", "failed attempt", "exit 6"]);
}

#[test]
fn an_unready_sidecar_does_not_hide_a_crashing_init_container() {
    let sidecar = container("proxy", json!({"restartPolicy": "Always", "readinessProbe": {"tcpSocket": {"port": 1}}}));
    let steps = json!({"initContainers": [sidecar, container("setup", json!({"command": shell("exit 8")}))]});
    assert_ends_early("stuck-init", deployment("web", pod_spec(json!({})).with(steps)), "deploy/web", "exit 8");
}
