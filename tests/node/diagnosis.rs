//! What the summary says beyond an exit code: messages, logs, and Jobs that hang or lose their Pods.

use serde_json::{Value, json};

use crate::harness::gate::*;
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::{assert_mentions, assert_omits};

const LAST_EXIT: &str = "/status/containerStatuses/0/lastState/terminated";

fn migrate(script: &str, spec: Value) -> Value {
    job("migrate", pod_spec(json!({"command": shell(script)}))).with(json!({"spec": spec}))
}

fn with_logs(namespace: &Namespace) -> Failure {
    failing_hook_with(namespace, json!({"targets": [{"kind": "Job", "name": "migrate"}], "explain": "logs"}))
}

/// The gate is waiting before the Job is made, as it is in a release.
fn watching(namespace: &Namespace, job: Value) -> Failure {
    let environment = [("WAIT_FOR", "job/migrate"), ("WAIT_EXPLAIN", "logs")];
    grant(namespace, &environment);
    namespace.apply(&[gate_pod(gate_container(&environment))]);
    namespace.await_log("app=gate", &["pending"]);
    namespace.apply(&[job]);
    Failure::of_pod(namespace, "app=gate")
}

#[test]
fn a_hung_job_with_how_long_it_has_run_and_its_last_lines() {
    let namespace = Namespace::restricted("hung-job");
    namespace.apply(&[migrate("echo waiting for lock 7; sleep 1d", json!({}))]);
    namespace.await_log("app=migrate", &["lock 7"]);

    let failure = with_logs(&namespace);
    failure.names(&["container main: still running after", "log of main: waiting for lock 7"]);
    assert_omits(&failure.summary, &["not ready"]);
}

#[test]
fn the_error_above_a_long_stack_trace() {
    let namespace = Namespace::restricted("stack-trace");
    let script = "echo 'SQLException: no such table'; seq 200 | sed 's/.*/    at shop.Step&.run/'; exit 1";
    namespace.apply(&[migrate(script, json!({}))]);
    namespace.await_condition("job/migrate", "Failed");

    with_logs(&namespace).names(&["SQLException: no such table", "198 more lines"]);
}

#[test]
fn a_termination_message() {
    let namespace = Namespace::restricted("termination-message");
    namespace.apply(&[migrate("echo schema 12 is newer than this image > /dev/termination-log; exit 1", json!({}))]);
    namespace.await_condition("job/migrate", "Failed");

    failing_hook(&namespace, json!({"kind": "Job", "name": "migrate"})).names(&["exit 1: schema 12 is newer"]);
}

#[test]
fn a_job_that_restarts_its_container_and_then_loses_its_pod() {
    let namespace = Namespace::restricted("on-failure");
    let restarting = json!({"backoffLimit": 1, "template": {"spec": {"restartPolicy": "OnFailure"}}});
    watching(&namespace, migrate("echo no such table; exit 3", restarting)).names(&["BackoffLimitExceeded", "exit 3"]);

    namespace.kubectl(&["wait", "--for=delete", "pod", "--selector=app=migrate", "--timeout=140s"]);
    failing_hook(&namespace, json!({"kind": "Job", "name": "migrate"})).names(&["restartPolicy: Never would have"]);
}

#[test]
fn a_job_that_its_deadline_stops() {
    let namespace = Namespace::restricted("job-deadline");
    let job = job("migrate", pod_spec(unpullable())).with(json!({"spec": {"activeDeadlineSeconds": 15}}));
    watching(&namespace, job).names(&["stopped after 15s, by its activeDeadlineSeconds", UNPULLABLE_IMAGE]);

    namespace.kubectl(&["wait", "--for=delete", "pod", "--selector=app=migrate", "--timeout=140s"]);
    failing_hook(&namespace, json!({"kind": "Job", "name": "migrate"})).names(&["since removed", UNPULLABLE_IMAGE]);
}

#[test]
fn the_summary_of_a_nested_gate_keeps_its_lines() {
    let namespace = Namespace::restricted("nested-gate");
    let inner = gate_container(&[("WAIT_FOR", "[tcp://127.0.0.1:1, tcp://127.0.0.1:2]"), ("WAIT_TIMEOUT", "0")]);
    namespace.apply(&[deployment("web", pod_spec(json!({})).with(json!({"initContainers": [inner]})))]);
    namespace.pod_with("app=web", "/status/initContainerStatuses/0/lastState/terminated");

    let failure = failing_hook(&namespace, json!({"kind": "Deployment", "name": "web"}));
    failure
        .names(&["- message of gate: pending tcp://127.0.0.1:1: ", "- message of gate: pending tcp://127.0.0.1:2: "]);
}

#[test]
fn a_paused_deployment_and_a_missing_priority_class_among_others() {
    let namespace = Namespace::restricted("many-broken");
    let broken = |name: &str, pod_spec: Value, spec: Value| {
        deployment(name, pod_spec).with(json!({"metadata": {"labels": {"tier": "web"}}, "spec": spec}))
    };
    let needing = |secret: &str| pod_spec(json!({"envFrom": [{"secretRef": {"name": secret}}]}));
    namespace.apply(&[
        broken("a", pod_spec(unpullable()), json!({})),
        broken("b", needing("login"), json!({})),
        broken("c", needing("api-key"), json!({})),
        broken("d", pod_spec(json!({"resources": {"requests": {"memory": "900Ti"}}})), json!({})),
        broken("e", pod_spec(json!({})), json!({"paused": true})),
        broken("f", pod_spec(json!({})).with(json!({"priorityClassName": "urgent"})), json!({})),
    ]);
    namespace.await_condition("deployment/f", "ReplicaFailure");
    for app in ["app=a", "app=b", "app=c"] {
        namespace.pod_with(app, "/status/containerStatuses/0/state/waiting/message");
    }

    let causes = [UNPULLABLE_IMAGE, "\"login\"", "\"api-key\"", "Insufficient memory", "paused", "no PriorityClass"];
    failing_hook(&namespace, json!({"kind": "Deployment", "selector": "tier=web"})).names(&causes);
}

#[test]
fn a_pass_tells_that_a_container_has_restarted() {
    let namespace = Namespace::restricted("restarted");
    let script = "if [ -e /dev/shm/ran ]; then sleep 1d; fi; touch /dev/shm/ran; exit 9";
    namespace.apply(&[deployment("web", pod_spec(json!({"command": shell(script)})))]);
    namespace.pod_with("app=web", LAST_EXIT);
    let environment = [("WAIT_FOR", "pod -l app=web"), ("WAIT_STABLE_FOR", "1s")];
    grant(&namespace, &environment);
    namespace.apply(&[gate_pod(gate_container(&environment))]);

    namespace.await_log("app=gate", &["passed after"]);
    assert_mentions(&namespace.kubectl(&["logs", "gate"]), &["container main has restarted once, last exit 9"]);
}
