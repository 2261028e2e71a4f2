//! Runs a gate in a Pod, as the library's hook or as a plain container, and reads what it left behind.

use std::process::Command;

use serde_json::{Value, json};

use super::helm::{HELM_4, Release};
use super::namespace::Namespace;
use super::objects::{Manifest, container, name_of, object};
use super::process::{Running, start};
use super::{GATE_IMAGE, assert_mentions};

pub const TEST_CHART: &str = "tests/node/chart";

/// The shortest with which the gate also looks for causes ahead of its deadline, as it must on a loaded machine.
/// Tests see the fault appear before they start the gate, so none races this deadline.
pub const SHORT_TIMEOUT: &str = "10s";

pub struct Failure {
    /// The termination message in the Pod's status.
    pub summary: String,
    pub log: String,
}

/// The termination message of a gate that must have failed.
#[track_caller]
pub fn summary_of(namespace: &Namespace, terminated: &Value) -> String {
    assert_eq!(terminated["exitCode"], 1, "{terminated}");
    let summary = terminated["message"].as_str().unwrap_or_default();
    namespace.keep("summary", summary);
    summary.to_owned()
}

impl Failure {
    #[track_caller]
    pub fn of_pod(namespace: &Namespace, selector: &str) -> Self {
        let terminated = "/status/containerStatuses/0/state/terminated";
        let pod = namespace.pod_with(selector, terminated);
        let log = namespace.kubectl(&["logs", name_of(&pod)]);
        namespace.keep("log", &log);
        Self { summary: summary_of(namespace, pod.pointer(terminated).unwrap()), log }
    }

    /// Both the Pod's status and the log must be enough for a diagnosis.
    #[track_caller]
    pub fn names(&self, phrases: &[&str]) {
        assert_mentions(&self.summary, phrases);
        assert_mentions(&self.log, phrases);
    }
}

/// One item of the test chart's `hooks`.
pub fn hook(name: &str, hooks: &str, gate: Value) -> Value {
    let defaults = json!({"image": GATE_IMAGE, "podLabels": {"gate": name}});
    json!({"name": name, "hooks": hooks, "gate": defaults.with(gate)})
}

/// Installs a release whose post-install hook waits for `target`, and expects the hook to fail.
#[track_caller]
pub fn failing_hook(namespace: &Namespace, target: Value) -> Failure {
    failing_hook_with(namespace, json!({"targets": [target]}))
}

#[track_caller]
pub fn failing_hook_with(namespace: &Namespace, gate: Value) -> Failure {
    let values = json!({"hooks": [hook("ready", "post-install", json!({"timeout": SHORT_TIMEOUT}).with(gate))]});
    Release::of(TEST_CHART, HELM_4, namespace).install(&values).finish().expect_failure();
    Failure::of_pod(namespace, "gate=ready")
}

fn binary() -> Command {
    Command::new(std::env::var("READYGATE_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_readygate").to_owned()))
}

/// A gate outside the cluster, as in a pipeline.
pub fn start_gate(arguments: &[&str]) -> Running {
    start(binary().args(arguments), "")
}

/// Creates the account `gate` with what `readygate rbac` prints for this environment, and nothing more.
pub fn grant(namespace: &Namespace, environment: &[(&str, &str)]) {
    let mut command = binary();
    command.env_clear().envs(environment.iter().copied()).env("WAIT_NAMESPACE", &namespace.name);
    let roles = start(command.args(["rbac", "--service-account", "gate"]), "").finish().expect_success();
    namespace.apply(&[object("v1", "ServiceAccount", "gate", json!({}))]);
    namespace.apply_text(&roles);
}

pub fn gate_container(environment: &[(&str, &str)]) -> Value {
    let env: Vec<_> = environment.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    container("gate", json!({"image": GATE_IMAGE, "env": env}))
}

/// A Pod called `gate` that runs under the account which `grant` creates.
pub fn gate_pod(container: Value) -> Value {
    let spec = json!({"serviceAccountName": "gate", "restartPolicy": "Never", "containers": [container]});
    object("v1", "Pod", "gate", json!({"spec": spec}))
}

/// Waits for the Pod's first container to end, and returns its log.
#[track_caller]
pub fn await_exit(namespace: &Namespace, selector: &str, code: u8) -> String {
    let terminated = "/status/containerStatuses/0/state/terminated";
    let pod = namespace.pod_with(selector, terminated);
    let log = namespace.kubectl(&["logs", name_of(&pod)]);
    assert_eq!(pod.pointer(terminated).unwrap()["exitCode"], code, "{log}");
    log
}
