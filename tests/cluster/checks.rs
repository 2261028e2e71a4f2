//! `for` and `failOn`.

use crate::support::*;

#[test]
fn exists_needs_no_readiness_but_refuses_a_terminating_object() {
    let ns = Namespace::new();
    let mut gate = ns.gate("deploy/db --for=create").start();
    gate.assert_waits("deployment/db");
    let db = ns.create(deployment("db", 1).with_finalizer());
    gate.assert_passes_on(&db);
    db.delete();
    ns.gate("deploy/db --for=exists").look().assert_pending();
}

#[test]
fn finished_accepts_an_end_of_either_sort() {
    let ns = Namespace::new();
    let cases = [
        ("job/good", job("good"), job_running(), job_complete()),
        ("job/bad", job("bad"), job_running(), job_failed("BackoffLimitExceeded")),
        ("pod/good", run_once_pod("good"), pod_ready(), pod_succeeded()),
        ("pod/bad", run_once_pod("bad"), pod_ready(), pod_failed("Error")),
    ];
    for (target, manifest, running, ended) in cases {
        let object = ns.create_with_status(manifest, running);
        let mut gate = ns.gate(&format!("{target} --for=finished")).start();
        gate.assert_waits(target);
        gate.assert_passes_on(&object.set_status(ended));
    }
}

#[test]
fn a_kinds_own_failure_applies_only_to_a_check_that_does_not_hold() {
    let ns = Namespace::new();
    ns.create_with_status(job("migrate"), job_failed("BackoffLimitExceeded"));
    ns.gate("job/migrate --for=exists").run().assert_ready();
    ns.gate("job/migrate --for=condition=Failed").run().assert_ready();
    ns.gate("job/migrate --for=condition=Complete").run().assert_failed();
}

#[test]
fn a_list_of_checks_must_hold_together() {
    let ns = Namespace::new();
    let db = ns.create_with_status(pod("db").labelled("role=primary"), pod_unready());
    let mut gate = ns.gate("kind: Pod\nname: db\nfor:\n- ready\n- jsonpath={.metadata.labels.role}=primary").start();
    gate.assert_waits("pod/db");
    db.patch(json!({}).labelled("role=replica")).set_status(pod_ready());
    gate.wait_for_reason("pod/db", "pending", "replica");
    gate.assert_passes_on(&db.patch(json!({}).labelled("role=primary")));
}

#[test]
fn checks_wait_while_the_status_is_older_than_the_spec() {
    let ns = Namespace::new();
    let status = deployment_status(1, 1, 1).with(conditions(&[("Available", "True")]));
    let db = ns.create_with_status(deployment("db", 1), status.clone());
    for (replicas, check) in [(2, "condition=Available"), (3, "jsonpath={.status.readyReplicas}=1")] {
        db.patch(json!({"spec": {"replicas": replicas}}));
        let mut gate = ns.gate(&format!("deploy/db --for={check}")).start();
        gate.assert_waits("deployment/db");
        gate.assert_passes_on(&db.set_status(status.clone()));
    }
}

#[test]
fn any_fail_on_check_fails_the_run() {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    for (name, bad) in [("a", conditions(&[("Broken", "True")])), ("b", json!({"phase": "GaveUp"}))] {
        let widget = ns.create_with_status(crd.object(name), conditions(&[("Ready", "False"), ("Broken", "False")]));
        let fail_on = "failOn:\n- condition=Broken\n- jsonpath={.status.phase}=GaveUp";
        let mut gate = ns.gate(&format!("kind: {}\nname: {name}\n{fail_on}", crd.kind)).start();
        gate.assert_waits(&format!("/{name}"));
        widget.set_status(bad);
        gate.finish().assert_failed();
    }
}

#[test]
fn fail_on_wins_over_a_ready_object() {
    let ns = Namespace::new();
    ns.create_with_status(pod("db").labelled("poisoned=yes"), pod_ready());
    ns.gate("pod/db --fail-on=jsonpath={.metadata.labels.poisoned}").run().assert_failed();
}

#[test]
fn fail_on_does_not_trust_a_stale_status() {
    let ns = Namespace::new();
    let broken = deployment_status(1, 1, 0).with(conditions(&[("ReplicaFailure", "True")]));
    ns.create_with_status(deployment("db", 1), broken).patch(json!({"spec": {"replicas": 2}}));
    ns.gate("deploy/db --fail-on=condition=ReplicaFailure").look().assert_pending();
}

#[test]
fn with_no_status_yet_fail_on_reads_the_rest_and_waits_for_the_status() {
    let ns = Namespace::new();
    let db = ns.create(deployment("db", 1).labelled("bad=yes"));
    for check in ["exists", "ready"] {
        ns.gate(&format!("deploy/db --for={check} --fail-on=jsonpath={{.metadata.labels.bad}}=yes"))
            .run()
            .assert_failed();
    }
    ns.gate("deploy/db --for=exists --fail-on=jsonpath={.metadata.labels.bad}=no").run().assert_ready();
    let mut gate = ns.gate("deploy/db --for=exists --fail-on=condition=ReplicaFailure").start();
    assert_contains(&gate.assert_waits("deployment/db"), &["failOn cannot be evaluated"]);
    gate.assert_passes_on(&db.set_status(deployment_status(1, 1, 0)));
}
