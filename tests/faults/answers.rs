//! Answers that are not what was asked for: malformed, cut short, oversized, or from something else altogether.

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

#[test]
fn a_200_that_is_not_json_is_no_empty_list() {
    for body in ["", "ok", "<html><body>Please sign in</body></html>"] {
        assert_outlasted(Fault::body(200, body), "API server");
    }
}

#[test]
fn json_that_is_not_a_list_is_no_empty_list() {
    let status = json!({"kind": "Status", "metadata": {}, "status": "Success"});
    for body in [json!({}), json!([]), json!(null), json!({"items": []}), status] {
        assert_outlasted(Fault::body(200, body), "API server");
    }
}

#[test]
fn a_list_whose_items_are_not_objects_is_no_empty_list() {
    for items in [json!("none"), json!({}), json!([null]), json!([[]]), json!([{}])] {
        assert_outlasted(Fault::edit_json(move |list| list["items"] = items.clone()), "API server");
    }
}

#[test]
fn a_list_that_is_cut_short_is_not_judged() {
    assert_outlasted(Fault::Unfinished, "API server");
    for last_words in [r#""items":["#, r#""uid":"#] {
        let cut = move |list: String| list[..list.find(last_words).unwrap() + last_words.len()].to_owned();
        assert_outlasted(Fault::edit_text(cut), "API server");
    }
}

#[test]
fn a_list_with_a_malformed_object_is_not_judged_without_it() {
    assert_outlasted(Fault::edit_text(|list| list.replace(r#""uid":"#, r#""uid"::"#)), "API server");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = HttpServer::start(200, "{}");
    let headers = format!("Location: {}\r\n", elsewhere.url("/login"));
    assert_outlasted(Fault::Answer { code: 302, headers, body: String::new() }, "302");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_404_for_a_built_in_kind_is_no_deletion() {
    let scene = Scene::new();
    let old = scene.ns.create(config_map("old"));
    let mut gate = scene.gate("configmap/old --for=deleted --assume-done-after=1s").start();
    gate.assert_waits("configmap/old");
    scene.proxy.inject(any(), Fault::status(404));
    scene.proxy.disturb_watch("configmaps", Mishap::Cut);
    scene.proxy.wait_for(4, &lists("configmaps"));
    assert_never(&gate.stderr(), "configmap/old", "ready");
    scene.proxy.heal();
    old.delete();
    gate.assert_passes();
}

#[test]
fn an_object_of_the_wrong_shape_blocks_only_itself() {
    let scene = Scene::new();
    for name in ["odd", "sound"] {
        scene.ns.create_with_status(deployment(name, 1), up());
    }
    let odd_status = json!({"observedGeneration": [1], "availableReplicas": "all", "conditions": {"Available": true}});
    scene
        .proxy
        .inject(lists("deployments"), Fault::edit_json(move |list| list["items"][0]["status"] = odd_status.clone()));
    assert_contains(&scene.gate("deployment --all").start().assert_waits("deployment"), &["deployment/odd"]);
    scene.gate("deployment --all --min-objects=1").run().assert_ready();
}

#[test]
fn the_largest_and_deepest_real_objects_are_read() {
    let scene = Scene::new();
    let crd = Crd::unique().installed(&scene.ns.cluster);
    let deep = (0..120).fold(json!(1), |inner, _| json!([inner]));
    // The server sends each `<` as six bytes.
    let widget = scene.ns.create(crd.object("big").with_spec(json!({"deep": deep, "bulk": "<".repeat(200_000)})));
    let mut gate = scene.gate(&format!("{}/big", crd.full_name())).start();
    gate.assert_waits("/big");
    let outcome = gate.assert_passes_on(&widget.set_status(conditions(&[("Ready", "True")])));
    assert_never(&outcome.stderr, "/big", "unknown");
}

#[test]
fn an_endless_object_is_dropped_before_it_fills_memory() {
    for filter in [lists, watches] {
        let scene = Scene::new();
        let db = scene.unready_db();
        let nested = format!(r#"{{"items":[{{"filler":"{}","more":"#, "x".repeat(1 << 20));
        scene.proxy.inject_times(1, filter("deployments"), Fault::Flood(nested));
        let mut gate = scene.gate(DB).start();
        wait_until_logged(&mut gate, DB, "unknown");
        assert!(peak_mebibytes(&gate) < 128, "{} MiB", peak_mebibytes(&gate));
        gate.assert_passes_on(&db.set_status(up()));
    }
}

#[test]
fn an_endless_error_message_is_not_printed_whole() {
    let scene = Scene::new();
    scene.proxy.inject(any(), Fault::body(500, json!({"kind": "Status", "message": "x".repeat(50_000)})));
    let mut gate = scene.gate(DB).start();
    gate.wait_for_reason(DB, "unknown", "500");
    assert!(gate.interrupt().everything().len() < 10_000);
}

fn peak_mebibytes(gate: &RunningGate) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", gate.pid())).unwrap();
    let kibibytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
    kibibytes.parse::<u64>().unwrap() / 1024
}
