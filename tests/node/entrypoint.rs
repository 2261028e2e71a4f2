//! Standing in for kubernetes-entrypoint, with the container and the Role in the shape that OpenStack-Helm gives them.

use serde_json::{Value, json};

use crate::harness::gate::{await_exit, gate_pod};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::{GATE_IMAGE, assert_mentions, assert_omits};

/// No `watch`, and nothing for explaining.
fn grant_get_and_list(namespace: &Namespace) {
    let rule = json!({
        "apiGroups": ["", "batch", "apps", "discovery.k8s.io"],
        "resources": ["services", "endpoints", "endpointslices", "jobs", "pods"],
        "verbs": ["get", "list"],
    });
    let rbac = "rbac.authorization.k8s.io/v1";
    let binding =
        json!({"roleRef": {"kind": "Role", "name": "gate"}, "subjects": [{"kind": "ServiceAccount", "name": "gate"}]});
    namespace.apply(&[
        object("v1", "ServiceAccount", "gate", json!({})),
        object(rbac, "Role", "gate", json!({"rules": [rule]})),
        object(rbac, "RoleBinding", "gate", binding),
    ]);
}

fn entrypoint(given: &[(&str, &str)]) -> Value {
    let field = |name: &str, path: &str| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}});
    let mut env = vec![field("POD_NAME", "metadata.name"), field("NAMESPACE", "metadata.namespace")];
    let mut values = std::collections::BTreeMap::from([
        ("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/"),
        ("DEPENDENCY_SERVICE", ""),
        ("DEPENDENCY_DAEMONSET", ""),
        ("DEPENDENCY_CONTAINER", ""),
        ("DEPENDENCY_POD_JSON", ""),
        ("DEPENDENCY_CUSTOM_RESOURCE", ""),
    ]);
    values.extend(given.iter().copied());
    env.extend(values.iter().map(|(name, value)| json!({"name": name, "value": value})));
    let security = json!({"runAsUser": 65534});
    container(
        "init",
        json!({"image": GATE_IMAGE, "command": ["kubernetes-entrypoint"], "env": env, "securityContext": security}),
    )
}

fn gated_by(init_containers: &[Value]) -> Value {
    gate_pod(container("main", json!({"command": ["true"]}))).with(json!({"spec": {"initContainers": init_containers}}))
}

#[test]
fn an_init_container_works_with_only_its_image_changed() {
    let namespace = Namespace::restricted("entrypoint");
    grant_get_and_list(&namespace);
    let agent = held_deployment("agent").with(json!({"kind": "DaemonSet"}));
    let other = workload("DaemonSet", "other", pod_spec(json!({})));
    namespace.apply(&[held_job("db-sync"), held_deployment("db"), service("db", json!({"app": "db"})), other]);
    let init = entrypoint(&[
        ("DEPENDENCY_SERVICE", "entrypoint:db"),
        ("DEPENDENCY_JOBS", "db-sync"),
        ("DEPENDENCY_POD_JSON", r#"[{"labels":{"app":"db"},"requireSameNode":true}]"#),
        ("DEPENDENCY_DAEMONSET", "agent"),
        ("COMMAND", "echo done"),
    ]);
    namespace.apply(&[gated_by(&[entrypoint(&[]).with(json!({"name": "nothing"})), init])]);
    namespace.await_log("app=gate", &["job/db-sync", "pending"]);
    namespace.let_go("app=db-sync");
    namespace.let_go("app=db");
    namespace.await_log("app=gate", &["service/db", "1 usable endpoint"]);
    namespace.await_log("app=gate", &["daemonset/agent has no Pod on our node"]);

    namespace.apply(&[agent]);
    namespace.await_log("app=gate", &["pending", "pod/agent-"]);
    namespace.let_go("app=agent");
    await_exit(&namespace, "app=gate", 0);
    let log = namespace.kubectl(&["logs", "gate", "--container=init"]);
    assert_mentions(&log, &["4 of 4 targets ready"]);
    assert_omits(&log, &["pod/other-"]);
}

#[test]
fn a_container_waits_for_another_in_its_own_pod() {
    let namespace = Namespace::restricted("entrypoint-container");
    grant_get_and_list(&namespace);
    let sibling = held_deployment("main")["spec"]["template"]["spec"]["containers"][0].take();
    let containers = [sibling, entrypoint(&[("DEPENDENCY_CONTAINER", "main")]).with(json!({"name": "waiter"}))];
    namespace.apply(&[gate_pod(json!({})).with(json!({"spec": {"containers": containers}}))]);
    namespace.await_log("app=gate", &["pending", "is false"]);
    namespace.let_go("app=gate");
    namespace.await_log("app=gate", &["passed after"]);
}
