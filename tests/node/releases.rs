//! The example chart from install to uninstall. Helm gets no `--wait`, so whatever holds it back is a gate.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::harness::assert_mentions;
use crate::harness::example::*;
use crate::harness::gate::{Failure, summary_of};
use crate::harness::helm::{Helm, Release, with_each_helm};
use crate::harness::namespace::Namespace;
use crate::harness::objects::{Manifest, name_of};
use crate::harness::process::Running;

with_each_helm!(
    install_and_upgrade_return_only_when_the_release_is_up,
    an_upgrade_that_changes_nothing_restarts_no_pod,
    a_failed_migration_fails_install_and_upgrade_at_once,
    uninstall_waits_for_the_guard_and_then_for_the_pods,
);

fn see_through(namespace: &Namespace, mut helm: Running, script: &str, generation: u32) {
    let migration = Migration::of(namespace, script);
    let job = migration.job();
    namespace.await_log(WEB, &["pending", &job]);
    namespace.await_log("job-name=shop-up", &["pending", &job]);
    let waiting = migration.web_pod("/status/initContainerStatuses/0/state/running");
    assert_eq!(waiting["status"]["containerStatuses"][0]["state"]["waiting"]["reason"], "PodInitializing");
    helm.assert_still_waiting();

    migration.let_go();
    helm.finish().expect_success();

    let deployment = namespace.get("deployment/shop-web");
    assert_eq!(deployment["status"]["observedGeneration"], generation);
    for counter in ["replicas", "updatedReplicas", "availableReplicas"] {
        assert_eq!(deployment["status"][counter], 1, "{counter} in {}", deployment["status"]);
    }
    migration.assert_ended_before_its_server_started();
}

fn install_and_upgrade_return_only_when_the_release_is_up(helm: Helm) {
    let namespace = helm.namespace("lifecycle");
    let release = Release::of(EXAMPLE, helm, &namespace);
    let (first, second) = (held_script("first"), held_script("second"));

    see_through(&namespace, release.install(&migrating_with(&first)), &first, 1);
    see_through(&namespace, release.upgrade(&migrating_with(&second)), &second, 2);

    let names = namespace.kubectl(&["get", "jobs,serviceaccounts,roles,rolebindings", "--output=name"]);
    assert!(!names.contains("shop-up"), "the hook is still there:\n{names}");
}

fn an_upgrade_that_changes_nothing_restarts_no_pod(helm: Helm) {
    let namespace = helm.namespace("same-upgrade");
    let release = Release::of(EXAMPLE, helm, &namespace);
    let values = migrating_with("true");
    let pods = || -> Vec<String> {
        namespace.list("pods", "app.kubernetes.io/name=example").iter().map(|pod| name_of(pod).to_owned()).collect()
    };
    release.install(&values).finish().expect_success();
    let before = pods();
    assert_eq!(before.len(), 2, "one migration and one server: {before:?}");

    release.upgrade(&values).finish().expect_success();

    assert_eq!(pods(), before);
    assert_eq!(namespace.get("deployment/shop-web")["metadata"]["generation"], 1);
}

fn assert_fails_with_the_migration(namespace: &Namespace, helm: Running, script: &str) {
    let output = helm.finish().expect_failure();
    let returned = SystemTime::now();
    namespace.keep("helm", &output);
    let migration = Migration::of(namespace, script);
    let job = migration.job();
    let cause = [&job, "BackoffLimitExceeded", "exit 3"];
    assert_mentions(&output, &cause);
    Failure::of_pod(namespace, "job-name=shop-up").names(&cause);

    // The gate's deadline is 270 s away, so this bound has slack and still tells failing fast from timing out.
    let took = returned.duration_since(migration.ended()).unwrap();
    assert!(took < Duration::from_secs(60), "Helm returned {took:?} after the migration failed");

    let last_exit = "/status/initContainerStatuses/0/lastState/terminated";
    let web = migration.web_pod(last_exit);
    assert_mentions(&summary_of(namespace, web.pointer(last_exit).unwrap()), &[&job, "BackoffLimitExceeded"]);
    assert_eq!(web["status"]["containerStatuses"][0]["state"]["waiting"]["reason"], "PodInitializing");
}

fn a_failed_migration_fails_install_and_upgrade_at_once(helm: Helm) {
    let namespace = helm.namespace("failed-migration");
    let release = Release::of(EXAMPLE, helm, &namespace);
    let (broken, broken_again) = ("exit 3", "echo again; exit 3");

    assert_fails_with_the_migration(&namespace, release.install(&migrating_with(broken)), broken);
    // The failed hook was kept for reading, and must not be in the way of the fix.
    release.upgrade(&migrating_with("true")).finish().expect_success();
    assert_fails_with_the_migration(&namespace, release.upgrade(&migrating_with(broken_again)), broken_again);
}

fn uninstall_waits_for_the_guard_and_then_for_the_pods(helm: Helm) {
    let namespace = helm.namespace("uninstall");
    let release = Release::of(EXAMPLE, helm, &namespace);
    let script = held_script("first");
    let still_migrating = migrating_with(&script).with(json!({"gates": {"up": {"enabled": false}}}));
    release.install(&still_migrating).finish().expect_success();
    let web = namespace.pod_with(WEB, "/metadata");
    namespace.set_finalizer(&web, Some("example.com/drain"));

    let mut uninstall = release.uninstall();
    namespace.await_log("job-name=shop-idle", &["pending"]);
    uninstall.assert_still_waiting();
    assert!(namespace.get("deployment/shop-web")["metadata"]["deletionTimestamp"].is_null());

    Migration::of(&namespace, &script).let_go();
    namespace.await_log("job-name=shop-gone", &["pending"]);
    uninstall.assert_still_waiting();

    namespace.set_finalizer(&web, None);
    uninstall.finish().expect_success();
    assert_eq!(namespace.list("pods", WEB), [] as [Value; 0]);
    namespace.await_empty();
}
