//! The shared objects, made to run and to pass the `restricted` level. Each is labelled `app: NAME`.

use serde_json::{Value, json};

use super::BUSYBOX_IMAGE;
use crate::support;
pub use crate::support::Manifest;

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

fn labelled(object: Value) -> Value {
    let label = format!("app={}", name_of(&object));
    object.labelled(&label)
}

pub fn object(api_version: &str, kind: &str, name: &str, fields: Value) -> Value {
    labelled(support::manifest(api_version, kind, name, json!({}))).with(fields)
}

/// A container that runs until it is stopped, unless `fields` says otherwise.
pub fn container(name: &str, fields: Value) -> Value {
    let security = json!({
        "runAsNonRoot": true,
        "readOnlyRootFilesystem": true,
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    });
    json!({"name": name, "image": BUSYBOX_IMAGE, "securityContext": security}).with(fields)
}

pub fn shell(script: &str) -> Value {
    json!(["sh", "-c", script])
}

/// The spec of a Pod whose one container is called `main`.
pub fn pod_spec(container_fields: Value) -> Value {
    json!({"containers": [container("main", container_fields)], "terminationGracePeriodSeconds": 1})
}

pub fn workload(kind: &str, name: &str, pod_spec: Value) -> Value {
    labelled(support::workload(kind, name)).with_spec(json!({"template": {"spec": pod_spec}}))
}

pub fn deployment(name: &str, pod_spec: Value) -> Value {
    workload("Deployment", name, pod_spec)
}

pub fn job(name: &str, pod_spec: Value) -> Value {
    labelled(support::job(name)).with_spec(json!({"backoffLimit": 0, "template": {"spec": pod_spec}}))
}

pub fn service(name: &str, selector: Value) -> Value {
    object("v1", "Service", name, json!({"spec": {"selector": selector, "ports": [{"port": 8080}]}}))
}

pub fn claim(name: &str, storage_class: &str) -> Value {
    let resources = json!({"requests": {"storage": "1Gi"}});
    let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class, "resources": resources});
    object("v1", "PersistentVolumeClaim", name, json!({"spec": spec}))
}

/// A container whose image is refused by a closed port on the node's loopback.
pub fn unpullable() -> Value {
    json!({"image": UNPULLABLE_IMAGE})
}

pub const UNPULLABLE_IMAGE: &str = "localhost:1/shop/web:2.4";

// With these, `Namespace::let_go` decides when a container ends or turns ready, so no test depends on a guessed time.
pub const SCRIPT_UNTIL_LET_GO: &str = "until [ -e /dev/shm/go ]; do sleep 0.2; done";

pub fn held_job(name: &str) -> Value {
    job(name, pod_spec(json!({"command": shell(SCRIPT_UNTIL_LET_GO)})))
}

pub fn held_deployment(name: &str) -> Value {
    let probe = json!({"exec": {"command": ["test", "-e", "/dev/shm/go"]}, "periodSeconds": 1, "timeoutSeconds": 30});
    deployment(name, pod_spec(json!({"readinessProbe": probe})))
}
