//! `WAIT_FAIL_STUCK_AFTER`. The real controllers make the Pods where revisions matter, and the tests play the kubelet.

use std::time::Duration;

use crate::support::*;

/// Long enough for a gate with a limit of 1 s to have failed several times over.
const SEVERAL_ROUNDS: Duration = Duration::from_secs(5);

fn impatient(gate: Gate) -> Gate {
    gate.env("WAIT_FAIL_STUCK_AFTER", "1s")
}

#[track_caller]
fn assert_outlasts(mut gate: RunningGate) -> RunningGate {
    gate.wait_for_log(&["pending"]);
    std::thread::sleep(SEVERAL_ROUNDS);
    gate.assert_still_running();
    assert_lacks(&gate.stderr(), &["has been stuck", "cannot tell", "\"failed\""]);
    gate
}

#[test]
fn only_a_crash_loop_or_a_container_that_cannot_start_is_stuck() {
    let running_again =
        json!({"restartCount": 1, "state": {"running": {}}, "lastState": {"terminated": {"exitCode": 1}}});
    let between_restarts = json!({"restartCount": 2, "state": {"terminated": {"exitCode": 0}}});
    let in_init = json!({"initContainerStatuses": pod_crashing(5)["containerStatuses"], "phase": "Pending"});
    let unschedulable =
        json!({"phase": "Pending", "conditions": [condition("PodScheduled", "False", "Unschedulable")]});
    let cases = [
        (pod_crashing(42), Some("exit 42")),
        (pod_with_container(between_restarts), Some("exit 0")),
        (in_init, Some("init container main")),
        (pod_waiting("ImagePullBackOff", "no such tag"), Some("no such tag")),
        (pod_waiting("InvalidImageName", "bad name"), Some("bad name")),
        (pod_waiting("CreateContainerConfigError", "no secret"), Some("no secret")),
        (pod_waiting("ContainerCreating", ""), None),
        (pod_with_container(running_again), None),
        (unschedulable, None),
    ];
    side_by_side(cases, |(status, cause)| {
        let ns = Namespace::new();
        let steps =
            json!({"initContainers": [{"name": "main", "image": "a"}], "containers": [{"name": "app", "image": "a"}]});
        let is_init = status.get("initContainerStatuses").is_some();
        ns.create_with_status(if is_init { pod("web").with_spec(steps) } else { pod("web") }, status);
        let gate = impatient(ns.gate("pod/web")).start();
        match cause {
            Some(cause) => assert_contains(&gate.finish().assert_failed().reasons(), &["stuck for 1s", cause]),
            None => drop(assert_outlasts(gate)),
        }
    });
}

#[test]
fn nothing_is_stuck_by_default_and_the_clock_is_our_own() {
    let ns = Namespace::new();
    ns.create_with_status(pod("web"), pod_crashing(1));
    let patient = ns.gate("pod/web").start();
    let outcome = ns.gate("pod/web").args(&["--fail-stuck-after=4s"]).run().assert_failed();
    assert!(outcome.report["elapsedSeconds"].as_f64().unwrap() >= 4.0, "{outcome}");
    assert_outlasts(patient);
}

#[test]
fn a_moment_of_ready_does_not_reset_the_clock_and_a_good_run_is_not_cut_short() {
    let ns = Namespace::new();
    let web = ns.create_with_status(pod("web"), pod_crashing(1));
    let mut gate = ns.gate("pod/web").env("WAIT_FAIL_STUCK_AFTER", "4s").env("WAIT_SETTLE", "1h").start();
    gate.wait_for_log(&["pending"]);
    let up = |restarts: u8| {
        let fields = json!({"ready": true, "restartCount": restarts, "state": {"running": {}, "waiting": null}});
        pod_with_container(fields).with(pod_ready())
    };
    web.set_status(up(4));
    std::thread::sleep(SEVERAL_ROUNDS + Duration::from_secs(2));
    gate.assert_still_running();
    web.set_status(up(5));
    assert_contains(&gate.finish().assert_failed().reasons(), &["stuck for 4s", "restarted 5 times"]);
}

#[test]
fn a_container_that_awaits_its_init_containers_after_a_sandbox_restart_is_not_stuck() {
    let ended = |at: &str| json!({"terminated": {"exitCode": 0, "finishedAt": format!("2026-01-01T00:00:{at}Z")}});
    side_by_side([json!({"running": {}}), ended("30")], |state| {
        let ns = Namespace::new();
        let init =
            json!({"name": "setup", "image": "a", "imageID": "", "ready": true, "restartCount": 1, "state": state});
        let status = pod_with_container(json!({"restartCount": 1, "state": ended("10")}));
        let pod = pod("web").with_spec(json!({"initContainers": [{"name": "setup", "image": "a"}]}));
        ns.create_with_status(pod, status.with(json!({"initContainerStatuses": [init]})));
        assert_lacks(&assert_outlasts(impatient(ns.gate("pod/web")).start()).stderr(), &["CrashLoopBackOff"]);
    });
}

#[test]
fn it_fails_only_if_the_rest_cannot_make_up_the_number() {
    let ns = Namespace::new();
    let web = ns.create_with_status(replica_set("web", 3), replica_set_status(3, 0));
    for (name, status) in [("a", pod_crashing(1)), ("b", pod_unready()), ("c", pod_unready())] {
        ns.create_with_status(pod(name).labelled("app=web").owned_by(&web), status);
    }
    side_by_side(["rs/web --min-replicas", "pod -l app=web --min-objects"], |target| {
        impatient(ns.gate(&format!("{target}=3"))).run().assert_failed();
        assert_outlasts(impatient(ns.gate(&format!("{target}=2"))).start());
    });
}

#[test]
fn without_fail_fast_a_pod_that_heals_is_pending_again() {
    let ns = Namespace::new();
    let web = ns.create_with_status(pod("web"), pod_waiting("ErrImagePull", "no such tag"));
    let mut gate = impatient(ns.gate("pod/web")).env("WAIT_FAIL_FAST", "false").start();
    gate.wait_for_reason("pod/web", "failed", "stuck");
    web.set_status(pod_waiting("ContainerCreating", ""));
    gate.wait_for_reason("pod/web", "pending", "ContainerCreating");
    gate.assert_passes_on(&web.set_status(pod_ready()));
}

#[test]
fn a_missing_rule_is_named_and_fails_nothing() {
    let ns = Namespace::new();
    let migrate = ns.create_with_status(job("migrate"), job_running());
    let account = ns.account(&[rule("batch", "jobs", &["list", "watch"])]);
    let mut gate = impatient(account.gate("job/migrate")).start();
    gate.wait_for_log(&["cannot tell whether Pods are stuck", "pods", "list"]);
    gate.assert_passes_on(&migrate.set_status(job_complete()));
    let before = account.requests().len();
    impatient(account.gate("job/migrate")).run().assert_ready();
    assert_eq!(account.requests().len(), before + 1);
}

/// Gives `status` to the Pod of `version`, once the controller has made it.
fn play_kubelet(ns: &Namespace, version: &str, status: Value) {
    let pods = format!("/api/v1/namespaces/{}/pods", ns.name);
    let name = eventually("the controller creates a Pod", || {
        let found = ns.cluster.call("GET", &format!("{pods}?labelSelector=version={version}"), None);
        found["items"][0]["metadata"]["name"].as_str().map(str::to_owned)
    });
    ns.cluster.call("PATCH", &format!("{pods}/{name}/status"), Some(&json!({"status": status})));
}

/// A gate with only what `readygate rbac` grants it.
fn with_own_roles(ns: &Namespace, target: &str) -> Gate {
    let account = ns.account_named(&unique("gate"));
    let gate = impatient(account.gate(target)).env("WAIT_EXPLAIN", "off");
    let roles = gate.clone().args(&["rbac", "--service-account", &account.name]).run().assert_code(0).stdout;
    ns.gate("").kubectl(&["apply", "-f", "-"]).stdin(roles).run().assert_code(0);
    eventually("the Role", || account.is_allowed(Some(&ns.name), &rule("", "pods", &["list"])).then_some(()));
    gate
}

#[test]
fn only_pods_of_the_current_revision_count() {
    let private = PrivateCluster::start(&["--controllers"]);
    let node = private.cluster.create(manifest("v1", "Node", "node", json!({})));
    node.set_status(conditions(&[("Ready", "True")]));
    let version = |version: &str| json!({"spec": {"template": {"metadata": {"labels": {"version": version}}}}});
    // In each, the broken Pod stays after the upgrade.
    let on_delete = json!({"updateStrategy": {"type": "OnDelete"}, "template": {"spec": {"tolerations": [{"operator": "Exists"}]}}});
    let workloads = [
        ("deploy/web", deployment("web", 1), json!({})),
        ("deploy/web", deployment("web", 1), json!({"paused": true})),
        ("sts/web", stateful_set("web", 1), json!({})),
        ("ds/web", daemon_set("web").with_spec(on_delete), json!({})),
    ];
    side_by_side(workloads, |(target, workload, upgrade)| {
        let ns = Namespace::in_cluster(&private.cluster);
        let gates = [target, "pod -l app=web", "all -l app=web"].map(|target| with_own_roles(&ns, target));
        let workload = ns.create(workload.labelled("app=web").with(version("1")));
        play_kubelet(&ns, "1", pod_crashing(11));
        side_by_side(gates.clone(), |gate| assert_contains(&gate.run().assert_failed().reasons(), &["exit 11"]));

        workload.patch(version("2").with_spec(upgrade));
        side_by_side(gates.clone().into_iter().enumerate(), |(index, gate)| match (target, index) {
            ("sts/web", 0 | 2) => assert_contains(&gate.run().assert_failed().reasons(), &["abandoned", "delete it"]),
            _ => drop(assert_outlasts(gate.start())),
        });

        // After a rollback, only the Pod's hash shows that it is current again.
        if target == "ds/web" {
            workload.patch(version("1"));
            side_by_side(gates.clone(), |gate| assert_contains(&gate.run().assert_failed().reasons(), &["exit 11"]));
        }

        if target == "deploy/web" {
            workload.patch(json!({"spec": {"paused": false}}));
            play_kubelet(&ns, "2", pod_crashing(22));
            assert_contains(&gates[0].clone().run().assert_failed().reasons(), &["exit 22"]);
        }
    });
}
