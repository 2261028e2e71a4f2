//! An Application of the Argo CD that scripts/cluster/with-argocd runs.

use std::process::Command;

use serde_json::{Value, json};

use super::eventually;
use super::namespace::Namespace;
use super::process::{Finished, start};
use super::repository::{Repository, SOURCE};

const PAUSED: &str = "argocd.argoproj.io/skip-reconcile";

pub struct Application {
    name: String,
}

impl Application {
    /// One that is synced by hand, into the namespace of the same name.
    #[track_caller]
    pub fn create(name: &str, repository: &Repository) -> Self {
        let spec = json!({
            "project": "default",
            "source": {"repoURL": repository.url(), "targetRevision": "main", "path": SOURCE},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": name},
        });
        let manifest = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name}, "spec": spec});
        Self::from_manifest(name, &manifest.to_string())
    }

    #[track_caller]
    pub fn from_manifest(name: &str, manifest: &str) -> Self {
        run("kubectl", &["apply", "--filename=-"], manifest).expect_success();
        Self::existing(name)
    }

    /// Registers the node's own API server as a further cluster, which deploys to `namespace`. Returns its address.
    pub fn add_cluster(name: &str, namespace: &Namespace) -> String {
        let server =
            namespace.kubectl(&["config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}"]);
        let account = format!("--serviceaccount={}:default", namespace.name);
        namespace.kubectl(&["create", "rolebinding", "argocd", "--clusterrole=cluster-admin", &account]);
        let token = namespace.kubectl(&["create", "token", "default"]);
        let config = json!({"bearerToken": token.trim(), "tlsClientConfig": {"insecure": true}}).to_string();
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": name, "labels": {"argocd.argoproj.io/secret-type": "cluster"}},
            "stringData": {"name": name, "server": server, "namespaces": namespace.name, "config": config},
        });
        run("kubectl", &["apply", "--filename=-"], &secret.to_string()).expect_success();
        server
    }

    pub fn existing(name: &str) -> Self {
        Self { name: name.to_owned() }
    }

    /// Sets the field that `argocd app sync` sets. That command's own wait now and then never ends, in core mode.
    #[track_caller]
    pub fn start_sync(&self, revision: &str) {
        self.patch(json!({"operation": {"sync": {"revision": revision, "prune": true}}})).expect_success();
    }

    /// Waits for the sync of `revision` to end, which it must do in `phase`.
    #[track_caller]
    pub fn await_sync(&self, revision: &str, phase: &str) {
        let state = eventually(&format!("the end of {}'s sync", self.name), || {
            let mut application = self.get();
            let state = application["status"]["operationState"].take();
            let ended = application["operation"].is_null() && state["finishedAt"].is_string();
            (ended && state["operation"]["sync"]["revision"] == revision).then_some(state)
        });
        assert_eq!(state["phase"], phase, "{}", state["message"]);
    }

    #[track_caller]
    pub fn assert_still_syncing(&self) {
        assert_eq!(self.status()["operationState"]["phase"], "Running");
    }

    #[track_caller]
    pub fn await_synced_and_healthy(&self, revision: &str) {
        eventually(&format!("{} to be Synced and Healthy at {revision}", self.name), || {
            let status = self.status();
            let synced = status["sync"]["status"] == "Synced" && status["sync"]["revision"] == revision;
            (synced && status["health"]["status"] == "Healthy").then_some(())
        });
    }

    /// Until `resume`, the Application is as one that has not polled its repository yet.
    #[track_caller]
    pub fn pause(&self) {
        self.annotate(json!({PAUSED: "true"})).expect_success();
    }

    #[track_caller]
    pub fn resume(&self) {
        self.annotate(json!({PAUSED: null, "argocd.argoproj.io/refresh": "normal"})).expect_success();
    }

    /// Waits until `argocd app COMMAND NAME FLAGS` prints all of `phrases`. It reads a cache, which lags the sync.
    #[track_caller]
    pub fn await_output(&self, command: &str, flags: &[&str], phrases: &[&str]) {
        let arguments = [&["app", command, &self.name], flags].concat();
        eventually(&format!("{phrases:?} from argocd {}", arguments.join(" ")), || {
            let output = run("argocd", &arguments, "");
            eprintln!("{}{}", output.stdout, output.stderr);
            phrases.iter().all(|phrase| output.stdout.contains(phrase)).then_some(())
        });
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.get()["status"].take()
    }

    #[track_caller]
    fn get(&self) -> Value {
        serde_json::from_str(&self.kubectl("get", &["--output=json"]).expect_success()).unwrap()
    }

    fn annotate(&self, annotations: Value) -> Finished {
        self.patch(json!({"metadata": {"annotations": annotations}}))
    }

    fn patch(&self, patch: Value) -> Finished {
        self.kubectl("patch", &["--type=merge", "--patch", &patch.to_string()])
    }

    fn kubectl(&self, verb: &str, flags: &[&str]) -> Finished {
        run("kubectl", &[&[verb, "applications.argoproj.io", &self.name], flags].concat(), "")
    }
}

impl Drop for Application {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- application {}\n{}", self.name, self.kubectl("get", &["--output=yaml"]).stdout);
        }
        // Deleting it would start its delete hooks, in a namespace that is going away.
        self.annotate(json!({PAUSED: "true"}));
    }
}

/// Runs in Argo CD's own namespace.
fn run(program: &str, arguments: &[&str], input: &str) -> Finished {
    let kubeconfig = std::env::var_os("ARGOCD_KUBECONFIG").expect("there is no Argo CD; run scripts/test --node");
    start(Command::new(program).env("KUBECONFIG", kubeconfig).args(arguments), input).finish()
}
