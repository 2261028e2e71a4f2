//! The library, the plain manifest, the example chart and the recipe of docs/gitops.md, synced by a real Argo CD.

use serde_json::{Value, json};

use crate::harness::application::Application;
use crate::harness::example::*;
use crate::harness::gate::TEST_CHART;
use crate::harness::namespace::Namespace;
use crate::harness::objects::{name_of, object};
use crate::harness::repository::{Repository, SOURCE};
use crate::harness::{GATE_IMAGE, assert_mentions, eventually, manifest, project_path};

fn config_map(name: &str, wave: i32, state: &str) -> Value {
    let annotations = json!({"argocd.argoproj.io/sync-wave": wave.to_string()});
    object("v1", "ConfigMap", name, json!({"metadata": {"annotations": annotations}, "data": {"state": state}}))
}

/// The test chart, with `objects` and a gate in wave 1 on the state of the ConfigMap `db`.
fn gated(objects: &[Value]) -> Repository {
    let target = json!({
        "kind": "ConfigMap",
        "name": "db",
        "for": "jsonpath={.data.state}=up",
        "failOn": "jsonpath={.data.state}=broken",
    });
    let gate = json!({"image": GATE_IMAGE, "targets": [target]});
    let repository = Repository::of_chart(TEST_CHART);
    repository.set_values(json!({"objects": objects, "argoHooks": [{"name": "db", "wave": 1, "gate": gate}]}));
    repository
}

fn exists(namespace: &Namespace, object: &str) -> bool {
    !namespace.kubectl(&["get", object, "--ignore-not-found", "--output=name"]).is_empty()
}

#[track_caller]
fn await_no_gate(namespace: &Namespace) {
    let arguments = ["get", "jobs,serviceaccounts,roles,rolebindings", "--output=name"];
    eventually("the gate's removal", || (namespace.kubectl(&arguments) == "serviceaccount/default\n").then_some(()));
}

#[test]
fn the_librarys_gate_holds_back_the_next_wave() {
    let namespace = Namespace::restricted("argo-library");
    let repository = gated(&[config_map("before", 0, "up"), config_map("after", 2, "up")]);
    let revision = repository.commit();
    let application = Application::create(&namespace.name, &repository);

    application.start_sync(&revision);
    namespace.await_log("job-name=argo-library-db", &["pending", "configmap/db"]);
    application.assert_still_syncing();
    assert!(exists(&namespace, "configmap/before"));
    assert!(!exists(&namespace, "configmap/after"));

    namespace.apply(&[config_map("db", 0, "up")]);
    application.await_sync(&revision, "Succeeded");
    assert!(exists(&namespace, "configmap/after"));
    await_no_gate(&namespace);
}

#[test]
fn the_manifests_gate_holds_back_the_next_wave() {
    let namespace = Namespace::restricted("argo-manifest");
    let repository = Repository::empty();
    // Argo CD calls a Deployment with no replicas healthy, so only the gate protects the next wave.
    let idle_database = manifest("argocd-sync-waves.yaml").replacen("\nspec:\n", "\nspec:\n  replicas: 0\n", 1);
    repository.write(&format!("{SOURCE}/waves.yaml"), &idle_database);
    let revision = repository.commit();
    let application = Application::create(&namespace.name, &repository);

    application.start_sync(&revision);
    namespace.await_log("job-name=wait-db", &["pending", "service/db"]);
    application.assert_still_syncing();
    assert!(!exists(&namespace, "deployment/web"));

    namespace.kubectl(&["scale", "deployment/db", "--replicas=1"]);
    application.await_sync(&revision, "Succeeded");
    assert!(exists(&namespace, "deployment/web"));
    await_no_gate(&namespace);
}

#[test]
fn a_failed_gate_fails_the_sync_shows_its_reason_and_gives_way_to_the_next() {
    let namespace = Namespace::restricted("argo-failure");
    let repository = gated(&[config_map("db", 0, "broken")]);
    let broken = repository.commit();
    let application = Application::create(&namespace.name, &repository);

    application.start_sync(&broken);
    application.await_sync(&broken, "Failed");
    // A hook counts towards neither, and nothing comes after this one.
    application.await_synced_and_healthy(&broken);
    assert_mentions(&application.status()["operationState"].to_string(), &["reached the specified backoff limit"]);
    let reason = ["failed", "configmap/db", ".data.state"];
    application.await_output("get", &["--output=tree=detailed"], &reason);
    application.await_output("logs", &["--kind=Job", "--name=argo-failure-db"], &reason);

    repository.set_values(json!({"objects": [config_map("db", 0, "up")]}));
    let mended = repository.commit();
    application.start_sync(&mended);
    application.await_sync(&mended, "Succeeded");
    await_no_gate(&namespace);
}

#[test]
fn the_example_starts_new_code_only_after_its_own_migration() {
    let namespace = Namespace::restricted("argo-example");
    let repository = Repository::of_chart(EXAMPLE);
    let commit = |script: &str| {
        repository.set_values(migrating_with(script));
        repository.commit()
    };
    let servers = || -> Vec<String> { namespace.list("pods", WEB).iter().map(|pod| name_of(pod).to_owned()).collect() };
    let first = commit("true");
    let application = Application::create(&namespace.name, &repository);
    application.start_sync(&first);
    application.await_sync(&first, "Succeeded");
    let (old_migration, old_servers) = (Migration::of(&namespace, "true"), servers());
    old_migration.assert_ended_before_its_server_started();

    let broken = commit("exit 3");
    application.start_sync(&broken);
    application.await_sync(&broken, "Failed");
    assert_eq!(servers(), old_servers);

    let script = held_script("second");
    let second = commit(&script);
    application.start_sync(&second);
    let migration = Migration::of(&namespace, &script);
    namespace.await_log("app.kubernetes.io/component=migrate", &["second"]);
    application.assert_still_syncing();
    assert_eq!(servers(), old_servers);
    assert!(exists(&namespace, &old_migration.job()), "an old Pod that starts now would wait in vain");

    migration.let_go();
    application.await_sync(&second, "Succeeded");
    migration.assert_ended_before_its_server_started();
    application.await_synced_and_healthy(&second);
    assert!(!exists(&namespace, &old_migration.job()));
}

/// Writes each YAML block under that heading to the file that its first line names, and returns the parent.
fn copy_app_of_apps_recipe(repository: &Repository) -> String {
    let page = std::fs::read_to_string(project_path("docs/gitops.md")).unwrap();
    let page = page.replace("https://git.example/platform.git", &repository.url());
    let page = page.replace(concat!("registry.example/readygate:", env!("CARGO_PKG_VERSION")), GATE_IMAGE);
    let section = page.split("\n## ").find(|section| section.starts_with("An app of apps")).unwrap();
    let mut parent = None;
    for block in section.split("```yaml\n# ").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        match block.split_once('\n').unwrap() {
            ("platform.yaml", text) => parent = Some(text.to_owned()),
            (path, text) => repository.write(path, text),
        }
    }
    parent.unwrap()
}

#[test]
fn the_app_of_apps_recipe_waits_for_the_child_to_reach_the_parents_commit() {
    let (platform, data) = (Namespace::restricted("platform"), Namespace::restricted("data"));
    let repository = Repository::of_chart(TEST_CHART);
    let recipe = copy_app_of_apps_recipe(&repository);
    let commit = |state: &str| {
        repository.write("db/db.yaml", &config_map("db", 0, state).to_string());
        repository.set_values(json!({"objects": [config_map("after", 2, state)]}));
        repository.commit()
    };
    let first = commit("old");
    let (parent, child) = (Application::from_manifest("platform", &recipe), Application::existing("db"));
    parent.start_sync(&first);
    parent.await_sync(&first, "Succeeded");
    await_no_gate(&platform);

    child.pause();
    let second = commit("new");
    parent.start_sync(&second);
    platform.await_log("job-name=platform-db", &["pending", "it is at"]);
    // All that a gate with no check of the revision would ask.
    child.await_synced_and_healthy(&first);
    parent.assert_still_syncing();
    assert_eq!(platform.get("configmap/after")["data"]["state"], "old");

    child.resume();
    parent.await_sync(&second, "Succeeded");
    assert_eq!(data.get("configmap/db")["data"]["state"], "new");
    assert_eq!(platform.get("configmap/after")["data"]["state"], "new");
}
