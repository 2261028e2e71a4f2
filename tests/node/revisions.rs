//! `--revision` as a pipeline runs it after a push, under a real Argo CD.

use serde_json::{Value, json};

use crate::dask;
use crate::harness::application::Application;
use crate::harness::assert_mentions;
use crate::harness::gate::start_gate;
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::process::Running;
use crate::harness::repository::Repository;

const HERE: &str = "https://kubernetes.default.svc";

fn source(repository: &Repository, path: &str) -> Value {
    json!({"repoURL": repository.url(), "targetRevision": "main", "path": path})
}

/// It syncs by itself, into the namespace of its name.
fn application(name: &str, spec: Value) -> Value {
    let usual = json!({"project": "default", "destination": {"server": HERE, "namespace": name}, "syncPolicy": {"automated": {}}});
    object(
        "argoproj.io/v1alpha1",
        "Application",
        name,
        json!({"metadata": {"namespace": "argocd"}, "spec": usual.with(spec)}),
    )
}

fn create(name: &str, spec: Value) -> Application {
    Application::from_manifest(name, &application(name, spec).to_string())
}

fn push(repository: &Repository, path: &str, object: Value) -> String {
    repository.write(&format!("{path}/object.json"), &object.to_string());
    repository.commit()
}

fn web(version: &str, container: Value) -> Value {
    deployment("web", pod_spec(json!({"env": [{"name": "VERSION", "value": version}]}).with(container)))
}

fn wait(name: &str, revision: &str, flags: &[&str]) -> Running {
    let arguments = [&format!("applications.argoproj.io/{name}"), "-n", "argocd", &format!("--revision={revision}")];
    start_gate(&[&arguments, flags].concat())
}

#[test]
fn a_commit_is_awaited_a_bad_one_names_its_pod_and_its_fix_is_not_failed_for_it() {
    let (namespace, repository) = (Namespace::restricted("commits"), Repository::empty());
    let good = push(&repository, "app", web("1", json!({})));
    let shop = create("commits", json!({"source": source(&repository, "app")}));
    wait("commits", &good[..7], &[]).finish().expect_success();

    let bad = push(&repository, "app", web("2", unpullable()));
    let mut waiting = wait("commits", &bad, &["--fail-stuck-after=3s"]);
    waiting.await_stderr(&format!("it is at {}", &good[..12]));
    waiting.assert_still_waiting();
    shop.resume();
    assert_mentions(
        &waiting.finish().expect_failure(),
        &["failed after", "pod/web-", "stuck for 3s", UNPULLABLE_IMAGE],
    );

    let mut overtaken = wait("commits", &bad, &[]);
    let fix = push(&repository, "app", web("3", json!({})));
    let mut waiting = wait("commits", &fix, &["--fail-stuck-after=3s"]);
    let output = wait("commits", &bad, &["--timeout=10s"]).finish().expect_failure();
    namespace.keep("log", &output);
    assert_mentions(&output, &["timed out", "deployment/web in namespace commits", "pod/web-", UNPULLABLE_IMAGE]);
    overtaken.assert_still_waiting();
    waiting.assert_still_waiting();
    // Its own time for being stuck could run out before a loaded Argo CD has applied the fix.
    drop(waiting);
    shop.resume();
    assert_mentions(&overtaken.finish().expect_failure(), &[&format!("{} has taken the place of", &fix[..12]), "-f"]);
    wait("commits", &fix, &[]).finish().expect_success();

    // This one starts no sync.
    let elsewhere = push(&repository, "other", json!({}));
    shop.resume();
    wait("commits", &elsewhere, &[]).finish().expect_success();
}

#[test]
fn a_crash_loop_that_argo_cd_calls_healthy_does_not_pass() {
    let (_namespace, repository) = (Namespace::restricted("crashes"), Repository::empty());
    let commit = push(&repository, "app", web("1", json!({"command": shell("sleep 6; exit 3")})));
    let shop = create("crashes", json!({"source": source(&repository, "app")}));
    let waiting = wait("crashes", &commit, &["--fail-stuck-after=10s"]);
    shop.await_synced_and_healthy(&commit);
    assert_mentions(&waiting.finish().expect_failure(), &["pod/web-", "stuck for 10s", "exit 3"]);
}

#[test]
fn a_commit_that_cannot_be_rendered_fails_early() {
    let (_namespace, repository) = (Namespace::restricted("unrendered"), Repository::empty());
    repository.write("app/object.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: [");
    let commit = repository.commit();
    let _shop = create("unrendered", json!({"source": source(&repository, "app")}));
    let output = wait("unrendered", &commit, &["--fail-stuck-after=3s"]).finish().expect_failure();
    assert_mentions(&output, &["failed after", "stuck for 3s: ComparisonError"]);
}

#[test]
fn a_revert_of_what_could_not_be_applied_passes() {
    let (_namespace, repository) = (Namespace::restricted("reverts"), Repository::empty());
    let map = |name: &str| object("v1", "ConfigMap", "a", json!({"data": {name: "1"}}));
    let good = push(&repository, "app", map("good"));
    let once = json!({"retry": {"limit": 1, "backoff": {"duration": "1s"}}});
    let shop = create("reverts", json!({"source": source(&repository, "app"), "syncPolicy": once}));
    wait("reverts", &good, &[]).finish().expect_success();

    let bad = push(&repository, "app", map("no such key"));
    shop.resume();
    assert_mentions(&wait("reverts", &bad, &["--fail-stuck-after=3s"]).finish().expect_failure(), &["the last sync"]);
    let revert = push(&repository, "app", map("good"));
    shop.resume();
    let finished = wait("reverts", &revert, &["--fail-stuck-after=3s"]).finish();
    assert_mentions(&finished.stderr, &["passed after", "the last sync, of another revision, failed"]);
    assert_eq!(shop.status()["operationState"]["phase"], "Failed");
}

#[test]
fn a_hook_that_failed_over_what_runs_is_not_forgotten_at_the_next_commit() {
    let (_namespace, repository) = (Namespace::restricted("smoke"), Repository::empty());
    let hook = json!({"metadata": {"annotations": {"argocd.argoproj.io/hook": "PostSync"}}});
    repository.write("app/hook.json", &job("smoke", pod_spec(json!({"command": ["false"]}))).with(hook).to_string());
    let bad = push(&repository, "app", object("v1", "ConfigMap", "a", json!({})));
    // A retry finds all else unchanged.
    let once = json!({"retry": {"limit": 1, "backoff": {"duration": "1s"}}});
    let shop = create("smoke", json!({"source": source(&repository, "app"), "syncPolicy": once}));
    shop.await_sync(&bad, "Failed");

    let unrelated = push(&repository, "other", json!({}));
    shop.resume();
    let output = wait("smoke", &unrelated, &["--fail-stuck-after=3s"]).finish().expect_failure();
    assert_mentions(&output, &["failed after", "job/smoke"]);
}

#[test]
fn a_commit_or_a_tag_of_any_of_several_sources_will_do() {
    let (_namespace, one, other) = (Namespace::restricted("sources"), Repository::empty(), Repository::empty());
    let map = |name: &str, version: &str| object("v1", "ConfigMap", name, json!({"data": {"version": version}}));
    let first = [push(&one, "app", map("one", "1")), push(&other, "app", map("other", "1"))];
    one.tag("v1.0");
    let shop = create(
        "sources",
        json!({"sources": [source(&one, "app").with(json!({"targetRevision": "v1.0"})), source(&other, "app")]}),
    );
    for revision in [&first[0], &first[1], "v1.0"] {
        wait("sources", revision, &[]).finish().expect_success();
    }
    let mut waiting = wait("sources", &push(&other, "app", map("other", "2")), &[]);
    waiting.await_stderr("it is at");
    waiting.assert_still_waiting();
    shop.resume();
    waiting.finish().expect_success();
}

#[test]
fn an_app_of_apps_answers_for_its_children() {
    let (_namespace, repository) = (Namespace::restricted("child"), Repository::empty());
    let on_head = source(&repository, "app").with(json!({"targetRevision": "HEAD"}));
    push(&repository, "apps", application("child", json!({"source": on_head})));
    let good = push(
        &repository,
        "app",
        web("1", json!({"readinessProbe": {"exec": {"command": ["true"]}, "timeoutSeconds": 30}})),
    );
    let parent =
        create("parent", json!({"source": source(&repository, "apps"), "destination": {"namespace": "argocd"}}));
    let child = Application::existing("child");
    wait("parent", &good, &[]).finish().expect_success();
    assert_eq!(child.status()["health"]["status"], "Healthy");

    child.pause();
    let bad = push(&repository, "app", web("2", unpullable()));
    parent.resume();
    parent.await_synced_and_healthy(&bad);
    let mut waiting = wait("parent", &bad, &["--fail-stuck-after=3s"]);
    waiting.await_stderr(&format!("application/child: it is at {}", &good[..12]));
    waiting.assert_still_waiting();
    child.resume();
    assert_mentions(&waiting.finish().expect_failure(), &["pod/web-", "in namespace child", UNPULLABLE_IMAGE]);
}

#[test]
fn the_applications_of_an_application_set_are_children_too() {
    let (_namespace, repository) = (Namespace::restricted("member"), Repository::empty());
    let member = application("member", json!({"source": source(&repository, "app")}));
    let template = json!({"metadata": {"name": "member"}, "spec": member["spec"]});
    let spec = json!({"generators": [{"list": {"elements": [{"name": "member"}]}}], "template": template});
    push(&repository, "apps", object("argoproj.io/v1alpha1", "ApplicationSet", "set", json!({"spec": spec})));
    let good = push(&repository, "app", web("1", json!({})));
    let parent = create("sets", json!({"source": source(&repository, "apps"), "destination": {"namespace": "argocd"}}));
    wait("sets", &good, &[]).finish().expect_success();

    let bad = push(&repository, "app", web("2", unpullable()));
    parent.resume();
    let waiting = wait("sets", &bad, &["--fail-stuck-after=3s"]);
    waiting.await_stderr(&format!("application/member: it is at {}", &good[..12]));
    Application::existing("member").resume();
    assert_mentions(&waiting.finish().expect_failure(), &["pod/web-", "in namespace member", UNPULLABLE_IMAGE]);
}

#[test]
fn a_commit_that_edits_a_custom_resource_waits_for_its_operator() {
    let (namespace, repository) = (Namespace::restricted("operated"), Repository::empty());
    let cluster =
        |workers: u8| dask::cluster(dask::probed("true")).with(json!({"spec": {"worker": {"replicas": workers}}}));
    let first = push(&repository, "app", cluster(1));
    let calc = create("operated", json!({"source": source(&repository, "app")}));
    calc.await_synced_and_healthy(&first);
    dask::await_running(&namespace);

    let more = push(&repository, "app", cluster(3));
    let waiting = wait("operated", &more, &[]);
    calc.resume();
    let finished = waiting.finish();
    assert_eq!(dask::ready_workers(&namespace), 3, "{}", finished.stderr);
    finished.expect_success();
}

/// Argo CD reaches the node's own cluster by another address, and so takes it for another.
#[test]
fn of_another_cluster_it_says_that_it_cannot_look() {
    let (namespace, repository) = (Namespace::restricted("edge"), Repository::empty());
    let server = Application::add_cluster("edge", &namespace);
    let good = push(&repository, "app", object("v1", "ConfigMap", "a", json!({})));
    let shop = create("edge", json!({"source": source(&repository, "app"), "destination": {"server": server}}));
    let finished = wait("edge", &good, &[]).finish();
    assert_mentions(&finished.stderr, &["passed", "another cluster, where we cannot look"]);

    let bad = push(&repository, "app", web("2", unpullable()));
    shop.resume();
    namespace.await_event("Failed");
    let output = wait("edge", &bad, &["--timeout=10s", "--fail-stuck-after=1s"]).finish().expect_failure();
    assert_mentions(&output, &["timed out", "another cluster, where we cannot look"]);
    crate::harness::assert_omits(&output, &["pod/web-"]);
}
