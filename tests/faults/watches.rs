//! Watches that expire, close at once, are cut, carry nonsense or fall silent.

use std::time::Duration;

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

/// The mishap hides a change. The target must turn unknown, for a reason with `cause`, until a fresh list shows it.
#[track_caller]
fn assert_breaks_the_watch(mishap: Mishap, cause: &str) {
    let scene = Scene::new();
    let db = scene.ready_db();
    let mut gate = scene.gate(DB_AND_GO).start();
    gate.wait_for_state(DB, "ready");
    scene.proxy.disturb_watch("deployments", mishap);
    db.set_status(down());
    assert_contains(&wait_until_logged(&mut gate, DB, "unknown"), &[cause]);
    gate.wait_for_state(DB, "pending");
    let relist = &scene.proxy.requests(&lists("deployments"))[1];
    assert!(!relist.has("resourceVersion") && !relist.has("continue"), "{relist:?} is not fresh and consistent");
    scene.go();
    gate.assert_passes_on(&db.set_status(up()));
    scene.proxy.assert_no_storm();
}

#[test]
fn an_error_event_means_list_again() {
    for code in [410, 500, 504] {
        assert_breaks_the_watch(Mishap::Send(error_event(code)), &code.to_string());
    }
}

#[test]
fn a_connection_that_closes_between_events_is_no_clean_end() {
    assert_breaks_the_watch(Mishap::Cut, "API server");
}

#[test]
fn half_an_event_is_no_clean_end() {
    assert_breaks_the_watch(Mishap::CutMidEvent, "API server");
    assert_breaks_the_watch(Mishap::EndMidEvent, "API server");
}

#[test]
fn an_event_that_cannot_be_read_is_not_skipped() {
    let events = [
        r#"{"type":"MODIFIED","object":{"metadata":}}"#,
        r#"{"type":"DELETED","object":null}"#,
        r#"{"type":"REPLACED","object":{"metadata":{"name":"db","resourceVersion":"1"}}}"#,
        "upstream timed out",
    ];
    for event in events {
        assert_breaks_the_watch(Mishap::Send(format!("{event}\n")), "API server");
    }
}

#[test]
fn a_410_on_renewal_means_list_again() {
    let scene = Scene::new();
    let db = scene.unready_db();
    let mut gate = scene.gate(DB).start();
    scene.proxy.wait_for(1, &watches("deployments"));
    scene.proxy.inject(watches("deployments"), Fault::status(410));
    scene.proxy.disturb_watch("deployments", Mishap::End);
    gate.wait_for_log(&[DB, "unknown", "410"]);
    gate.assert_passes_on(&db.set_status(up()));
    assert!(scene.proxy.count(&lists("deployments")) >= 2);
}

#[test]
fn a_clean_end_is_renewed_from_the_last_version_with_no_list() {
    let scene = Scene::new();
    let db = scene.unready_db();
    let mut gate = scene.gate(DB_AND_GO).start();
    gate.wait_for_state(DB, "pending");
    let last_seen = db.set_status(up());
    gate.wait_for_state(DB, "ready");
    scene.proxy.disturb_watch("deployments", Mishap::End);
    db.set_status(down());
    gate.wait_for_state(DB, "pending");
    assert_eq!(scene.proxy.requests(&watches("deployments"))[1].query["resourceVersion"], last_seen.resource_version());
    assert_eq!(scene.proxy.count(&lists("deployments")), 1);
    assert_never(&gate.stderr(), DB, "unknown");
}

/// No watch ever works. The gate must not spin, and must still find the moment at which both targets hold.
#[track_caller]
fn assert_passes_without_watches(fault: Fault) {
    let scene = Scene::new();
    let db = scene.unready_db();
    scene.proxy.inject(any().and(Request::is_watch), fault);
    let gate = scene.gate(DB_AND_GO).start();
    scene.proxy.wait_for(4, &watches("deployments"));
    scene.go();
    gate.assert_passes_on(&db.set_status(up()));
    scene.proxy.assert_no_storm();
}

#[test]
fn watches_that_close_at_once_are_not_reopened_hotly() {
    assert_passes_without_watches(Fault::body(200, ""));
}

#[test]
fn watches_that_expire_at_once_are_not_relisted_hotly() {
    assert_passes_without_watches(Fault::body(200, error_event(410)));
}

#[test]
fn watches_that_always_fail_do_not_keep_the_gate_shut() {
    assert_passes_without_watches(Fault::status(500));
}

#[test]
fn watches_that_a_gateway_ends_early_are_backed_off() {
    let scene = Scene::new();
    scene.unready_db();
    let _gate = scene.gate(DB).start();
    let first = scene.proxy.wait_for(1, &watches("deployments")).remove(0);
    let lifetime = Duration::from_millis(550);
    while first.at.elapsed() < Duration::from_secs(25) {
        let opened = scene.proxy.count(&watches("deployments"));
        let_pass(lifetime);
        scene.proxy.disturb_watch("deployments", Mishap::End);
        scene.proxy.wait_for(opened + 1, &watches("deployments"));
    }
    scene.proxy.assert_no_storm();
}

#[test]
fn a_silent_watch_is_given_up_five_seconds_past_its_bound() {
    for fault in [Fault::Hang, Fault::Drip] {
        let scene = Scene::new();
        let db = scene.unready_db();
        scene.proxy.inject_times(1, watches("deployments"), fault);
        let gate = scene.gate(DB).env("WAIT_WATCH_TIMEOUT", "2s").start();
        let opened = scene.proxy.wait_for(1, &watches("deployments"))[0].at;
        let outcome = gate.assert_passes_on(&db.set_status(up()));
        assert_eq!(states_logged(&outcome.stderr, DB)[..3], ["pending", "unknown", "ready"]);
        let (waited, bound) = (scene.proxy.requests(&lists("deployments"))[1].at - opened, Duration::from_secs(2 + 5));
        assert!((bound - SLACK..bound + SLACK).contains(&waited), "given up after {waited:?}");
    }
}
