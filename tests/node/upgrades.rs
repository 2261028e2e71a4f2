//! Upgrades, good and bad, under `readygate -f` with default settings.
//!
//! `kubectl rollout status` and Helm's `--wait` watch the same upgrade. Nothing is asserted of them, but with NODE_LOGS
//! each upgrade leaves a line with the three verdicts, which is where the README's table comes from.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::process::{Running, start};
use crate::harness::{assert_mentions, eventually};

/// Three times the settle time, and long enough for two restarts.
const RED_AFTER: &str = "--timeout=30s";
const GREEN_WITHIN: &str = "--timeout=100s";

struct Upgrade {
    before: Vec<Value>,
    after: Vec<Value>,
    /// How many of the objects of `after` reach the cluster, if it is not Helm that applies them all.
    synced: Option<usize>,
    /// Once the upgrade has been applied.
    then: fn(&Namespace),
    /// Once the gate has said that something is pending.
    meanwhile: Option<fn(&Namespace)>,
}

fn to(after: Vec<Value>) -> Upgrade {
    Upgrade { before: Vec::new(), after, synced: None, then: |_| {}, meanwhile: None }
}

fn replacing(before: Value, after: Value) -> Upgrade {
    Upgrade { before: vec![before], ..to(vec![after]) }
}

fn unsynced(before: Value, after: Value) -> Upgrade {
    Upgrade { synced: Some(0), ..replacing(before, after) }
}

fn probed(fields: Value) -> Value {
    let probe =
        json!({"exec": {"command": ["true"]}, "periodSeconds": 2, "timeoutSeconds": 30, "failureThreshold": 99});
    pod_spec(json!({"readinessProbe": probe}).with(fields))
}

fn version(number: &str) -> Value {
    json!({"env": [{"name": "VERSION", "value": number}]})
}

fn web(number: &str) -> Value {
    deployment("web", probed(version(number)))
}

fn running(script: &str) -> Value {
    json!({"command": shell(script)})
}

/// From a healthy workload to one with this Pod.
fn breaking(kind: &str, pod: Value) -> Upgrade {
    replacing(workload(kind, "web", probed(version("1"))), workload(kind, "web", pod))
}

fn settings(value: &str) -> Value {
    object("v1", "ConfigMap", "settings", json!({"data": {"mode": value}}))
}

fn migration(script: &str) -> Value {
    job("migrate", pod_spec(running(script)))
}

fn hook(job: Value) -> Value {
    job.with(json!({"metadata": {"annotations": {"helm.sh/hook": "post-install,post-upgrade"}}}))
}

fn documents(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{object}\n")).collect()
}

fn gate(namespace: &Namespace, objects: &[Value], timeout: &str) -> Running {
    let mut command = Command::new(std::env::var("READYGATE_BIN").unwrap());
    start(command.args(["-f", "-", "-n", &namespace.name, timeout]), &documents(objects))
}

fn helm(namespace: &Namespace, chart: &TempDir, objects: &[Value], flags: &[&str]) -> Running {
    fs::create_dir_all(chart.path().join("templates")).unwrap();
    fs::write(chart.path().join("Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}").unwrap();
    let as_yaml: String = objects.iter().map(|it| format!("---\n{}", serde_yaml::to_string(it).unwrap())).collect();
    fs::write(chart.path().join("templates/all.yaml"), as_yaml).unwrap();
    let mut command = Command::new("helm4");
    command.args(["upgrade", "--install", "shop", ".", "-n", &namespace.name]).args(flags).current_dir(chart);
    start(&mut command, "")
}

fn check(name: &str, upgrade: Upgrade, is_good: bool, says: &str) {
    let (namespace, chart) =
        (Namespace::restricted(&format!("up-{}", name.replace('_', "-"))), TempDir::new().unwrap());
    let timeout = if is_good { GREEN_WITHIN } else { RED_AFTER };
    if !upgrade.before.is_empty() {
        helm(&namespace, &chart, &upgrade.before, &[]).finish().expect_success();
        gate(&namespace, &upgrade.before, GREEN_WITHIN).finish().expect_success();
    }
    let first = &upgrade.after[0];
    let first = format!("{}/{}", first["kind"].as_str().unwrap(), name_of(first));
    let generation =
        || namespace.try_kubectl(&["get", &first, "-o=jsonpath={.metadata.uid}{.metadata.generation}"], "").stdout;
    let earlier = generation();
    let helm = match upgrade.synced {
        Some(0) => None,
        Some(count) => {
            namespace.apply(&upgrade.after[..count]);
            None
        }
        None => {
            let helm = helm(&namespace, &chart, &upgrade.after, &["--wait", "--wait-for-jobs", RED_AFTER]);
            eventually("the upgrade", || (generation() != earlier).then_some(()));
            Some(helm)
        }
    };
    (upgrade.then)(&namespace);

    let rolls = |it: &&Value| it["apiVersion"] == "apps/v1";
    let kubectl = upgrade.after.iter().find(rolls).map(|workload| {
        let workload = format!("{}/{}", workload["kind"].as_str().unwrap(), name_of(workload));
        start(Command::new("kubectl").args(["rollout", "status", &workload, "-n", &namespace.name, RED_AFTER]), "")
    });
    let ours = gate(&namespace, &upgrade.after, timeout);
    if let Some(meanwhile) = upgrade.meanwhile {
        ours.await_stderr("pending");
        meanwhile(&namespace);
    }
    let ours = ours.finish();
    let [kubectl, helm] = [kubectl, helm].map(|peer| peer.map(|peer| peer.finish().succeeded));
    let verdicts = json!({"good": is_good, "readygate": ours.succeeded, "kubectl": kubectl, "helm": helm});
    namespace.keep("verdicts", &format!("{verdicts}\n"));
    assert_eq!(ours.succeeded, is_good, "{}", ours.stderr);
    assert_mentions(&ours.stderr, &[says]);
}

macro_rules! upgrades {
    ($is_good:literal; $($name:ident: $upgrade:expr => $says:literal,)+) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $upgrade, $is_good, $says);
        }
    )+};
}

mod red {
    use super::*;

    fn with_sidecar(script: &str) -> Value {
        let sidecar = container("proxy", running(script).with(json!({"restartPolicy": "Always"})));
        probed(version("2")).with(json!({"initContainers": [sidecar]}))
    }

    fn killed_for_memory() -> Value {
        let script = r"sleep 2; hoard=$(head -c 60000000 /dev/zero | tr '\0' x); sleep 1000";
        pod_spec(running(script).with(json!({"resources": {"limits": {"memory": "24Mi"}}})))
    }

    fn killed_by_its_probe() -> Value {
        let probe =
            json!({"tcpSocket": {"port": 1}, "initialDelaySeconds": 2, "periodSeconds": 1, "failureThreshold": 1});
        pod_spec(json!({"livenessProbe": probe}))
    }

    fn await_restart(namespace: &Namespace) {
        namespace.pod_with("app=web", "/status/containerStatuses/0/lastState/terminated");
    }

    fn undone(undo: fn(&Namespace)) -> Upgrade {
        let never_ready = version("2").with(json!({"readinessProbe": {"exec": {"command": ["false"]}}}));
        Upgrade { meanwhile: Some(undo), ..replacing(web("1"), deployment("web", probed(never_ready))) }
    }

    fn undo(namespace: &Namespace) {
        namespace.kubectl(&["rollout", "undo", "deploy/web"]);
    }

    fn roll_back(namespace: &Namespace) {
        start(Command::new("helm4").args(["rollback", "shop", "1", "-n", &namespace.name]), "")
            .finish()
            .expect_success();
    }

    fn delete_job(namespace: &Namespace) {
        namespace.kubectl(&["delete", "job/migrate"]);
    }

    upgrades! { false;
        exit_after_1s: breaking("Deployment", pod_spec(running("sleep 1; exit 1"))) => "exit 1",
        exit_after_5s: breaking("Deployment", pod_spec(running("sleep 5; exit 7"))) => "exit 7",
        clean_exit: breaking("Deployment", pod_spec(running("sleep 3"))) => "exit 0",
        out_of_memory: breaking("Deployment", killed_for_memory()) => "exit 137",
        liveness: breaking("Deployment", killed_by_its_probe()) => "container main",
        sidecar: breaking("Deployment", with_sidecar("sleep 5; exit 4")) => "container proxy",
        stateful_set: breaking("StatefulSet", pod_spec(running("sleep 3; exit 2"))) => "exit 2",
        daemon_set: breaking("DaemonSet", pod_spec(running("sleep 3; exit 3"))) => "exit 3",
        up_for_a_moment: Upgrade { then: await_restart, ..breaking("Deployment", probed(running("sleep 6; exit 5"))) } => "exit 5",
        bad_image: breaking("Deployment", pod_spec(unpullable())) => "pull",
        rollout_undo: undone(undo) => "it was replaced",
        helm_rollback: undone(roll_back) => "it was replaced",
        unsynced_image: unsynced(web("1"), deployment("web", probed(json!({"image": "localhost/busybox:next"}))))
            => "container main has image localhost/busybox:test, and the manifest localhost/busybox:next",
        unsynced_variable: unsynced(web("1"), web("2")) => "variable VERSION",
        unsynced_config_map: Upgrade { before: vec![web("1"), settings("a")], synced: Some(0), ..to(vec![web("1"), settings("b")]) }
            => "key mode",
        half_applied: Upgrade { before: vec![web("1"), settings("a")], synced: Some(1), ..to(vec![settings("b"), web("2")]) }
            => "variable VERSION",
        last_releases_job: unsynced(migration("echo 1"), migration("echo 2")) => "in its command",
        deleted_hook: Upgrade { synced: Some(1), meanwhile: Some(delete_job), ..to(vec![hook(held_job("migrate"))]) }
            => "did not see its result",
    }
}

mod green {
    use super::*;

    fn scale_to_zero(namespace: &Namespace) {
        namespace.kubectl(&["scale", "deploy/web", "--replicas=0"]);
    }

    fn await_removal(namespace: &Namespace) {
        namespace.await_event("Completed");
        eventually("the TTL", || namespace.list("jobs", "app=migrate").is_empty().then_some(()));
    }

    fn edit_once_it_has_ended(namespace: &Namespace) {
        namespace.pod_where("app=once", "its end", |pod| pod["status"]["phase"] == "Succeeded");
        namespace.kubectl(&["patch", "pod/once", "--patch", r#"{"spec": {"activeDeadlineSeconds": 9999}}"#]);
    }

    fn scrape_service() -> Value {
        service("etcd", json!({"component": "etcd"})).with(json!({"spec": {"clusterIP": "None"}}))
    }

    fn unused_claim() -> Vec<Value> {
        let class = json!({"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"});
        vec![web("1"), object("storage.k8s.io/v1", "StorageClass", "late", class), claim("spare", "late")]
    }

    fn one_off() -> Value {
        object("v1", "Pod", "once", json!({"spec": pod_spec(running("true")).with(json!({"restartPolicy": "Never"}))}))
    }

    fn crashing_once() -> Value {
        pod_spec(running("[ -e /dev/shm/ran ] || { touch /dev/shm/ran; exit 1; }; sleep 1000"))
    }

    upgrades! { true;
        with_probes: replacing(web("1"), web("2")) => "1 of 1 replica available",
        without_probes: breaking("Deployment", pod_spec(json!({}))) => "has no readiness probe",
        stateful_set_without_probes: breaking("StatefulSet", pod_spec(json!({}))) => "1 of 1 replica ready",
        one_crash: breaking("Deployment", crashing_once()) => "has restarted once",
        scraping: to(vec![web("1"), scrape_service()]) => "it is headless",
        scaled_to_zero: Upgrade { then: scale_to_zero, ..to(vec![web("1"), service("web", json!({"app": "web"}))]) }
            => "want no Pods",
        first_consumer: to(unused_claim()) => "first consumer",
        suspended_job: to(vec![web("1"), migration("true").with(json!({"spec": {"suspend": true}}))]) => "ships it suspended",
        expired_job: Upgrade {
            then: await_removal,
            ..to(vec![web("1"), migration("true").with(json!({"spec": {"ttlSecondsAfterFinished": 0}}))])
        } => "its Events say that it completed",
        edited_pod: Upgrade { then: edit_once_it_has_ended, ..to(vec![web("1"), one_off()]) } => "Succeeded",
    }
}
