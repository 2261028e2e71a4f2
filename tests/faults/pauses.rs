//! The process itself stands still, or a URL's answer is long on its way.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

#[test]
fn events_that_lay_in_a_buffer_through_a_pause_are_not_fresh() {
    let scene = Scene::new();
    let db = scene.unready_db();
    let mut gate = scene.gate(DB).start();
    scene.proxy.wait_for(1, &watches("deployments"));
    gate.pause(|| {
        // The backlog ends before the bad news, as it does for a moment while it is being read.
        let passing_state = json!({"type": "MODIFIED", "object": db.set_status(up()).json});
        scene.proxy.disturb_watch("deployments", Mishap::Send(format!("{passing_state}\n").repeat(40)));
        db.set_status(down());
        let_views_age();
    });
    wait_until_logged(&mut gate, DB, "ready");
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.set_status(up()));
}

#[test]
fn a_list_that_was_answered_before_a_pause_is_not_fresh() {
    let (scene, latch) = (Scene::new(), Latch::default());
    let db = scene.ready_db();
    scene.proxy.inject_times(1, lists("deployments"), Fault::Hold(latch.clone()));
    let mut gate = scene.gate(DB).start();
    latch.wait_until_holding();
    gate.pause(|| {
        latch.release();
        db.set_status(down());
        let_views_age();
    });
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.set_status(up()));
}

/// Pauses `gate` for longer than its clock of 4 s has left to run.
fn assert_starts_again_after_a_pause(mut gate: RunningGate, target: &str, state: &str) {
    gate.wait_for_state(target, state);
    let resumed = gate.pause(|| {
        let_pass(Duration::from_secs(5));
        Instant::now()
    });
    gate.assert_passes();
    assert!(resumed.elapsed() >= Duration::from_secs(4), "passed {:?} after the pause", resumed.elapsed());
}

#[test]
fn a_pause_does_not_count_towards_stable_for() {
    let server = HttpServer::start(200, "");
    let gate = Gate::waiting_for(&server.url("/")).env("WAIT_STABLE_FOR", "4s").start();
    assert_starts_again_after_a_pause(gate, "http", "ready");
}

#[test]
fn a_pause_does_not_count_towards_assume_done_after() {
    let scene = Scene::new();
    assert_starts_again_after_a_pause(scene.gate("job/migrate --assume-done-after=4s").start(), "job", "pending");
}

#[test]
fn a_gate_that_is_paused_during_every_list_still_passes() {
    let scene = Scene::new();
    scene.ready_db();
    scene.go();
    scene.proxy.inject(lists("deployments"), Fault::Late(Duration::from_millis(1200)));
    let mut gate = scene.gate(DB_AND_GO).timeout("60s").start();
    let (stopped_for, running_for) = (Duration::from_millis(600), Duration::from_millis(200));
    while gate.is_running() {
        gate.pause(|| let_pass(stopped_for));
        let_pass(running_for);
    }
    gate.assert_passes();
}

/// A URL whose answers take this long. `status` is asked as each request arrives, with its number.
fn slow_url(seconds: f64, status: fn(usize) -> u16) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/slow", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let _ = stream.read(&mut [0; 1024]);
            let_pass(Duration::from_secs_f64(seconds));
            let _ = write!(stream, "HTTP/1.1 {} Test\r\nContent-Length: 0\r\n\r\n", status(number));
        }
    });
    url
}

#[test]
fn two_urls_that_never_held_together_do_not_pass() {
    let (slow, other) = (slow_url(3.5, |number| if number == 0 { 200 } else { 503 }), HttpServer::start(503, ""));
    let mut gate = Gate::waiting_for(&format!("{slow}\n{}", other.url("/other"))).start();
    other.wait_for_requests(2);
    other.answer(200, "");
    wait_until_logged(&mut gate, "/slow", "ready");
    gate.assert_waits("/slow");
}

#[test]
fn a_url_that_is_always_slow_still_lets_the_gate_pass() {
    let other = HttpServer::start(200, "");
    let gate = |seconds| Gate::waiting_for(&format!("{}\n{}", slow_url(seconds, |_| 200), other.url("/other")));
    gate(2.5).run().assert_ready();
    gate(1.1).look().assert_ready();
}
