//! The scripts in docs/pipelines.md, as they stand there.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::helm::{Helm, with_each_helm};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::process::{Running, start};
use crate::harness::{assert_mentions, assert_omits, project_path};
use crate::support::{Release, value_of};

with_each_helm!(a_broken_upgrade_is_rolled_back_and_a_removal_outlasts_the_pods);

/// The first block under `heading`.
fn recipe(heading: &str) -> String {
    let page = fs::read_to_string(project_path("docs/pipelines.md")).unwrap();
    let section = page.split(&format!("\n## {heading}\n")).nth(1).expect(heading);
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1.to_owned()
}

/// A checkout, with the commands that the scripts call on its PATH.
struct Pipeline<'a> {
    namespace: &'a Namespace,
    folder: TempDir,
}

impl<'a> Pipeline<'a> {
    fn new(namespace: &'a Namespace) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("bin")).unwrap();
        symlink(std::env::var("READYGATE_BIN").unwrap(), folder.path().join("bin/readygate")).unwrap();
        Pipeline { namespace, folder }
    }

    fn with_helm(self, helm: Helm) -> Self {
        let path = std::env::var("PATH").unwrap();
        let program = std::env::split_paths(&path).map(|folder| folder.join(helm.program())).find(|it| it.exists());
        symlink(program.unwrap(), self.folder.path().join("bin/helm")).unwrap();
        self
    }

    fn write(&self, name: &str, documents: &[Value]) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let texts: Vec<String> = documents.iter().map(|document| serde_yaml::to_string(document).unwrap()).collect();
        fs::write(path, texts.join("---\n")).unwrap();
    }

    fn start(&self, heading: &str) -> Running {
        self.start_script(&recipe(heading))
    }

    fn start_script(&self, script: &str) -> Running {
        let path = format!("{}/bin:{}", self.folder.path().display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-c", &format!("exec 2>&1\n{script}")]).current_dir(&self.folder).env("HOME", self.folder.path());
        start(bash.env("PATH", path).env("NAMESPACE", &self.namespace.name), "")
    }
}

/// With what no controller on this node will ever serve, as in most real releases.
fn shop(web: Value) -> Vec<Value> {
    let backend = json!({"service": {"name": "web", "port": {"number": 8080}}});
    let scaling =
        json!({"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}});
    vec![
        web,
        service("web", json!({"app": "web"})),
        object("networking.k8s.io/v1", "Ingress", "web", json!({"spec": {"defaultBackend": backend}})),
        object("autoscaling/v2", "HorizontalPodAutoscaler", "web", json!({"spec": scaling})),
        deployment("worker", pod_spec(json!({}))).with(json!({"spec": {"replicas": 0}})),
        service("worker", json!({"app": "worker"})),
    ]
}

#[test]
fn kubectl_applies_a_folder_and_the_gate_waits_for_all_of_it() {
    let namespace = Namespace::restricted("pipeline-kubectl");
    let pipeline = Pipeline::new(&namespace);
    pipeline.write("deploy/shop.yaml", &shop(deployment("web", pod_spec(json!({})))));
    pipeline.write("deploy/jobs/migrate.yml", &[held_job("migrate")]);
    pipeline.start("Permissions").finish().expect_success();

    let mut running = pipeline.start("kubectl");
    namespace.pod_with("app=web", "/status/containerStatuses/0/state/running");
    namespace.await_condition("deployment/web", "Available");
    running.assert_still_waiting();
    namespace.let_go("app=migrate");
    assert_mentions(&running.finish().expect_success(), &["7 of 7 targets ready", "its workloads are scaled to zero"]);

    let as_the_account = r#"
        kubectl config view --raw > kubeconfig && export KUBECONFIG=kubeconfig
        kubectl config set-credentials gate --token "$(kubectl create token gate -n "$NAMESPACE")"
        kubectl config set-context --current --user gate && ! kubectl get services -n "$NAMESPACE" &&
          readygate -n "$NAMESPACE" -R -f deploy/ --timeout=1m"#;
    assert_omits(&pipeline.start_script(as_the_account).finish().expect_success(), &["missing"]);
}

#[test]
fn kustomize_renames_and_the_gate_follows() {
    let namespace = Namespace::restricted("pipeline-kustomize");
    let pipeline = Pipeline::new(&namespace);
    pipeline.write("base/shop.yaml", &shop(held_deployment("web")));
    pipeline.write("base/kustomization.yaml", &[json!({"resources": ["shop.yaml"]})]);
    let generated = json!([{"name": "login", "literals": ["password=hunter2"]}]);
    let overlay = json!({"resources": ["../../base"], "namePrefix": "eu-", "secretGenerator": generated});
    pipeline.write("overlays/production/kustomization.yaml", &[overlay]);

    let mut running = pipeline.start("Kustomize");
    namespace.pod_with("app=web", "/status/containerStatuses/0/state/running");
    running.assert_still_waiting();
    namespace.let_go("app=web");
    assert_mentions(
        &running.finish().expect_success(),
        &["7 of 7 targets ready", "deployment/eu-web", "secret/eu-login-"],
    );
}

fn a_broken_upgrade_is_rolled_back_and_a_removal_outlasts_the_pods(helm: Helm) {
    let namespace = helm.namespace("pipeline");
    let pipeline = Pipeline::new(&namespace).with_helm(helm);
    let kept = json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}});
    pipeline.write("chart/Chart.yaml", &[json!({"apiVersion": "v2", "name": "shop", "version": "1.0.0"})]);
    pipeline.write("chart/templates/kept.yaml", &[object("v1", "ConfigMap", "kept", kept)]);
    let hook = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-install,pre-upgrade"}}});
    let broken = deployment("web", pod_spec(unpullable())).with(json!({"spec": {"progressDeadlineSeconds": 1}}));

    // Helm calls a first install that failed superseded, once another follows.
    pipeline.write("chart/templates/migrate.yaml", &[migration("exit 3").with(hook.clone())]);
    pipeline.write("chart/templates/shop.yaml", &shop(broken.clone()));
    pipeline.start("Helm, with a rollback").finish().expect_failure();
    pipeline.write("chart/templates/migrate.yaml", &[]);
    assert_mentions(&pipeline.start("Helm, with a rollback").finish().expect_failure(), &["nothing to roll back to"]);

    pipeline.write(
        "chart/templates/shop.yaml",
        &shop(deployment("web", pod_spec(json!({}))).with(json!({"spec": {"progressDeadlineSeconds": 600}}))),
    );
    pipeline.start("Helm, with a rollback").finish().expect_success();
    assert_eq!(namespace.get("deployment/web")["status"]["availableReplicas"], 1);

    // Helm records this revision, though it never runs.
    pipeline.write("chart/templates/migrate.yaml", &[migration("exit 3").with(hook)]);
    pipeline.write("chart/templates/shop.yaml", &shop(deployment("web", pod_spec(unpullable()))));
    assert_omits(&pipeline.start("Helm, with a rollback").finish().expect_failure(), &["Rollback"]);
    pipeline.write("chart/templates/migrate.yaml", &[]);

    pipeline.write("chart/templates/shop.yaml", &shop(broken));
    let log = pipeline.start("Helm, with a rollback").finish().expect_failure();
    namespace.keep("pipeline", &log);
    let (before, after) = log.split_once("Rollback was a success").expect(&log);
    assert_mentions(before, &["failed after", "deployment/web", UNPULLABLE_IMAGE]);
    assert_mentions(after, &["7 of 7 targets ready"]);
    assert!(!namespace.get("deployment/web")["spec"].to_string().contains(UNPULLABLE_IMAGE));

    let web = namespace.pod_with("app=web", "/status/containerStatuses/0/state/running");
    namespace.set_finalizer(&web, Some("example.com/drain"));
    let mut removal = pipeline.start("Helm, removing a release");
    namespace.pod_where("app=web", "its deletion", |pod| {
        name_of(pod) == name_of(&web) && !pod["metadata"]["deletionTimestamp"].is_null()
    });
    removal.assert_still_waiting();
    namespace.set_finalizer(&web, None);
    assert_mentions(&removal.finish().expect_success(), &["6 of 6 targets ready"]);
    assert_eq!(namespace.list("pods", "app=web"), [] as [Value; 0]);
    namespace.get("configmap/kept");
}

fn migration(script: &str) -> Value {
    job("migrate", pod_spec(json!({"command": shell(script)})))
}

#[test]
fn the_github_job_deploys_and_shows_why_a_migration_failed() {
    let (namespace, release) = (Namespace::restricted("pipeline-github"), Release::serve());
    let pipeline = Pipeline::new(&namespace);
    pipeline.write("deploy/migrate.yaml", &[migration("echo no such column; exit 3")]);
    let workflow: Value = serde_yaml::from_str(&recipe("GitHub Actions").replace("shop", &namespace.name)).unwrap();
    let [_checkout, deploy, wait] = &workflow["jobs"]["deploy"]["steps"].as_array().unwrap()[..] else {
        panic!("{workflow}")
    };
    let secret = r#"export CONFIG=$(<"$KUBECONFIG") KUBECONFIG=kubeconfig"#;
    pipeline.start_script(&format!("set -e; {secret}\n{}", deploy["run"].as_str().unwrap())).finish().expect_success();

    let file = |name: &str| pipeline.folder.path().join(name);
    let step = |with: &Value| {
        let step = release.action(with).env("KUBECONFIG", file("kubeconfig"));
        step.file("deploy/migrate.yaml", fs::read(file("deploy/migrate.yaml")).unwrap())
    };
    let log = step(&wait["with"]).run().assert_code(1).stderr;
    assert_mentions(&log, &["s] pod/migrate-", "::error title=job/migrate::", "%0A- log of main: no such column"]);
    let finished =
        step(&json!({"targets": "job/migrate --for=finished", "namespace": namespace.name, "output": "name"}));
    finished.clone().run().assert_code(0);
    assert_eq!(value_of(&finished), "job.batch/migrate");
}

#[test]
fn the_gitlab_job_fetches_the_binary_and_shows_a_migration() {
    let (namespace, release) = (Namespace::restricted("pipeline-gitlab"), Release::serve());
    let pipeline = Pipeline::new(&namespace);
    pipeline.write("deploy/migrate.yaml", &[migration("echo added a column")]);
    let config: Value = serde_yaml::from_str(&recipe("GitLab CI")).unwrap();
    let lines = config["deploy"]["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    let script = format!("set -eo pipefail; RELEASE={}\n{}", release.url(), Vec::from_iter(lines).join("\n"));
    assert_mentions(&pipeline.start_script(&script).finish().expect_success(), &[": added a column", "passed after"]);
    fs::write(release.folder.path().join("SHA256SUMS"), "").unwrap();
    assert_omits(&pipeline.start_script(&script).finish().expect_failure(), &["waiting on"]);
}

#[test]
fn a_load_balancers_address_is_handed_on() {
    let namespace = Namespace::restricted("pipeline-value");
    namespace.apply(&[service("web", json!({"app": "web"})).with(json!({"spec": {"type": "LoadBalancer"}}))]);
    let pipeline = Pipeline::new(&namespace);
    let running = pipeline.start_script(&format!("{}echo got $address.", recipe("Using what was waited for")));
    let status = json!({"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.9"}]}}}).to_string();
    namespace.kubectl(&["patch", "service/web", "--subresource=status", "--type=merge", "--patch", &status]);
    assert_mentions(&running.finish().expect_success(), &["got 192.0.2.9."]);
}
