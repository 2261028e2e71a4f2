//! Manifests, and the statuses that their controllers would write. The unit tests use them too.
//!
//! A workload's Pods carry the label `app=NAME`, which a Service of that name selects. No object has labels of its
//! own until `labelled` adds them.

use serde_json::{Value, json};

/// As `observedGeneration` in a status, `Object::set_status` puts the live generation in its place.
pub const CURRENT: &str = "the current generation";
const STARTED: &str = "2024-01-01T00:00:00Z";
const ENDED: &str = "2024-01-01T00:01:00Z";
pub const FINALIZER: &str = "example.com/hold";

pub trait Manifest: Sized {
    /// Merges mappings key by key; anything else is replaced.
    fn with(self, more: Value) -> Self;

    /// `labels` is `key=value`, or several with commas.
    fn labelled(self, labels: &str) -> Self {
        let pairs = labels.split(',').map(|pair| pair.split_once('=').expect("key=value"));
        self.with(json!({"metadata": {"labels": Value::from_iter(pairs)}}))
    }

    fn with_metadata(self, key: &str, value: impl Into<Value>) -> Self {
        self.with(json!({"metadata": {key: value.into()}}))
    }

    fn annotated(self, name: &str, value: &str) -> Self {
        self.with_metadata("annotations", json!({name: value}))
    }

    fn with_spec(self, spec: Value) -> Self {
        self.with(json!({"spec": spec}))
    }

    fn with_finalizer(self) -> Self {
        self.with(json!({"metadata": {"finalizers": [FINALIZER]}}))
    }
}

impl Manifest for Value {
    fn with(self, more: Value) -> Value {
        match (self, more) {
            (Value::Object(mut fields), Value::Object(more)) => {
                for (key, value) in more {
                    let old = fields.remove(&key).unwrap_or_default();
                    fields.insert(key, old.with(value));
                }
                Value::Object(fields)
            }
            (_, more) => more,
        }
    }
}

pub fn manifest(api_version: &str, kind: &str, name: &str, fields: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}).with(fields)
}

pub fn condition(kind: &str, status: &str, reason: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": "", "lastTransitionTime": ENDED})
}

/// A status of conditions alone, from (type, status) pairs.
pub fn conditions(pairs: &[(&str, &str)]) -> Value {
    json!({"conditions": Value::from_iter(pairs.iter().map(|(kind, status)| condition(kind, status, "SetByTest")))})
}

pub fn config_map(name: &str) -> Value {
    manifest("v1", "ConfigMap", name, json!({}))
}

pub fn secret(name: &str, string_data: Value) -> Value {
    manifest("v1", "Secret", name, json!({"stringData": string_data}))
}

fn pod_spec() -> Value {
    json!({"containers": [{"name": "main", "image": "localhost/app:test"}]})
}

pub fn pod_template(app: &str) -> Value {
    json!({"metadata": {"labels": {"app": app}}, "spec": pod_spec()})
}

pub fn pod(name: &str) -> Value {
    manifest("v1", "Pod", name, json!({"spec": pod_spec()}))
}

pub fn run_once_pod(name: &str) -> Value {
    pod(name).with_spec(json!({"restartPolicy": "Never"}))
}

pub fn pod_ready() -> Value {
    conditions(&[("Ready", "True")]).with(json!({"phase": "Running"}))
}

pub fn pod_unready() -> Value {
    conditions(&[("Ready", "False")]).with(json!({"phase": "Running"}))
}

/// The status of a Pod whose container `main` is not ready, and has these `fields`.
pub fn pod_with_container(fields: Value) -> Value {
    let container =
        json!({"name": "main", "image": "localhost/app:test", "imageID": "", "ready": false, "restartCount": 0});
    pod_unready().with(json!({"containerStatuses": [container.with(fields)]}))
}

pub fn pod_waiting(reason: &str, message: &str) -> Value {
    pod_with_container(json!({"state": {"waiting": {"reason": reason, "message": message}}}))
}

pub fn pod_crashing(exit_code: u8) -> Value {
    let last = json!({"terminated": {"exitCode": exit_code, "reason": "Error"}});
    pod_with_container(
        json!({"restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": last}),
    )
}

pub fn pod_succeeded() -> Value {
    conditions(&[("Ready", "False")]).with(json!({"phase": "Succeeded"}))
}

pub fn pod_failed(reason: &str) -> Value {
    conditions(&[("Ready", "False")]).with(json!({"phase": "Failed", "reason": reason}))
}

pub fn workload(kind: &str, name: &str) -> Value {
    let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": pod_template(name)});
    manifest("apps/v1", kind, name, json!({"spec": spec}))
}

pub fn deployment(name: &str, replicas: u32) -> Value {
    workload("Deployment", name).with_spec(json!({"replicas": replicas}))
}

pub fn deployment_status(replicas: u32, updated: u32, available: u32) -> Value {
    replica_set_status(replicas, available).with(json!({"updatedReplicas": updated}))
}

pub fn replica_set(name: &str, replicas: u32) -> Value {
    workload("ReplicaSet", name).with_spec(json!({"replicas": replicas}))
}

pub fn replica_set_status(replicas: u32, available: u32) -> Value {
    json!({"observedGeneration": CURRENT, "replicas": replicas, "readyReplicas": available, "availableReplicas": available})
}

pub fn stateful_set(name: &str, replicas: u32) -> Value {
    workload("StatefulSet", name).with_spec(json!({"replicas": replicas, "serviceName": name}))
}

pub fn stateful_set_status(replicas: u32, updated: u32, ready: u32) -> Value {
    deployment_status(replicas, updated, ready)
}

pub fn daemon_set(name: &str) -> Value {
    workload("DaemonSet", name)
}

pub fn daemon_set_status(desired: u32, updated: u32, available: u32) -> Value {
    json!({
        "observedGeneration": CURRENT, "desiredNumberScheduled": desired, "currentNumberScheduled": desired,
        "updatedNumberScheduled": updated, "numberReady": available, "numberAvailable": available,
    })
}

pub fn job(name: &str) -> Value {
    let template = pod_template(name).with_spec(json!({"restartPolicy": "Never"}));
    manifest("batch/v1", "Job", name, json!({"spec": {"template": template}}))
}

pub fn job_running() -> Value {
    json!({"startTime": STARTED, "active": 1})
}

pub fn job_complete() -> Value {
    // Kubernetes 1.30 refuses the first condition, and later ones demand it.
    let is_refused = std::env::var("READYGATE_KUBERNETES_VERSION").is_ok_and(|version| version.starts_with("1.30."));
    conditions(&[("SuccessCriteriaMet", "True"), ("Complete", "True")][usize::from(is_refused)..])
        .with(json!({"startTime": STARTED, "completionTime": ENDED, "active": 0, "succeeded": 1}))
}

pub fn job_failed(reason: &str) -> Value {
    let conditions = [condition("FailureTarget", "True", reason), condition("Failed", "True", reason)];
    json!({"startTime": STARTED, "active": 0, "failed": 1, "conditions": conditions})
}

/// Headless, so that many tests cannot use up the cluster's addresses.
pub fn service(name: &str) -> Value {
    let spec = json!({"clusterIP": "None", "selector": {"app": name}, "ports": [{"port": 80}]});
    manifest("v1", "Service", name, json!({"spec": spec}))
}

pub fn endpoint_slice(name: &str, service: &str, endpoints: &[Value]) -> Value {
    let fields = json!({"addressType": "IPv4", "ports": [{"port": 80}], "endpoints": endpoints});
    manifest("discovery.k8s.io/v1", "EndpointSlice", name, fields)
        .labelled(&format!("kubernetes.io/service-name={service}"))
}

/// The endpoint of Pod `backend-NUMBER`. Its address is from a range kept for documentation, and is never dialled.
pub fn endpoint(number: u8, ready: bool) -> Value {
    json!({
        "addresses": [format!("192.0.2.{number}")],
        "conditions": {"ready": ready, "serving": ready, "terminating": false},
        "targetRef": {"kind": "Pod", "name": format!("backend-{number}"), "uid": format!("uid-{number}")},
    })
}
