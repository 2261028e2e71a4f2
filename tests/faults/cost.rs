//! What a waiting gate spares the server and the network.

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

#[test]
fn only_lists_through_a_kubeconfig_are_compressed() {
    let (scene, root) = (Scene::new(), EmptyRoot::new());
    scene.unready_db();
    let plain = scene.gate(DB).kubeconfig(&scene.kubeconfig().cluster_field("disable-compression", true));
    let gates = [(scene.gate(DB), true), (plain, false), (scene.gate_in_pod(&root, DB), false)];
    for (number, (gate, compresses)) in (1..).zip(gates) {
        let _gate = gate.start();
        let watch = scene.proxy.wait_for(number, &watches("deployments")).pop().unwrap();
        let list = scene.proxy.requests(&lists("deployments")).pop().unwrap();
        assert_eq!([list, watch].map(|it| it.headers.contains_key("accept-encoding")), [compresses, false]);
    }
}

#[test]
fn an_answer_that_is_not_the_gzip_that_it_claims_to_be_is_no_evidence() {
    let scene = Scene::new();
    let body = json!({"kind": "DeploymentList", "metadata": {"resourceVersion": "1"}, "items": []}).to_string();
    scene.proxy.inject(any(), Fault::Answer { code: 200, headers: "Content-Encoding: gzip\r\n".into(), body });
    let mut gate = scene.gate("deployment/db --for=deleted").start();
    gate.wait_for_reason(DB, "unknown", "damaged");
    gate.assert_still_running();
}

#[test]
fn causes_come_from_the_cache_and_are_not_looked_for_again_while_nothing_changes() {
    let scene = Scene::new();
    scene.unready_db();
    let mut gate = scene.gate(DB).start();
    for _ in 0..2 {
        gate.wait_for_log(&["still waiting"]);
        gate.skip_log();
    }
    let searches = scene.proxy.requests(&lists("pods"));
    assert_eq!(Vec::from_iter(searches.iter().map(|search| search.query["resourceVersion"].as_str())), ["0"]);
    assert!(scene.proxy.requests(&lists("deployments")).iter().all(|list| !list.has("resourceVersion")));
}

#[test]
fn the_pods_behind_a_verdict_never_come_from_the_cache() {
    let scene = Scene::new();
    scene.ready_db();
    scene.gate(DB).run().assert_ready();
    let searches = scene.proxy.requests(&lists("pods"));
    assert_eq!(Vec::from_iter(searches.iter().map(|search| search.has("resourceVersion"))), [false]);
}

#[test]
fn a_workload_whose_pods_cannot_be_read_does_not_pass() {
    let scene = Scene::new();
    scene.ready_db();
    scene.proxy.inject(lists("pods"), Fault::Hang);
    assert_contains(&scene.gate(DB).timeout("2s").run().assert_pending().reasons(), &["Pods have not been read"]);
}
