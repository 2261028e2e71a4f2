//! The image by itself: what it holds, whom it runs as, and how it behaves as a container's first process.

use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::harness::gate::{gate_container, gate_pod, grant, summary_of};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::process::start;
use crate::harness::{assert_mentions, project_path, timestamp};

const WAIT_FOR_SETTINGS: &[(&str, &str)] = &[("WAIT_FOR", "configmap/settings"), ("WAIT_TIMEOUT", "never")];
const TERMINATED: &str = "/status/containerStatuses/0/state/terminated";

/// Runs a script in which `member NAME` prints a file of the image's archive.
fn read_archive(script: &str) -> String {
    let script = format!(r#"member() {{ tar --extract --to-stdout --file "$0" "$1"; }}; {script}"#);
    let mut command = Command::new("bash");
    command.args(["-euo", "pipefail", "-c", &script]).arg(project_path("dist/readygate-image.tar"));
    start(&mut command, "").finish().expect_success()
}

fn archived_json(name: &str) -> Value {
    serde_json::from_str(&read_archive(&format!("member {name}"))).unwrap()
}

/// The `/proc/PID/status` of the Pod's container, as the node sees it.
fn process_status(pod: &Value) -> String {
    let id = pod["status"]["containerStatuses"][0]["containerID"].as_str().unwrap().trim_start_matches("containerd://");
    let tasks = start(Command::new("ctr").args(["--namespace=k8s.io", "tasks", "list"]), "").finish().expect_success();
    let task = tasks.lines().find(|line| line.starts_with(id)).unwrap();
    std::fs::read_to_string(format!("/proc/{}/status", task.split_whitespace().nth(1).unwrap())).unwrap()
}

fn last_word_of<'a>(status: &'a str, field: &str) -> &'a str {
    status.lines().find(|line| line.starts_with(field)).unwrap().split_whitespace().last().unwrap()
}

#[test]
fn holds_the_binary_its_licence_and_ca_roots_and_nothing_else() {
    let manifest = &archived_json("manifest.json")[0];
    let layers = manifest["Layers"].as_array().unwrap();
    let listings = layers.iter().map(|layer| read_archive(&format!("member {layer} | tar --list"))).collect::<String>();
    let mut files: Vec<_> = listings.lines().filter(|path| !path.ends_with('/')).collect();
    files.sort_unstable();
    assert_eq!(
        files,
        ["LICENSE", "etc/ssl/certs/ca-certificates.crt", "readygate", "usr/local/bin/kubernetes-entrypoint"]
    );

    let config = &archived_json(manifest["Config"].as_str().unwrap())["config"];
    assert_eq!(config["User"], "65532:65532");
    assert_eq!(config["Entrypoint"], json!(["/readygate"]));
    assert_eq!(config["Labels"]["org.opencontainers.image.version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn works_under_an_arbitrary_uid() {
    let namespace = Namespace::restricted("arbitrary-uid");
    grant(&namespace, WAIT_FOR_SETTINGS);
    let as_openshift_would = json!({"securityContext": {"runAsUser": 1_000_680_000, "runAsGroup": 0}});
    namespace.apply(&[gate_pod(gate_container(WAIT_FOR_SETTINGS).with(as_openshift_would))]);
    namespace.await_log("app=gate", &["pending"]);
    let pod = namespace.pod_with("app=gate", "/status/containerStatuses/0/state/running");
    assert_eq!(last_word_of(&process_status(&pod), "Uid:"), "1000680000");

    namespace.apply(&[object("v1", "ConfigMap", "settings", json!({}))]);
    let pod = namespace.pod_with("app=gate", TERMINATED);
    assert_eq!(pod.pointer(TERMINATED).unwrap()["exitCode"], 0);
}

/// The kernel drops a signal that the first process has no handler for, and the kubelet would then wait out the grace.
#[test]
fn as_pid_1_ends_at_once_on_sigterm_with_its_summary() {
    let namespace = Namespace::restricted("sigterm");
    grant(&namespace, WAIT_FOR_SETTINGS);
    // The finalizer keeps the Pod's last status readable.
    let kept =
        json!({"metadata": {"finalizers": ["example.com/keep"]}, "spec": {"terminationGracePeriodSeconds": 120}});
    namespace.apply(&[gate_pod(gate_container(WAIT_FOR_SETTINGS)).with(kept)]);
    namespace.await_log("app=gate", &["pending"]);
    let pod = namespace.pod_with("app=gate", "/status/containerStatuses/0/state/running");
    assert_eq!(last_word_of(&process_status(&pod), "NSpid:"), "1");

    let asked = SystemTime::now();
    namespace.kubectl(&["delete", "pod/gate", "--wait=false"]);
    let pod = namespace.pod_with("app=gate", TERMINATED);
    let terminated = pod.pointer(TERMINATED).unwrap();
    assert_mentions(&summary_of(&namespace, terminated), &["interrupted", "configmap/settings"]);
    let took = timestamp(&terminated["finishedAt"]).duration_since(asked).unwrap_or_default();
    assert!(took < Duration::from_secs(20), "it took {took:?}");
}

/// The name goes by the search list of the Pod's resolv.conf to cluster DNS, and the address through kube-proxy.
#[test]
fn takes_its_target_from_args_and_reaches_a_service_by_name() {
    let namespace = Namespace::restricted("args-and-url");
    let spec = json!({"serviceAccountName": "default", "automountServiceAccountToken": false});
    let gate = gate_container(&[]).with(json!({"args": ["http://web/hostname", "--timeout=2m"]}));
    namespace.apply(&[gate_pod(gate).with(json!({"spec": spec}))]);
    namespace.await_log("app=gate", &["pending", "cannot resolve web"]);

    let ports = json!({"spec": {"ports": [{"port": 80, "targetPort": 8080}]}});
    namespace.apply(&[service("web", json!({"app": "web"})).with(ports)]);
    namespace.await_log("app=gate", &["pending", "cannot connect to web"]);

    namespace.apply(&[deployment("web", pod_spec(json!({"command": ["httpd", "-f", "-p", "8080", "-h", "/etc"]})))]);
    let pod = namespace.pod_with("app=gate", TERMINATED);
    assert_eq!(pod.pointer(TERMINATED).unwrap()["exitCode"], 0);
}
