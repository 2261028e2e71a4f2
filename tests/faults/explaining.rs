//! The search for causes is bounded, and whatever it meets, the verdict stands.

use std::time::{Duration, Instant};

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

fn searches() -> Filter {
    any().and(|request| request.path.contains("/pods") || request.path.contains("/events"))
}

/// `test` returns the requests that met the fault.
fn for_each_trouble(test: impl Fn(&Scene, Fault) -> Vec<Request> + Sync) {
    let refusals = [Fault::status(403), Fault::status(400), Fault::retry_after(429, 60)];
    side_by_side(refusals.into_iter().chain([Fault::body(200, "<html>"), Fault::Hang, Fault::Drip]), |fault| {
        assert_on_some_attempt("the search meets its fault", || {
            let requests = test(&Scene::new(), fault.clone());
            assert!(requests.len() <= 6, "{requests:?}");
            !requests.is_empty()
        });
    });
}

#[test]
fn trouble_while_explaining_leaves_a_timeout_as_it_is() {
    for_each_trouble(|scene, fault| {
        scene.unready_db();
        scene.proxy.inject(searches(), fault);
        assert_contains(&run_out(scene.gate(DB), TIME_TO_ANSWER).assert_pending().reasons(), &["0 of 1"]);
        scene.proxy.requests(&searches())
    });
}

#[test]
fn trouble_while_explaining_leaves_a_failure_as_it_is() {
    for_each_trouble(|scene, fault| {
        let job = scene.ns.create(job("migrate"));
        let mut gate = scene.gate("job/migrate").start();
        let watched = scene.proxy.wait_for(1, &watches("jobs"))[0].at;
        scene.proxy.inject(any(), fault);
        job.set_status(job_failed("BackoffLimitExceeded"));
        gate.wait_for_state("job/migrate", "failed");
        let failed = Instant::now();
        assert_contains(&gate.finish().assert_failed().reasons(), &["BackoffLimitExceeded"]);
        assert!(failed.elapsed() < Duration::from_secs(2) + SLACK, "it took {:?}", failed.elapsed());
        scene.proxy.requests(&any().and(move |request| request.at > watched))
    });
}

#[test]
fn a_reminder_whose_search_hangs_does_not_hold_up_a_pass() {
    let scene = Scene::new();
    let db = scene.unready_db();
    scene.proxy.inject(searches(), Fault::Hang);
    let gate = scene.gate(DB).env("WAIT_SETTLE", "0").start();
    scene.proxy.wait_for(1, &searches());
    let db = db.set_status(up());
    let became_ready = Instant::now();
    gate.assert_passes_on(&db);
    assert!(became_ready.elapsed() < SLACK, "it took {:?}", became_ready.elapsed());
}

#[test]
fn thousands_of_blocked_pods_take_few_requests_and_few_lines() {
    const PODS: usize = 2000;
    const WRITERS: usize = 4;
    let scene = Scene::new();
    scene.ns.create_with_status(deployment("db", PODS as u32), deployment_status(PODS as u32, PODS as u32, 0));
    std::thread::scope(|scope| {
        for writer in 0..WRITERS {
            let create = |number| drop(scene.ns.create(pod(&format!("db-{number}")).labelled("app=db")));
            scope.spawn(move || (writer..PODS).step_by(WRITERS).for_each(create));
        }
    });
    let mut gate = scene.gate("[deployment/db, pod -l app=db]").env("WAIT_EXPLAIN", "logs").start();
    gate.wait_for_reason("pod -l", "pending", &format!("0 of {PODS}"));
    let before = scene.proxy.count(&any());
    // A reminder has the most time to search in.
    gate.wait_for_log(&[r#""cause""#]);
    let asked = scene.proxy.requests(&any()).split_off(before);
    assert!(asked.len() <= 30, "{asked:#?}");
    let outcome = gate.interrupt();
    assert!(outcome.stderr.lines().count() <= 60, "{}", outcome.stderr);
}

#[test]
fn a_hundred_blocked_targets_share_one_allowance() {
    const TARGETS: usize = 100;
    let scene = Scene::new();
    let targets: Vec<_> = (0..TARGETS).map(|number| format!("configmap/missing-{number}")).collect();
    let mut gate = scene.gate(&targets.join("\n")).start();
    scene.proxy.wait_for(1, &watches("configmaps"));
    let before = scene.proxy.count(&any());
    gate.skip_log();
    gate.wait_for_log(&["configmap/missing-0"]);
    let asked = scene.proxy.count(&any()) - before;
    assert!((1..TARGETS * 3 / 4).contains(&asked), "a reminder took {asked} requests");
}
