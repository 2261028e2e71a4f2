//! The deadline and signals end a run on time, whatever it is stuck in.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

/// Many events that change nothing.
fn bookmarks() -> Fault {
    let bookmark = json!({"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "1"}}});
    Fault::Flood(format!("{bookmark}\n").repeat(200))
}

#[test]
fn a_server_that_never_answers_is_named_at_the_deadline() {
    for seconds in [0, 2] {
        let scene = Scene::new();
        scene.proxy.inject(any(), Fault::Hang);
        let outcome = run_out(scene.gate("deployment/db --for=deleted"), seconds);
        assert_eq!(outcome.states(), ["unknown"]);
        assert_contains(&outcome.reasons(), &[&scene.proxy.address.to_string()]);
    }
}

#[test]
fn a_handshake_that_never_ends_is_told_of_before_the_deadline() {
    let (ns, mute) = (Namespace::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = mute.local_addr().unwrap().to_string();
    let gate = || Gate::waiting_for(DB).kubeconfig(&ns.kubeconfig().server(&format!("https://{address}")));
    assert_eq!(run_out(gate(), 1).states(), ["unknown"]);
    gate().start().wait_for_log(&["warn", &address]);
}

#[test]
fn an_answer_that_never_ends_does_not_outlast_the_deadline() {
    for fault in [Fault::Drip, Fault::Flood(" ".repeat(1 << 16))] {
        let scene = Scene::new();
        scene.proxy.inject(any(), fault);
        assert_eq!(run_out(scene.gate("deployment/db --for=deleted"), 2).states(), ["unknown"]);
    }
}

#[test]
fn a_flood_of_events_starves_neither_the_deadline_nor_another_target() {
    let scene = Scene::new();
    scene.ready_db();
    scene.proxy.inject(watches("deployments"), bookmarks());
    run_out(scene.gate(DB_AND_GO), 2);

    let earlier = scene.proxy.count(&watches("deployments"));
    let gate = scene.gate(DB_AND_GO).start();
    scene.proxy.wait_for(earlier + 1, &watches("deployments"));
    gate.assert_passes_on(&scene.go());
}

#[test]
fn a_single_look_is_not_prolonged_by_another_targets_events() {
    let scene = Scene::new();
    scene.proxy.inject(lists("deployments"), Fault::Hang);
    let gate = scene.gate(DB_AND_GO).timeout("0");
    let (go, started) = (scene.go(), Instant::now());
    let mut gate = gate.start();
    eventually("the look ends", || {
        assert!(started.elapsed() < Duration::from_secs(2) + SLACK * 2, "still looking:\n{}", gate.stderr());
        go.patch(json!({"data": {"time": format!("{:?}", started.elapsed())}}));
        (!gate.is_running()).then_some(())
    });
    assert_eq!(gate.finish().assert_outcome("timeout").target(DB)["state"], "unknown");
}

#[test]
fn the_last_look_sees_past_a_silent_watch() {
    assert_on_some_attempt("the last look passes", || {
        let scene = Scene::new();
        let db = scene.unready_db();
        let gate = scene.gate(DB).timeout(&TIME_TO_ANSWER.to_string()).start();
        scene.proxy.disturb_watch("deployments", Mishap::Silence);
        db.set_status(up());
        gate.finish().code == 0
    });
}

#[test]
fn a_last_look_that_hangs_does_not_overrun() {
    let scene = Scene::new();
    scene.unready_db();
    scene.proxy.inject(any(), Fault::Hang);
    scene.proxy.inject_times(1, any(), Fault::edit_text(|list| list));
    run_out(scene.gate(DB), TIME_TO_ANSWER);
    assert!(scene.proxy.count(&lists("deployments")) >= 2);
}

#[test]
fn a_signal_ends_a_run_whatever_the_server_does() {
    for fault in [Fault::Hang, Fault::Drip, Fault::retry_after(429, 600), bookmarks()] {
        let scene = Scene::new();
        scene.unready_db();
        scene.proxy.inject(any(), Fault::Hang);
        scene.proxy.inject(watches("deployments"), fault);
        scene.proxy.inject_times(1, any(), Fault::edit_text(|list| list));
        let gate = scene.gate(DB).start();
        scene.proxy.wait_for(1, &watches("deployments"));
        let signalled = Instant::now();
        gate.interrupt();
        assert!(signalled.elapsed() < Duration::from_secs(1) + SLACK, "it took {:?}", signalled.elapsed());
    }
}
