//! Settling and `drained`. The tests play the controller and the kubelet.

use crate::support::*;

const HOURS_BEHIND: &str = "2020-01-01T00:00:00Z";
const HOURS_AHEAD: &str = "2099-01-01T00:00:00Z";

fn up_since(started: &str, more: Value) -> Value {
    let running = json!({"ready": true, "state": {"running": {"startedAt": started}}});
    pod_with_container(running.with(more)).with(pod_ready())
}

fn probed(pod: Value) -> Value {
    let container = pod["spec"]["containers"][0].clone().with(json!({"readinessProbe": {"tcpSocket": {"port": 80}}}));
    pod.with_spec(json!({"containers": [container]}))
}

fn web(ns: &Namespace, replicas: u32) -> Object {
    ns.create_with_status(deployment("web", replicas), deployment_status(replicas, replicas, replicas))
}

fn own_pod(name: &str) -> Value {
    pod(name).labelled("app=web")
}

fn elapsed(outcome: &Outcome) -> f64 {
    outcome.report["elapsedSeconds"].as_f64().unwrap()
}

#[test]
fn a_nodes_clock_neither_passes_nor_hangs_a_gate() {
    side_by_side([HOURS_BEHIND, HOURS_AHEAD], |started| {
        let ns = Namespace::new();
        web(&ns, 1);
        ns.create_with_status(own_pod("web"), up_since(started, json!({})));
        side_by_side(["deploy/web", "pod/web", "deploy/web --min-replicas=1", "pod --all --min-objects=1"], |target| {
            let mut gate = ns.gate(target).start();
            gate.wait_for_log(&["pending", "container main has no readiness probe", "s more"]);
            gate.assert_passes();
            // By now the server's own stamp shows that it has been up for long enough.
            ns.gate(target).env("WAIT_SETTLE", "5s").look().assert_ready();
        });
    });
}

#[test]
fn a_probe_an_explicit_check_and_a_settle_time_of_0_lose_no_time() {
    let ns = Namespace::new();
    web(&ns, 1);
    ns.create_with_status(probed(own_pod("web")), up_since(HOURS_BEHIND, json!({})));
    ns.create_with_status(pod("bare"), up_since(HOURS_BEHIND, json!({})));
    let slow = |target: &str| ns.gate(target).env("WAIT_SETTLE", "1h");
    slow("[deploy/web, pod/web, pod/bare --for=condition=Ready]").look().assert_ready();
    slow("pod/bare --for-any=ready --for-any=condition=Ready").look().assert_ready();
    slow("pod/bare").look().assert_pending();
    slow("pod/bare").args(&["--settle=0"]).look().assert_ready();
}

#[test]
fn a_new_label_does_not_make_a_pod_settle_again() {
    let ns = Namespace::new();
    let web = ns.create_with_status(pod("web"), up_since(HOURS_BEHIND, json!({})));
    let gate = |targets: &str| ns.gate(targets).env("WAIT_SETTLE", "2s").env("WAIT_FAIL_STUCK_AFTER", "4s");
    gate("pod/web").run().assert_ready();
    eventually("the server's stamp to show it", || (gate("pod/web").look().states() == ["ready"]).then_some(()));
    let mut running = gate("pod/web --for=ready --for=jsonpath={.metadata.labels.a}").start();
    running.assert_waits("pod/web");
    assert_lacks(&running.assert_passes_on(&web.patch(json!({}).labelled("a=b"))).stderr, &["must stay up"]);
}

#[test]
fn a_restart_takes_twice_the_last_run_and_is_told_of() {
    let ns = Namespace::new();
    web(&ns, 1);
    let last = json!({"terminated": {"exitCode": 0, "startedAt": HOURS_BEHIND, "finishedAt": "2020-01-01T00:00:04Z"}});
    let pod = ns.create(probed(own_pod("web")));
    let mut gate = ns.gate("deploy/web").env("WAIT_SETTLE", "1s").start();
    gate.wait_for_log(&["pending", "pod/web: not ready"]);
    pod.set_status(up_since(HOURS_BEHIND, json!({"restartCount": 3, "lastState": last})));
    gate.wait_for_log(&["pending", "has restarted 3 times, last exit 0 after 4s"]);
    let outcome = gate.assert_passes();
    assert!(elapsed(&outcome) >= 8.0, "{outcome}");
    assert_contains(&outcome.reasons(), &["pod/web: container main has restarted 3 times"]);
}

#[test]
fn pods_are_listed_only_once_the_status_is_ready_and_workloads_share_the_list() {
    let ns = Namespace::new();
    let account = ns.account(&[read_everything()]);
    let pod_lists = || account.requests().iter().filter(|request| request.resource == "pods").count();
    let late = ns.create_with_status(deployment("late", 1), deployment_status(1, 1, 0));
    let mut gate = account.gate("deploy/late").env("WAIT_EXPLAIN", "off").start();
    gate.assert_waits("deployment/late");
    account.wait_for_requests(1, "watch", "deployments");
    assert_eq!(pod_lists(), 0);
    gate.assert_passes_on(&late.set_status(deployment_status(1, 1, 1)));

    for number in 0..12 {
        ns.create_with_status(deployment(&format!("d{number}"), 1), deployment_status(1, 1, 1));
    }
    ns.create_with_status(pod("fresh").labelled("app=d7"), up_since(HOURS_BEHIND, json!({})));
    let before = pod_lists();
    let gate = account.gate("deploy --all").env("WAIT_EXPLAIN", "off").env("WAIT_SETTLE", "1h");
    assert_contains(&gate.look().assert_pending().reasons(), &["12 of 13 ready", "deployment/d7", "pod/fresh"]);
    assert_eq!(pod_lists(), before + 1);
}

#[test]
fn only_the_workloads_own_pods_of_the_current_revision_count() {
    let ns = Namespace::new();
    let revision = |number: &str| json!({"metadata": {"annotations": {"deployment.kubernetes.io/revision": number}}});
    let web = ns.create_with_status(deployment("web", 1).with(revision("2")), deployment_status(1, 1, 1));
    let pod_of = |hash: &str, pod: Value| {
        let owner = ns.create(replica_set(&format!("web-{hash}"), 0).with(revision(hash)).owned_by(&web));
        let pod = pod.labelled(&format!("pod-template-hash={hash}")).owned_by(&owner);
        ns.create_with_status(pod, up_since(HOURS_BEHIND, json!({})))
    };
    pod_of("1", own_pod("old"));
    let new = pod_of("2", probed(own_pod("new")));
    ns.create_with_status(probed(own_pod("debug")), up_since(HOURS_BEHIND, json!({})));
    let gate = ns.gate("deploy/web").env("WAIT_SETTLE", "1h");
    gate.clone().look().assert_ready();
    new.set_status(up_since(HOURS_BEHIND, json!({"restartCount": 1})));
    assert_contains(&gate.look().assert_pending().reasons(), &["pod/new"]);
}

#[test]
fn without_the_rule_ready_goes_by_the_status_and_drained_cannot_hold() {
    let ns = Namespace::new();
    web(&ns, 1);
    let account = ns.account(&[rule("apps", "deployments", &["list", "watch"])]);
    let warnings = account.gate("deploy/web").run().assert_ready().warnings();
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
    assert_contains(&warnings, &["missing the rule", "pods", "list"]);
    assert_contains(&account.gate("deploy/web --for=drained").look().assert_pending().reasons(), &["pods", "list"]);
}

#[test]
fn drained_waits_for_the_pods_of_older_revisions() {
    let ns = Namespace::new();
    web(&ns, 1);
    let held = |pod: Value| pod.with(json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    ns.create_with_status(own_pod("new").labelled("pod-template-hash=b"), pod_ready());
    ns.create_with_status(held(own_pod("surplus").labelled("pod-template-hash=b")), pod_ready()).delete();
    let old = ns.create_with_status(held(own_pod("old").labelled("pod-template-hash=a")), pod_ready());
    old.delete();
    assert_contains(&ns.gate("deploy/web").look().assert_ready().reasons(), &["1 Pod of an older revision", "pod/old"]);
    let mut gate = ns.gate("deploy/web --for=drained").env("WAIT_SETTLE", "0").start();
    gate.wait_for_log(&["pending", "pod/old"]);
    old.patch(json!({"metadata": {"finalizers": null}}));
    gate.assert_passes();

    let on_delete = stateful_set("db", 1).with_spec(json!({"updateStrategy": {"type": "OnDelete"}}));
    ns.create_with_status(on_delete, stateful_set_status(1, 0, 1).with(json!({"updateRevision": "db-2"})));
    ns.create_with_status(
        pod("db-0").labelled("app=db,controller-revision-hash=db-1"),
        up_since(HOURS_BEHIND, json!({})),
    );
    ns.gate("sts/db").look().assert_ready();
    assert_contains(&ns.gate("sts/db --for=drained").look().assert_pending().reasons(), &["pod/db-0"]);
}
