//! Waits that could never end, and the ones that only look that way.

use serde_json::{Value, json};

use crate::harness::assert_mentions;
use crate::harness::gate::{SHORT_TIMEOUT, TEST_CHART, failing_hook, gate_container, grant, hook, summary_of};
use crate::harness::helm::{HELM_4, RELEASE, Release};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;

fn gated_web(namespace: &Namespace, environment: &[(&str, &str)]) -> Value {
    grant(namespace, environment);
    let gate = json!({"serviceAccountName": "gate", "initContainers": [gate_container(environment)]});
    deployment("web", pod_spec(json!({})).with(gate))
}

fn in_release(object: Value) -> Value {
    let labels = json!({"metadata": {"labels": {"app.kubernetes.io/instance": RELEASE}}});
    if object["spec"]["template"].is_null() {
        return object.with(labels);
    }
    object.with(labels.clone()).with(json!({"spec": {"template": labels}}))
}

fn init_containers_summary(namespace: &Namespace) -> String {
    let last_exit = "/status/initContainerStatuses/0/lastState/terminated";
    summary_of(namespace, namespace.pod_with("app=web", last_exit).pointer(last_exit).unwrap())
}

#[test]
fn an_init_container_that_waits_for_its_own_deployment() {
    let namespace = Namespace::restricted("own-workload");
    namespace.apply(&[gated_web(&namespace, &[("WAIT_FOR", "deployment/web"), ("WAIT_TIMEOUT", SHORT_TIMEOUT)])]);

    assert_mentions(&init_containers_summary(&namespace), &["deployment/web", "our own"]);
}

/// A closed port on the Pod's loopback stands in for a mesh that redirects traffic to a proxy which is not up yet.
#[test]
fn an_init_container_whose_connections_are_refused() {
    let namespace = Namespace::restricted("mesh");
    let redirected = [("KUBERNETES_SERVICE_HOST", "127.0.0.1"), ("KUBERNETES_SERVICE_PORT", "1")];
    let waiting = [("WAIT_FOR", "job/migrate"), ("WAIT_TIMEOUT", SHORT_TIMEOUT)];
    namespace.apply(&[gated_web(&namespace, &[redirected, waiting].concat())]);

    assert_mentions(&init_containers_summary(&namespace), &["job/migrate", "unknown", "refused", "mesh"]);
}

#[test]
fn a_claim_that_waits_for_a_consumer_that_never_comes() {
    let namespace = Namespace::restricted("first-consumer");
    let lazy = json!({"provisioner": "example.com/disks", "volumeBindingMode": "WaitForFirstConsumer"});
    namespace.apply(&[object("storage.k8s.io/v1", "StorageClass", "lazy", lazy), claim("uploads", "lazy")]);
    namespace.await_event("WaitForFirstConsumer");

    failing_hook(&namespace, json!({"kind": "PersistentVolumeClaim", "name": "uploads"})).names(&[
        "uploads",
        "WaitForFirstConsumer",
        "no Pod",
    ]);
}

#[test]
fn a_hook_that_carries_the_label_it_waits_for_leaves_itself_out() {
    let namespace = Namespace::restricted("all-from-hook");
    let selector = format!("app.kubernetes.io/instance={RELEASE}");
    let objects = [in_release(held_deployment("web")), in_release(service("web", json!({"app": "web"})))];
    let gate = json!({
        "targets": [{"kind": "all", "selector": selector}],
        "podLabels": {"app.kubernetes.io/instance": RELEASE},
    });
    let release = Release::of(TEST_CHART, HELM_4, &namespace);
    let mut install = release.install(&json!({"objects": objects, "hooks": [hook("ready", "post-install", gate)]}));

    namespace.await_log(&format!("gate=ready,{selector}"), &["pending"]);
    // The library labels only the Pod, but a hook written by hand has the label on its Job too.
    namespace.kubectl(&["label", "job/shop-ready", &selector]);
    install.assert_still_waiting();
    namespace.let_go("app=web");
    install.finish().expect_success();
}

#[test]
fn init_containers_leave_out_their_own_replicas_and_service() {
    let namespace = Namespace::restricted("all-from-init");
    let target = format!("all -l app.kubernetes.io/instance={RELEASE}");
    let web = gated_web(&namespace, &[("WAIT_FOR", &target)]).with(json!({"spec": {"replicas": 2}}));
    namespace.apply(&[held_deployment("db"), service("web", json!({"app": "web"})), web].map(in_release));

    namespace.await_log("app=web", &["pending"]);
    assert!(namespace.get("deployment/web")["status"]["readyReplicas"].is_null());
    namespace.let_go("app=db");
    namespace.await_condition("deployment/web", "Available");
}
