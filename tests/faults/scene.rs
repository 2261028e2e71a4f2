//! A namespace with a proxy in front of it, and what many of these tests do there.

use std::net::TcpListener;
use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::proxy::{Fault, Proxy, any, lists};
use crate::support::*;

/// Canonical forms. The Deployment is the target that meets faults; the ConfigMap holds the gate until a test creates it.
pub const DB: &str = "deployment/db";
pub const GO: &str = "configmap/go";
pub const DB_AND_GO: &str = "[deployment/db, configmap/go]";

/// What a loaded machine may add to a guaranteed bound.
pub const SLACK: Duration = Duration::from_secs(3);

/// A deadline, in seconds, for a run that must have had its first answers by then.
pub const TIME_TO_ANSWER: u64 = 8;

pub struct Scene {
    pub ns: Namespace,
    pub proxy: Proxy,
}

impl Scene {
    pub fn new() -> Scene {
        Scene::listening_on("127.0.0.1:0")
    }

    pub fn listening_on(address: &str) -> Scene {
        let (ns, listener) = (Namespace::new(), TcpListener::bind(address).unwrap());
        let proxy = Proxy::new(&ns.cluster, listener.local_addr().unwrap());
        proxy.serve(listener);
        Scene { ns, proxy }
    }

    pub fn kubeconfig(&self) -> Kubeconfig {
        let authority = STANDARD.encode(&self.proxy.certificate);
        let cluster =
            json!({"server": format!("https://{}", self.proxy.address), "certificate-authority-data": authority});
        Kubeconfig { cluster, ..self.ns.kubeconfig() }
    }

    /// An administrator's gate. Its watches outlast a test's patience, so no renewal can come to the rescue.
    pub fn gate(&self, targets: &str) -> Gate {
        Gate::waiting_for(targets).kubeconfig(&self.kubeconfig()).env("WAIT_WATCH_TIMEOUT", "120s")
    }

    /// `user` is a kubeconfig's entry of that name.
    pub fn gate_as(&self, user: Value, targets: &str) -> Gate {
        self.gate(targets).kubeconfig(&self.kubeconfig().user(user))
    }

    /// The binary alone in `root`, with what the kubelet would give it.
    pub fn gate_in_pod(&self, root: &EmptyRoot, targets: &str) -> Gate {
        let mount =
            |name, content| root.write(&format!("/var/run/secrets/kubernetes.io/serviceaccount/{name}"), content);
        mount("token", &self.ns.cluster.admin_token);
        mount("namespace", &self.ns.name);
        mount("ca.crt", &self.proxy.certificate);
        root.gate()
            .env("KUBERNETES_SERVICE_HOST", self.proxy.address.ip().to_string())
            .env("KUBERNETES_SERVICE_PORT", self.proxy.address.port().to_string())
            .env("WAIT_FOR", targets)
    }

    pub fn ready_db(&self) -> Object {
        self.ns.create_with_status(deployment("db", 1), up())
    }

    pub fn unready_db(&self) -> Object {
        self.ns.create_with_status(deployment("db", 1), down())
    }

    pub fn go(&self) -> Object {
        self.ns.create(config_map("go"))
    }
}

pub fn up() -> Value {
    deployment_status(1, 1, 1)
}

pub fn down() -> Value {
    deployment_status(1, 1, 0)
}

/// Only for where time itself is the fault: a pause, a slow server, or evidence that grows old.
pub fn let_pass(time: Duration) {
    std::thread::sleep(time);
}

/// The gate trusts a view for `FRESH` after it was last heard from.
pub fn let_views_age() {
    let_pass(readygate::model::update::FRESH * 3 / 2);
}

/// The gate gives its last look and its search for causes about a second each, which a loaded machine can use up.
/// `attempt` asserts what must always hold, and returns whether it got as far as `what`.
#[track_caller]
pub fn assert_on_some_attempt(what: &str, attempt: impl Fn() -> bool) {
    assert!((0..5).any(|_| attempt()), "never happened: {what}");
}

/// The states logged for `target`, in order.
pub fn states_logged(log: &str, target: &str) -> Vec<String> {
    let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let about_target = lines.filter(|line| line["target"].as_str().is_some_and(|name| name.contains(target)));
    about_target.filter_map(|line| Some(line["state"].as_str()?.to_owned())).collect()
}

#[track_caller]
pub fn assert_never(log: &str, target: &str, state: &str) {
    assert!(!states_logged(log, target).iter().any(|seen| seen == state), "{target} must never be {state}:\n{log}");
}

/// Waits for a line with this state, even one that another has since followed.
#[track_caller]
pub fn wait_until_logged(gate: &mut RunningGate, target: &str, state: &str) -> String {
    gate.wait_for_log(&[target, &format!(r#""state":"{state}""#)])
}

/// Runs `gate` with a deadline, and asserts that it times out then and within 2 s.
#[track_caller]
pub fn run_out(gate: Gate, seconds: u64) -> Outcome {
    let outcome = gate.timeout(&seconds.to_string()).run().assert_outcome("timeout");
    let is_on_time = outcome.report["elapsedSeconds"].as_f64().unwrap() >= seconds as f64
        && outcome.elapsed < Duration::from_secs(seconds + 2) + SLACK;
    assert!(is_on_time, "a deadline of {seconds}s took {:?}: {outcome}", outcome.elapsed);
    outcome
}

/// While every request meets `fault`, nothing is ready or gone and the reason holds `cause`. Then the gate recovers.
#[track_caller]
pub fn assert_outlasted(fault: Fault, cause: &str) {
    let scene = Scene::new();
    let (db, old) = (scene.ready_db(), scene.ns.create(config_map("old")));
    scene.proxy.inject(any(), fault);
    let mut gate = scene.gate("[deployment/db, configmap/old --for=deleted]").start();
    for (target, resource) in [(DB, "deployments"), ("configmap/old", "configmaps")] {
        gate.wait_for_reason(target, "unknown", cause);
        scene.proxy.wait_for(3, &lists(resource));
        assert_never(&gate.stderr(), target, "ready");
    }
    scene.proxy.heal();
    gate.assert_waits("configmap/old");
    old.delete();
    gate.assert_passes_on(&db);
    scene.proxy.assert_no_storm();
}
