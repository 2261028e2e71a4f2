//! A live operator that the catalogue does not know. Dask's says `Running` as soon as its Service exists, keeps no
//! observed generation, and has a worker group between a cluster and its workers. The Pods only stand in for Dask's.

use serde_json::{Value, json};

use crate::harness::gate::start_gate;
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::{assert_mentions, eventually};

const TARGET: &str = "daskclusters.kubernetes.dask.org/calc";

pub fn cluster(worker: Value) -> Value {
    let selector = json!({"dask.org/cluster-name": "calc", "dask.org/component": "scheduler"});
    let service = json!({"type": "ClusterIP", "selector": selector, "ports": [{"name": "tcp-comm", "port": 8786}]});
    let scheduler = json!({"spec": pod_spec(probed("true")), "service": service});
    let spec = json!({"scheduler": scheduler, "worker": {"replicas": 2, "spec": pod_spec(worker)}});
    object("kubernetes.dask.org/v1", "DaskCluster", "calc", json!({"spec": spec}))
}

/// With a probe, no settling gives the operator time to catch up.
pub fn probed(script: &str) -> Value {
    json!({"readinessProbe": {"exec": {"command": shell(script)}, "periodSeconds": 1, "timeoutSeconds": 30}})
}

/// The operator writes `Pending` once it has made its objects, and `Running` when it sees its Service. If those come in
/// the wrong order, it has to be shown the Service again.
pub fn await_running(namespace: &Namespace) {
    eventually("the operator to call it Running", || {
        if namespace.get(TARGET)["status"]["phase"] == "Pending" {
            namespace.kubectl(&["annotate", "service/calc-scheduler", "kopf.zalando.org/last-handled-configuration-"]);
        }
        let has_workers = !namespace.list("deployments", "dask.org/component=worker").is_empty();
        (has_workers && namespace.get(TARGET)["status"]["phase"] == "Running").then_some(())
    });
}

pub fn ready_workers(namespace: &Namespace) -> usize {
    let workers = namespace.list("deployments", "dask.org/component=worker");
    workers.iter().filter(|worker| worker["status"]["availableReplicas"] == 1).count()
}

#[test]
fn a_healthy_cluster_passes_with_its_workers_up_and_a_scale_up_is_awaited() {
    let namespace = Namespace::restricted("dask-healthy");
    namespace.apply(&[cluster(probed("true"))]);
    let gate = |target: &str| start_gate(&[target, "-n", &namespace.name]).finish().expect_success();
    std::thread::scope(|scope| {
        scope.spawn(|| await_running(&namespace));
        gate(TARGET);
        assert_eq!(ready_workers(&namespace), 2);
    });

    namespace.kubectl(&["scale", TARGET, "--replicas=3"]);
    gate(TARGET);
    assert_eq!(ready_workers(&namespace), 3);
    namespace.kubectl(&["patch", TARGET, "--type=merge", r#"--patch={"spec": {"worker": {"replicas": 4}}}"#]);
    gate(TARGET);
    assert_eq!(ready_workers(&namespace), 4);
    // A worker group never gets a status, so its workers are all that there is to go by.
    gate("daskworkergroups.kubernetes.dask.org/calc-default");
}

#[test]
fn a_cluster_whose_workers_cannot_be_pulled_never_passes_and_names_them() {
    let namespace = Namespace::restricted("dask-broken");
    namespace.apply(&[cluster(unpullable())]);
    let gate = |flag: &str| start_gate(&[TARGET, "-n", &namespace.name, flag]);
    let mut from_the_start = gate("--timeout=10m");

    let output = gate("--fail-stuck-after=3s").finish().expect_failure();
    assert_mentions(&output, &["failed after", "pod/calc-default-worker-", "stuck for 3s", UNPULLABLE_IMAGE]);
    await_running(&namespace);
    namespace.await_condition("deployment/calc-scheduler", "Available");
    let output = gate("--timeout=10s").finish().expect_failure();
    namespace.keep("log", &output);
    assert_mentions(&output, &["timed out", "phase is Running, but deployment/calc-default-worker-", UNPULLABLE_IMAGE]);
    from_the_start.assert_still_waiting();
}
