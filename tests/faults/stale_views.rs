//! One target stops holding, unseen, while the others come up.

use std::time::{Duration, Instant};

use readygate::gate::SLOW_ROUND;

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

/// The two ways to lose sight of a resource.
#[derive(Clone, Copy)]
enum Blindness {
    /// The watch carries nothing more, but a list would work.
    Silent,
    /// The watch is cut and lists fail, until `heal`.
    Broken,
}

use Blindness::{Broken, Silent};

impl Blindness {
    fn strike(self, scene: &Scene, gate: &mut RunningGate, resource: &'static str, target: &str) {
        match self {
            Silent => scene.proxy.disturb_watch(resource, Mishap::Silence),
            Broken => {
                scene.proxy.wait_for(1, &watches(resource));
                scene.proxy.inject(lists(resource), Fault::status(503));
                scene.proxy.disturb_watch(resource, Mishap::Cut);
                gate.wait_for_state(target, "unknown");
            }
        }
    }
}

/// `target` holds until `spoil`, which the gate does not see. Then the only other target comes up.
#[track_caller]
fn assert_notices<T>(
    blindness: Blindness,
    scene: &Scene,
    (target, resource): (&str, &'static str),
    spoil: impl FnOnce() -> T,
) -> (RunningGate, T) {
    let mut gate = scene.gate(&format!("[{target}, {GO}]")).start();
    gate.wait_for_state(target, "ready");
    blindness.strike(scene, &mut gate, resource, target);
    let spoilt = spoil();
    let_views_age();
    scene.go();
    gate.wait_for_state(GO, "ready");
    gate.assert_still_running();
    scene.proxy.heal();
    gate.assert_waits(target);
    (gate, spoilt)
}

#[test]
fn an_object_that_went_unready_unseen_blocks() {
    for blindness in [Silent, Broken] {
        let scene = Scene::new();
        let db = scene.ready_db();
        let (gate, _) = assert_notices(blindness, &scene, (DB, "deployments"), || db.set_status(down()));
        gate.assert_passes_on(&db.set_status(up()));
    }
}

#[test]
fn an_object_that_was_removed_unseen_blocks() {
    for blindness in [Silent, Broken] {
        let scene = Scene::new();
        let db = scene.ready_db();
        let (gate, ()) = assert_notices(blindness, &scene, (DB, "deployments"), || db.delete());
        gate.assert_passes_on(&scene.ready_db());
    }
}

#[test]
fn an_endpoint_that_was_lost_unseen_blocks_its_service() {
    for blindness in [Silent, Broken] {
        let scene = Scene::new();
        scene.ns.create(service("db"));
        let slice = scene.ns.create(endpoint_slice("db-1", "db", &[endpoint(1, true)]));
        let set_ready = |ready| slice.patch(json!({"endpoints": [endpoint(1, ready)]}));
        let (gate, _) = assert_notices(blindness, &scene, ("service/db", "endpointslices"), || set_ready(false));
        set_ready(true);
        gate.assert_passes();
    }
}

#[test]
fn an_object_that_came_back_unseen_blocks_deleted() {
    for blindness in [Silent, Broken] {
        let scene = Scene::new();
        let view = ("deployment/db --for=deleted", "deployments");
        let (gate, db) = assert_notices(blindness, &scene, view, || scene.ready_db());
        db.delete();
        gate.assert_passes();
    }
}

#[test]
fn a_job_that_started_unseen_is_not_assumed_done() {
    for blindness in [Silent, Broken] {
        let scene = Scene::new();
        let view = ("job/migrate --assume-done-after=1s", "jobs");
        let (gate, job) = assert_notices(blindness, &scene, view, || scene.ns.create(job("migrate")));
        gate.assert_passes_on(&job.set_status(job_complete()));
    }
}

#[test]
fn the_clock_of_assume_done_after_restarts_after_unknown() {
    let scene = Scene::new();
    let mut gate = scene.gate("[job/migrate --assume-done-after=3s, configmap/go]").start();
    Broken.strike(&scene, &mut gate, "jobs", "job/migrate");
    scene.go();
    scene.proxy.wait_for_one_after(Instant::now() + Duration::from_secs(3), lists("jobs"));
    let healed = Instant::now();
    scene.proxy.heal();
    gate.assert_passes();
    assert!(healed.elapsed() >= Duration::from_secs(3), "assumed after only {:?}", healed.elapsed());
}

const STABLE_FOR: Duration = Duration::from_secs(6);

fn start_holding(scene: &Scene) -> RunningGate {
    let mut gate = scene.gate(DB).env("WAIT_STABLE_FOR", STABLE_FOR.as_secs().to_string()).start();
    gate.wait_for_state(DB, "ready");
    gate
}

#[test]
fn stable_for_does_not_end_on_an_object_that_went_unready_unseen() {
    let scene = Scene::new();
    let db = scene.ready_db();
    let mut gate = start_holding(&scene);
    Silent.strike(&scene, &mut gate, "deployments", DB);
    db.set_status(down());
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.set_status(up()));
}

fn assert_an_unseen_dip_restarts_stable_for(blindness: Blindness) {
    let scene = Scene::new();
    let db = scene.ready_db();
    let mut gate = start_holding(&scene);
    blindness.strike(&scene, &mut gate, "deployments", DB);
    db.set_status(down());
    let_views_age();
    let recovered = Instant::now();
    let db = db.set_status(up());
    scene.proxy.heal();
    let outcome = gate.assert_passes_on(&db);
    assert!(recovered.elapsed() >= STABLE_FOR, "passed {:?} after the dip: {outcome}", recovered.elapsed());
}

#[test]
fn stable_for_restarts_after_a_dip_behind_a_silent_watch() {
    assert_an_unseen_dip_restarts_stable_for(Silent);
}

#[test]
fn stable_for_restarts_after_a_dip_behind_a_broken_watch() {
    assert_an_unseen_dip_restarts_stable_for(Broken);
}

#[test]
fn a_stalled_rollout_that_recovered_unseen_does_not_fail_the_run() {
    let scene = Scene::new();
    let stalled = json!({"conditions": [condition("Progressing", "False", "ProgressDeadlineExceeded")]});
    let db = scene.ns.create_with_status(deployment("db", 1), down().with(stalled));
    let gate = scene.gate(DB).start();
    scene.proxy.disturb_watch("deployments", Mishap::Silence);
    gate.assert_passes_on(&db.set_status(up().with(conditions(&[("Progressing", "True")]))));
}

/// As when a NAT table is flushed: new connections work, and the old ones swallow what is sent.
#[test]
fn a_confirming_list_does_not_wait_on_a_connection_that_died_with_the_watch() {
    let scene = Scene::new();
    let (db, service) = (scene.ready_db(), HttpServer::start(503, ""));
    scene.go();
    let gate = scene.gate(&format!("[{DB}, {GO}, '{}']", service.url("/"))).start();
    for resource in ["deployments", "configmaps"] {
        scene.proxy.disturb_watch(resource, Mishap::Silence);
    }
    let flushed = Instant::now();
    scene.proxy.inject(any().and(move |request| request.connected_at < flushed), Fault::Hang);
    let_views_age();
    service.answer(200, "");
    gate.assert_passes_on(&db);
    assert!(scene.proxy.count(&any().and(move |request| request.connected_at > flushed)) >= 2);
}

#[test]
fn a_confirming_list_that_fails_or_hangs_is_no_confirmation() {
    for fault in [Fault::status(500), Fault::Hang] {
        let scene = Scene::new();
        scene.ready_db();
        let mut gate = scene.gate(DB_AND_GO).start();
        gate.wait_for_state(DB, "ready");
        scene.proxy.disturb_watch("deployments", Mishap::Silence);
        scene.proxy.inject(lists("deployments"), fault);
        let_views_age();
        scene.go();
        scene.proxy.wait_for(2, &lists("deployments"));
        gate.assert_still_running();
        assert_eq!(gate.interrupt().target(DB)["state"], "unknown");
    }
}

#[test]
fn a_view_that_aged_during_anothers_slow_confirmation_is_confirmed_too() {
    let scene = Scene::new();
    scene.ready_db();
    let mut gate = scene.gate(DB_AND_GO).start();
    gate.wait_for_state(DB, "ready");
    let latch = Latch::default();
    scene.proxy.inject_times(1, lists("deployments"), Fault::Hold(latch.clone()));
    let_views_age();
    let go = scene.go();
    latch.wait_until_holding();
    scene.proxy.disturb_watch("configmaps", Mishap::Silence);
    go.delete();
    let_pass(SLOW_ROUND * 3 / 2);
    latch.release();
    gate.assert_waits(GO);
}

/// The two targets never hold at the same time, though a slow answer makes it look so.
#[test]
fn a_list_that_was_long_on_its_way_is_not_fresh() {
    let scene = Scene::new();
    let db = scene.ready_db();
    let latch = Latch::default();
    scene.proxy.inject_times(1, lists("deployments"), Fault::Hold(latch.clone()));
    let mut gate = scene.gate(DB_AND_GO).start();
    latch.wait_until_holding();
    db.set_status(down());
    let_views_age();
    scene.go();
    gate.wait_for_state(GO, "ready");
    latch.release();
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.set_status(up()));
}

#[test]
fn a_state_that_a_late_watch_replays_is_not_fresh() {
    let scene = Scene::new();
    let db = scene.unready_db();
    let latch = Latch::default();
    scene.proxy.inject_times(1, lists("deployments"), Fault::Hold(latch.clone()));
    let mut gate = scene.gate(DB_AND_GO).start();
    latch.wait_until_holding();
    let passing_state = json!({"type": "MODIFIED", "object": db.set_status(up()).json});
    db.set_status(down());
    let_views_age();
    scene.go();
    gate.wait_for_state(GO, "ready");
    // The replay stops after its first event.
    scene.proxy.inject_times(1, watches("deployments"), Fault::Stall(format!("{passing_state}\n")));
    latch.release();
    wait_until_logged(&mut gate, DB, "ready");
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.set_status(up()));
}

#[test]
fn a_server_that_is_always_slow_still_lets_the_gate_pass() {
    let scene = Scene::new();
    let db = scene.ready_db();
    scene.go();
    for (resource, delay) in [("deployments", 4.0), ("configmaps", 1.5)] {
        scene.proxy.inject(lists(resource), Fault::Late(Duration::from_secs_f64(delay)));
    }
    scene.gate(DB_AND_GO).start().assert_passes_on(&db);
    scene.proxy.assert_no_storm();
}
