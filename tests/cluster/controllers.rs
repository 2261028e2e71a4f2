//! With the real controller manager writing the statuses. The tests play only the kubelet.

use std::process::Command;

use crate::support::*;

/// Gives `status` to each Pod with these labels that no kubelet has touched, and returns how many those were.
fn play_kubelet(ns: &Namespace, selector: &str, status: &Value) -> usize {
    let path = format!("/api/v1/namespaces/{}/pods", ns.name);
    let pods =
        ns.cluster.call("GET", &format!("{path}?labelSelector={selector}&fieldSelector=status.phase=Pending"), None);
    let pods = pods["items"].as_array().unwrap();
    for pod in pods {
        let name = pod["metadata"]["name"].as_str().unwrap();
        ns.cluster.call("PATCH", &format!("{path}/{name}/status"), Some(&json!({"status": status})));
    }
    pods.len()
}

fn play_next_pod(ns: &Namespace, selector: &str, status: Value) {
    eventually("the controller creates a Pod", || (play_kubelet(ns, selector, &status) > 0).then_some(()));
}

#[test]
fn follows_a_real_rollout_and_a_job_that_a_real_ttl_removes() {
    let private = PrivateCluster::start(&["--controllers"]);
    let ns = Namespace::in_cluster(&private.cluster);
    let web = ns.create(deployment("web", 1));
    let first_rollout = ns.gate("deploy/web").start();
    play_next_pod(&ns, "app=web", pod_ready());
    first_rollout.assert_passes();

    web.patch(json!({"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}}));
    let migrate = ns.create(job("migrate").with_spec(json!({"ttlSecondsAfterFinished": 0})));
    let mut gate = ns.gate("deploy/web\njob/migrate").start();
    gate.assert_waits("job/migrate");
    play_next_pod(&ns, "app=migrate", pod_succeeded());
    eventually("the TTL removes the Job", || {
        matches!(ns.cluster.send("GET", &migrate.path(), None), Ok((404, _))).then_some(())
    });
    gate.wait_for_state("job/migrate", "ready");
    gate.assert_waits("deployment/web");
    play_next_pod(&ns, "version=2", pod_ready());
    gate.assert_passes();
    let status = &web.reload().json["status"];
    assert_eq!([&status["replicas"], &status["updatedReplicas"], &status["availableReplicas"]], [1, 1, 1]);
}

#[test]
fn waits_for_the_canary_to_go_after_a_partitioned_rollout_is_undone() {
    let private = PrivateCluster::start(&["--controllers"]);
    let ns = Namespace::in_cluster(&private.cluster);
    let partition = json!({"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 2}}});
    let db = ns.create(stateful_set("db", 3).with_spec(partition));
    (0..3).for_each(|_| play_next_pod(&ns, "app=db", pod_ready()));
    ns.gate("sts/db").run().assert_ready();
    db.patch(json!({"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}}));
    play_next_pod(&ns, "version=2", pod_ready());
    ns.gate("sts/db").run().assert_ready();

    // The finalizer stands in for a canary that is slow to stop.
    let canary = format!("/api/v1/namespaces/{}/pods/db-2", ns.name);
    ns.cluster.call("PATCH", &canary, Some(&json!({}).with_finalizer()));
    let undo = ns.cluster.kubectl().args(["rollout", "undo", "sts/db", "-n", &ns.name]).output().unwrap();
    assert!(undo.status.success(), "{undo:?}");
    let mut gate = ns.gate("sts/db").start();
    gate.wait_for_reason("statefulset/db", "pending", "2 of 3 updated");
    ns.cluster.call("PATCH", &canary, Some(&json!({"metadata": {"finalizers": null}})));
    play_next_pod(&ns, "app=db", pod_ready());
    gate.assert_passes();
}

#[test]
fn a_real_slice_does_not_pass_a_service_on_a_pod_that_lacks_its_port() {
    let private = PrivateCluster::start(&["--controllers"]);
    let ns = Namespace::in_cluster(&private.cluster);
    ns.cluster.create(manifest("v1", "Node", "node", json!({})));
    let run = |name: &str, address: &str, ports: Value| {
        let containers = json!([{"name": "main", "image": "localhost/app:test", "ports": ports}]);
        let pod = pod(name).labelled("app=web").with_spec(json!({"nodeName": "node", "containers": containers}));
        ns.create_with_status(pod, pod_ready().with(json!({"podIP": address, "podIPs": [{"ip": address}]})));
    };
    ns.create(service("web").with_spec(json!({"clusterIP": null, "ports": [{"port": 80, "targetPort": "http"}]})));
    ns.create(service("peers").with_spec(json!({"selector": {"app": "web"}, "ports": []})));
    run("migrate", "192.0.2.1", json!([]));
    ns.gate("svc/peers\nendpointslice -l kubernetes.io/service-name=peers").run().assert_ready();
    let mut gate = ns.gate("svc/web").start();
    gate.wait_for_reason("service/web", "pending", "port 80 (targetPort http), 1 ready without that port");
    let outcome = ns.gate("endpointslice -l kubernetes.io/service-name=web").look().assert_pending();
    assert_contains(&outcome.reasons(), &["none of their Service's ports"]);
    run("server", "192.0.2.2", json!([{"name": "http", "containerPort": 8080}]));
    gate.assert_passes();
}

#[test]
fn the_demo_shows_a_pass_and_a_failure_and_leaves_nothing_behind() {
    let temporary = tempfile::tempdir().unwrap();
    let demo = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/demo"))
        .env("READYGATE_BIN", binary())
        .env("KUBECONFIG", temporary.path().join("the-users-own"))
        .env("TMPDIR", temporary.path())
        .output()
        .unwrap();
    let shown = String::from_utf8_lossy(&demo.stdout) + String::from_utf8_lossy(&demo.stderr);
    assert!(demo.status.success(), "{shown}");
    assert_contains(&shown, &["simulates", "pending", "exited with 0", "BackoffLimitExceeded", "exited with 1"]);
    assert_eq!(std::fs::read_dir(temporary.path()).unwrap().count(), 0);
}
