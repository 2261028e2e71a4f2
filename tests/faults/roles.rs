//! Narrow Roles, and ones that come late or go away. The refusals are the real server's.

use std::time::Duration;

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

fn gate_allowed(scene: &Scene, rules: &[Value], targets: &str) -> Gate {
    scene.gate_as(json!({"token": scene.ns.account(rules).token}), targets)
}

fn on_deployments(verbs: &[&str]) -> Value {
    rule("apps", "deployments", verbs)
}

#[track_caller]
fn assert_polls(rule: Value, polls: Filter) {
    let scene = Scene::new();
    let db = scene.unready_db();
    let mut gate = gate_allowed(&scene, &[rule], DB).start();
    gate.assert_waits(DB);
    let seen = scene.proxy.wait_for(4, &polls);
    assert!(seen[3].at - seen[0].at >= Duration::from_secs(5), "it polls more often than every 2 s");
    let outcome = gate.assert_passes_on(&db.set_status(up()));
    assert_never(&outcome.stderr, DB, "unknown");
    assert!(scene.proxy.count(&any()) <= scene.proxy.count(&polls) + 2, "a refused verb is asked for again and again");
}

#[test]
fn with_only_list_it_polls() {
    assert_polls(on_deployments(&["list"]), lists("deployments"));
}

#[test]
fn with_only_get_it_polls_a_name() {
    assert_polls(on_deployments(&["get"]).with(json!({"resourceNames": ["db"]})), gets("deployments"));
}

#[test]
fn resource_names_allow_a_watch_of_that_name_alone() {
    let scene = Scene::new();
    let db = scene.unready_db();
    let rules = [on_deployments(&["list", "watch"]).with(json!({"resourceNames": ["db"]}))];
    let gate = gate_allowed(&scene, &rules, DB).start();
    scene.proxy.wait_for(1, &watches("deployments"));
    gate.assert_passes_on(&db.set_status(up()));
    assert_eq!(scene.proxy.count(&any()) - scene.proxy.count(&lists("pods")), 2);

    for refused in ["deployment/other --for=deleted", "deployment -l app=other --for=deleted"] {
        gate_allowed(&scene, &rules, refused).start().wait_for_reason("deployment", "unknown", "403");
    }
}

#[test]
fn with_only_get_a_deletion_needs_the_servers_own_word() {
    let scene = Scene::new();
    let db = scene.ready_db();
    let mut gate = gate_allowed(&scene, &[on_deployments(&["get"])], "deployment/db --for=deleted").start();
    gate.assert_waits(DB);
    for fault in [Fault::body(404, "404 page not found"), Fault::status(404), Fault::body(200, "{}")] {
        scene.proxy.inject(gets("deployments"), fault);
        scene.proxy.wait_for(scene.proxy.count(&gets("deployments")) + 2, &gets("deployments"));
        assert_never(&gate.stderr(), DB, "ready");
    }
    scene.proxy.heal();
    db.delete();
    gate.assert_passes();
}

#[test]
fn with_only_get_the_selector_beside_a_name_still_counts() {
    let scene = Scene::new();
    let db = scene.ready_db();
    let targets = "{kind: Deployment, name: db, selector: release=2}";
    let mut gate = gate_allowed(&scene, &[on_deployments(&["get"])], targets).start();
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.patch(json!({}).labelled("release=2")));
}

#[test]
fn polled_targets_can_hold_together_and_stay_stable() {
    let scene = Scene::new();
    let db = scene.ready_db();
    scene.go();
    let rules = [on_deployments(&["list"]), rule("", "configmaps", &["get"])];
    gate_allowed(&scene, &rules, DB_AND_GO).env("WAIT_STABLE_FOR", "5s").start().assert_passes_on(&db);
    scene.proxy.assert_no_storm();
}

#[test]
fn a_binding_that_arrives_late_is_named_and_then_used() {
    let scene = Scene::new();
    let db = scene.ready_db();
    let account = scene.ns.account(&[]);
    let mut gate = scene.gate_as(json!({"token": account.token}), "deployment --all").start();
    let reason = gate.wait_for_state("deployment", "unknown");
    assert_contains(&reason, &["deployments", "list", "watch", &scene.ns.name]);
    scene.proxy.wait_for(5, &any());
    account.grant(&[on_deployments(&["list", "watch"])]);
    gate.assert_passes_on(&db);
    scene.proxy.assert_no_storm();
}

#[test]
fn access_that_is_withdrawn_leaves_the_target_unknown() {
    let scene = Scene::new();
    let db = scene.ready_db();
    let mut gate = scene.gate(DB_AND_GO).start();
    gate.wait_for_state(DB, "ready");
    scene.proxy.wait_for(1, &watches("deployments"));
    scene.proxy.inject(any().path_containing("deployments"), Fault::status(403));
    scene.proxy.disturb_watch("deployments", Mishap::End);
    let_views_age();
    scene.go();
    gate.wait_for_state(DB, "unknown");
    gate.assert_still_running();
    scene.proxy.heal();
    gate.assert_passes_on(&db);
}

#[test]
fn nothing_is_judged_until_our_own_pod_has_been_read() {
    let scene = Scene::new();
    let own_job = scene.ns.create_with_status(job("gate"), job_running());
    scene.ns.create(run_once_pod("gate-1").owned_by(&own_job));
    let migrate = scene.ns.create_with_status(job("migrate"), job_complete());
    scene.proxy.inject_times(3, gets("pods"), Fault::status(500));
    let outcome = scene.gate("job --all").env("POD_NAME", "gate-1").start().assert_passes_on(&migrate);
    assert_never(&outcome.stderr, "job", "pending");
    assert_eq!(scene.proxy.count(&gets("pods")), 4);
}
