//! Deployments, ReplicaSets, StatefulSets and DaemonSets.

use crate::support::*;

/// Asserts that the gate waits on `object` as it is, and passes only once it has `ready_status`.
#[track_caller]
fn assert_waits_for(ns: &Namespace, target: &str, object: &Object, ready_status: Value) -> String {
    let mut gate = ns.gate(target).start();
    let reason = gate.assert_waits(object.name());
    gate.assert_passes_on(&object.set_status(ready_status));
    reason
}

fn on_delete() -> Value {
    json!({"updateStrategy": {"type": "OnDelete"}})
}

fn past_its_progress_deadline() -> Value {
    deployment_status(1, 1, 0)
        .with(json!({"conditions": [condition("Progressing", "False", "ProgressDeadlineExceeded")]}))
}

#[test]
fn waits_with_one_of_five_replicas_available() {
    let ns = Namespace::new();
    let status = deployment_status(5, 5, 1).with(conditions(&[("Available", "True")]));
    let db = ns.create_with_status(deployment("db", 5), status);
    let reason = assert_waits_for(&ns, "deploy/db", &db, deployment_status(5, 5, 5));
    assert_contains(&reason, &["1 of 5"]);
}

#[test]
fn waits_while_old_replicas_still_serve() {
    let ns = Namespace::new();
    let db = ns.create_with_status(deployment("db", 2), deployment_status(3, 1, 2));
    ns.gate("deploy/db").look().assert_pending();
    db.set_status(deployment_status(3, 2, 3));
    assert_waits_for(&ns, "deploy/db", &db, deployment_status(2, 2, 2));
}

#[test]
fn waits_on_a_status_older_than_the_spec() {
    let ns = Namespace::new();
    let workloads = [
        ("deploy/a", deployment("a", 1), deployment_status(1, 1, 1)),
        ("rs/b", replica_set("b", 1), replica_set_status(1, 1)),
        ("sts/c", stateful_set("c", 1), stateful_set_status(1, 1, 1)),
        ("ds/d", daemon_set("d"), daemon_set_status(1, 1, 1)),
    ];
    for (target, manifest, ready) in workloads {
        let object = ns.create_with_status(manifest, ready.clone());
        object.patch(json!({"spec": {"template": {"metadata": {"annotations": {"restarted": "yes"}}}}}));
        assert_waits_for(&ns, target, &object, ready);
    }
}

#[test]
fn zero_replicas_are_ready_once_observed() {
    let ns = Namespace::new();
    assert_waits_for(&ns, "deploy/idle", &ns.create(deployment("idle", 0)), deployment_status(0, 0, 0));
    assert_waits_for(&ns, "ds/nowhere", &ns.create(daemon_set("nowhere")), daemon_set_status(0, 0, 0));
}

#[test]
fn an_exceeded_progress_deadline_fails_once_it_has_stood() {
    let ns = Namespace::new();
    ns.create_with_status(deployment("db", 1), past_its_progress_deadline());
    let outcome = ns.gate("deploy/db").run().assert_failed();
    assert_contains(&outcome.reasons(), &["ProgressDeadlineExceeded"]);
    assert!(outcome.elapsed.as_secs() >= 10, "{outcome}");
}

#[test]
fn a_progress_deadline_left_from_an_earlier_rollout_is_no_failure() {
    let ns = Namespace::new();
    let db = ns.create_with_status(deployment("db", 1), past_its_progress_deadline());
    assert_waits_for(&ns, "deploy/db", &db, deployment_status(1, 1, 1).with(conditions(&[("Progressing", "True")])));
}

#[test]
fn old_replica_sets_at_zero_do_not_block() {
    let ns = Namespace::new();
    ns.create_with_status(replica_set("db-old", 0).labelled("app=db"), replica_set_status(0, 0));
    let new = ns.create_with_status(replica_set("db-new", 2).labelled("app=db"), replica_set_status(2, 1));
    let mut gate = ns.gate("rs -l app=db").start();
    gate.assert_waits("app=db");
    let outcome = gate.assert_passes_on(&new.set_status(replica_set_status(2, 2)));
    assert_eq!(outcome.object_names(), ["db-new", "db-old"]);
}

#[test]
fn a_replication_controller_waits_for_its_surplus_to_go() {
    let ns = Namespace::new();
    let spec = json!({"spec": {"replicas": 2, "template": pod_template("db")}});
    let db = ns.create_with_status(manifest("v1", "ReplicationController", "db", spec), replica_set_status(3, 3));
    assert_waits_for(&ns, "rc/db", &db, replica_set_status(2, 2));
}

#[test]
fn waits_on_a_stateful_set_with_no_ready_pod() {
    let ns = Namespace::new();
    let db = ns.create_with_status(stateful_set("db", 1), stateful_set_status(1, 1, 0));
    assert_waits_for(&ns, "sts/db", &db, stateful_set_status(1, 1, 1));
}

#[test]
fn on_delete_needs_ready_pods_but_not_updated_ones() {
    let ns = Namespace::new();
    let db = ns.create_with_status(stateful_set("db", 1).with_spec(on_delete()), stateful_set_status(1, 1, 0));
    assert_waits_for(&ns, "sts/db", &db, stateful_set_status(1, 0, 1));
    let agent = ns.create_with_status(daemon_set("agent").with_spec(on_delete()), daemon_set_status(2, 2, 1));
    assert_waits_for(&ns, "ds/agent", &agent, daemon_set_status(2, 0, 2));
}

#[test]
fn a_partitioned_stateful_set_needs_only_its_partition_updated() {
    let ns = Namespace::new();
    let partition = json!({"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 2}}});
    let revisions = json!({"currentRevision": "db-1", "updateRevision": "db-2", "currentReplicas": 3});
    let db =
        ns.create_with_status(stateful_set("db", 3).with_spec(partition), stateful_set_status(3, 0, 3).with(revisions));
    assert_waits_for(&ns, "sts/db", &db, stateful_set_status(3, 1, 3).with(json!({"currentReplicas": 2})));
}

#[test]
fn a_stateful_set_with_min_ready_seconds_needs_available_pods() {
    let ns = Namespace::new();
    let just_ready = stateful_set_status(1, 1, 1).with(json!({"availableReplicas": 0}));
    let db = ns.create_with_status(stateful_set("db", 1).with_spec(json!({"minReadySeconds": 30})), just_ready);
    assert_waits_for(&ns, "sts/db", &db, stateful_set_status(1, 1, 1));
}

#[test]
fn waits_on_a_one_node_daemon_set_with_none_ready() {
    let ns = Namespace::new();
    let agent = ns.create_with_status(daemon_set("agent"), daemon_set_status(1, 1, 0));
    assert_waits_for(&ns, "ds/agent", &agent, daemon_set_status(1, 1, 1));
}

#[test]
fn waits_on_a_daemon_set_that_is_still_rolling() {
    let ns = Namespace::new();
    let agent = ns.create_with_status(daemon_set("agent"), daemon_set_status(3, 2, 3));
    assert_waits_for(&ns, "ds/agent", &agent, daemon_set_status(3, 3, 3));
}
