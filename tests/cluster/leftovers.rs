//! What `all` passes over in a healthy release, and the look-alikes that it must not.

use crate::support::*;

const ALL: &str = "all -l release=shop";

/// A namespace with one ready Deployment, `web`.
fn release() -> Namespace {
    let ns = Namespace::new();
    ns.create_with_status(deployment("web", 1).labelled("release=shop"), deployment_status(1, 1, 1));
    ns
}

fn hook(manifest: Value, events: &str) -> Value {
    manifest.labelled("release=shop").with(json!({"metadata": {"annotations": {"helm.sh/hook": events}}}))
}

/// A Deployment at zero, and the Service in front of it.
fn idle(ns: &Namespace) -> Object {
    ns.create(service("idle").labelled("release=shop"));
    ns.create_with_status(deployment("idle", 0).labelled("release=shop"), deployment_status(0, 0, 0))
}

#[test]
fn helm_tests_are_left_out_with_their_pods() {
    let ns = release();
    ns.create_with_status(hook(run_once_pod("test-connection"), "test"), pod_failed("Error"));
    ns.create(hook(run_once_pod("test-old"), "test-success"));
    let test = ns.create_with_status(hook(job("test-job"), "test"), job_running());
    ns.create(run_once_pod("test-job-x").labelled("release=shop").owned_by(&test));
    assert_eq!(ns.gate(ALL).run().assert_ready().object_names(), ["web"]);
    ns.gate("pod -l release=shop").run().assert_failed();
    ns.gate("all/test-connection").run().assert_failed();
    assert_eq!(ns.gate(&format!("{ALL} --for=delete")).look().assert_pending().objects().len(), 5);
}

#[test]
fn other_hooks_count() {
    for events in ["pre-upgrade", "test,post-install"] {
        let ns = release();
        ns.create_with_status(hook(job("migrate"), events), job_failed("BackoffLimitExceeded"));
        ns.gate(ALL).run().assert_failed();
    }
    let ns = release();
    ns.create(hook(deployment("fixture", 1), "test"));
    ns.gate(ALL).look().assert_pending();
}

#[test]
fn other_gates_are_left_out_but_not_a_job_that_only_starts_with_one() {
    let ns = release();
    let gate = |name: &str| job(name).labelled("release=shop,app.kubernetes.io/name=readygate");
    ns.create_with_status(gate("failed"), job_failed("BackoffLimitExceeded"));
    let running = ns.create_with_status(gate("running"), job_running());
    ns.create_with_status(run_once_pod("running-x").labelled("release=shop").owned_by(&running), pod_ready());
    assert_eq!(ns.gate(ALL).run().assert_ready().object_names(), ["web"]);
    ns.gate("job -l release=shop").run().assert_failed();

    let init =
        json!({"template": {"spec": {"initContainers": [{"name": "readygate", "image": "localhost/readygate"}]}}});
    ns.create_with_status(job("migrate").labelled("release=shop").with_spec(init), job_failed("BackoffLimitExceeded"));
    ns.gate(ALL).run().assert_failed();
}

#[test]
fn the_service_of_a_workload_at_zero_needs_no_endpoint_until_that_is_scaled_up() {
    let ns = release();
    let idle = idle(&ns);
    assert_contains(&ns.gate(ALL).run().assert_ready().reasons(), &["want no Pods"]);
    ns.gate("svc -l release=shop").look().assert_pending();
    ns.gate("all/idle").look().assert_pending();

    let mut gate = ns.gate(&format!("{ALL}\ncm/never")).start();
    gate.wait_for_state("release=shop", "ready");
    gate.skip_log();
    idle.patch(json!({"spec": {"replicas": 1}})).set_status(deployment_status(1, 1, 1));
    gate.wait_for_reason("release=shop", "pending", "2 of 3 ready; service/idle: no usable endpoint");
    gate.skip_log();
    idle.patch(json!({"spec": {"replicas": 0}})).set_status(deployment_status(0, 0, 0));
    gate.wait_for_state("release=shop", "ready");
    gate.assert_waits_after("release=shop", || idle.delete());
}

#[test]
fn a_service_that_anything_else_should_serve_still_needs_an_endpoint() {
    let ns = release();
    idle(&ns);
    let slice = ns.create(endpoint_slice("idle-a", "idle", &[endpoint(1, false)]));
    ns.gate(ALL).look().assert_pending();
    slice.patch(json!({"endpoints": [endpoint(1, false).with(json!({"conditions": {"terminating": true}}))]}));
    ns.gate(ALL).run().assert_ready();
    ns.create_with_status(stateful_set("idle", 1).labelled("release=shop"), stateful_set_status(1, 1, 1));
    assert_contains(&ns.gate(ALL).look().assert_pending().reasons(), &["service/idle: no usable endpoint"]);
}

#[test]
fn a_mistaken_selector_is_not_taken_for_a_workload_at_zero() {
    let (ns, elsewhere, label) = (release(), Namespace::new(), format!("suite={}", unique("s")));
    let web = ns.create_with_status(deployment("api", 1).labelled(&label), deployment_status(1, 1, 1));
    ns.create_with_status(replica_set("old", 0).labelled(&label).owned_by(&web), replica_set_status(0, 0));
    ns.create_with_status(deployment("idle", 0).labelled(&label), deployment_status(0, 0, 0));
    elsewhere.create_with_status(deployment("far", 0).labelled(&label), deployment_status(0, 0, 0));
    for selector in [json!({"app": "old"}), json!({"app": "far"}), json!({"app": "idle", "tier": "db"}), json!(null)] {
        let service = ns.create(service("front").labelled(&label).with_spec(json!({"selector": selector})));
        let outcome = ns.gate(&format!("all -l {label} -A")).look().assert_pending();
        assert_contains(&outcome.reasons(), &["4 of 5 ready; service/front"]);
        service.delete();
    }
}
