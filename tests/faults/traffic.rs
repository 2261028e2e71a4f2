//! What the gate asks of the server, and how often.

use std::time::Duration;

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

#[test]
fn one_ready_workload_costs_a_request_for_itself_and_one_for_its_pods() {
    let scene = Scene::new();
    scene.ready_db();
    scene.gate(DB).run().assert_ready();
    // A request that was on its way at the exit counts too.
    scene.proxy.wait_until_idle();
    let requests = scene.proxy.requests(&any());
    assert_eq!(requests.len(), 2, "{requests:?}");
}

#[test]
fn targets_that_read_the_same_objects_share_their_requests() {
    let scene = Scene::new();
    scene.unready_db();
    let mut gate = scene.gate("[deployment/db, deployment/db --for=exists, deployment/db --min-replicas=1]").start();
    scene.proxy.wait_for(1, &watches("deployments"));
    gate.assert_still_running();
    assert_eq!(scene.proxy.count(&any()), 2);
}

#[test]
fn requests_name_the_gate_and_use_plain_consistent_lists() {
    let scene = Scene::new();
    let crd = Crd::unique().installed(&scene.ns.cluster);
    let _gate = scene.gate(&format!("[deployment -l app=db, {} --all]", crd.full_name())).start();
    scene.proxy.wait_for(2, &any().and(Request::is_watch));
    for request in scene.proxy.requests(&any()) {
        assert_eq!(request.method, "GET");
        assert!(request.headers["user-agent"].starts_with("readygate/"), "{request:?}");
        assert!(!request.has("sendInitialEvents"), "older servers refuse a streaming list: {request:?}");
        assert_eq!(request.has("resourceVersion"), request.is_watch(), "{request:?}");
        assert_eq!(request.has("timeoutSeconds"), request.is_watch(), "{request:?}");
    }
    assert!(scene.proxy.requests(&lists("deployments"))[0].has("limit"));
}

#[test]
fn an_idle_gate_makes_one_request_a_watch_for_each_bound() {
    let scene = Scene::new();
    scene.unready_db();
    let _gate = scene.gate(DB_AND_GO).env("WAIT_WATCH_TIMEOUT", "3s").start();
    for resource in ["deployments", "configmaps"] {
        let renewals = scene.proxy.wait_for(4, &watches(resource));
        assert!(gaps(&renewals).iter().all(|gap| *gap >= Duration::from_secs(2)), "{:?}", gaps(&renewals));
    }
    assert_eq!(scene.proxy.count(&any().and(|request| !request.is_watch())), 2);
}

#[test]
fn failed_lists_back_off_up_to_five_seconds() {
    let scene = Scene::new();
    let db = scene.ready_db();
    scene.proxy.inject_times(9, any(), Fault::status(500));
    scene.gate(DB).start().assert_passes_on(&db);
    let gaps = gaps(&scene.proxy.requests(&lists("deployments")));
    assert!(gaps[..3].iter().any(|gap| *gap < Duration::from_secs(2)), "the first retries are quick: {gaps:?}");
    assert!(gaps[5..9].iter().all(|gap| *gap >= Duration::from_secs(2)), "later ones are slow: {gaps:?}");
    assert!(gaps.iter().all(|gap| *gap < Duration::from_secs(5) + SLACK), "but not too slow: {gaps:?}");
}

#[test]
fn gates_that_fail_together_do_not_retry_together() {
    let scene = Scene::new();
    scene.proxy.inject(any(), Fault::status(503));
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let _gates = names.map(|name| scene.gate(&format!("deployment/{name}")).start());
    let sixth_gaps = names.map(|name| {
        let own = any().and(move |request| request.query["fieldSelector"].ends_with(name));
        gaps(&scene.proxy.wait_for(7, &own))[5]
    });
    let spread = *sixth_gaps.iter().max().unwrap() - *sixth_gaps.iter().min().unwrap();
    assert!(spread > Duration::from_millis(200), "{sixth_gaps:?}");
}

fn gaps(requests: &[Request]) -> Vec<Duration> {
    requests.windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}
