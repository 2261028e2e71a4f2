//! Many targets: names share a read where they can, and the gate stays fresh and frugal where they cannot.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("n{number:03}")).collect()
}

/// One line for each name, with it in the place of `#`.
fn targets(pattern: &str, names: &[String]) -> String {
    names.iter().map(|name| pattern.replace('#', name) + "\n").collect()
}

fn create_config_maps(scene: &Scene, names: &[String]) -> Vec<Object> {
    names.iter().map(|name| scene.ns.create(config_map(name))).collect()
}

/// A gate on these ConfigMaps, with the Role that `rbac` prints for it.
fn gate_with_resource_names(scene: &Scene, names: &[String]) -> Gate {
    let rules = [rule("", "configmaps", &["get", "list", "watch"]).with(json!({"resourceNames": names}))];
    let user = json!({"token": scene.ns.account(&rules).token});
    scene.gate_as(user, &targets("configmap/#", names)).env("WAIT_EXPLAIN", "off")
}

fn by_name(request: &Request) -> bool {
    request.query.get("fieldSelector").is_some_and(|fields| fields.starts_with("metadata.name"))
}

#[test]
fn the_names_of_a_kind_share_a_list_and_a_watch() {
    let (scene, names) = (Scene::new(), names(10));
    scene.unready_db();
    for name in &names {
        scene.ns.create_with_status(deployment(name, 1), up());
        scene.ns.create(service(name));
        scene.ns.create(endpoint_slice(name, name, &[endpoint(1, true)]));
    }
    create_config_maps(&scene, &names[1..]);
    let mut gate = scene.gate(&targets("deployment/#\nservice/#\nconfigmap/#", &names)).start();
    gate.assert_waits("configmap/n000");
    scene.proxy.wait_for(4, &any().and(Request::is_watch));
    assert_eq!((scene.proxy.count(&any()), scene.proxy.count(&lists("pods"))), (9, 1));

    let outcome = gate.assert_passes_on(&scene.ns.create(config_map("n000")));
    assert_eq!(outcome.objects().len(), 30, "only what was asked for is kept");
    assert_eq!(scene.proxy.count(&any().and(by_name)), 0);
}

#[test]
fn each_name_in_a_shared_read_has_its_own_checks() {
    let (scene, names) = (Scene::new(), names(8));
    let objects: Vec<Object> =
        names.iter().map(|name| scene.ns.create_with_status(deployment(name, 1), up())).collect();
    let (old, annotated) = (&objects[0], &objects[1]);
    let checks = "deployment/n000 --for=delete\ndeployment/n001 --for=jsonpath={.metadata.annotations.done}=yes\n";
    let mut gate = scene.gate(&(checks.to_owned() + &targets("deployment/#", &names[2..]))).start();
    gate.assert_waits("n000");
    old.delete();
    gate.wait_for_state("n000", "ready");
    gate.assert_waits("n001");
    let annotated = annotated.patch(json!({"metadata": {"annotations": {"done": "yes"}}}));
    gate.assert_passes_on(&annotated.set_status(up()));
}

#[test]
fn a_slice_that_moves_to_another_service_leaves_the_first() {
    let (scene, names) = (Scene::new(), names(8));
    names.iter().for_each(|name| drop(scene.ns.create(service(name))));
    let create_slice = |name: &str, service: &str| scene.ns.create(endpoint_slice(name, service, &[endpoint(1, true)]));
    let slices: Vec<Object> = names[1..].iter().map(|name| create_slice(name, name)).collect();
    let mut gate = scene.gate(&targets("service/#", &names)).start();
    gate.assert_waits("service/n000");
    for (slice, from, to) in [(0, "service/n001", "n000"), (1, "service/n002", "elsewhere")] {
        let label = json!({}).labelled(&format!("kubernetes.io/service-name={to}"));
        gate.assert_waits_after(from, || slices[slice].patch(label));
    }
    create_slice("new-1", "n001");
    create_slice("new-2", "n002");
    gate.assert_passes();
}

#[test]
fn a_role_with_resource_names_gets_a_read_for_each_name() {
    let (scene, names) = (Scene::new(), names(12));
    create_config_maps(&scene, &names[1..]);
    let gate = gate_with_resource_names(&scene, &names).start();
    scene.proxy.wait_for(12, &watches("configmaps"));
    let outcome = gate.assert_passes_on(&scene.ns.create(config_map("n000")));
    assert_never(&outcome.stderr, "configmap", "unknown");
    assert_eq!(scene.proxy.count(&any().and(|request| !by_name(request))), 1);
}

/// What `rbac` prints for Pods: explaining lists them all.
#[test]
fn a_role_that_lists_every_object_and_watches_names_gets_a_watch_for_each() {
    let (scene, names) = (Scene::new(), names(8));
    let rules = [rule("", "pods", &["list"]), rule("", "pods", &["watch"]).with(json!({"resourceNames": names}))];
    let mut gate = scene.gate_as(json!({"token": scene.ns.account(&rules).token}), &targets("pod/#", &names)).start();
    scene.proxy.wait_for(9, &watches("pods").and(by_name));
    gate.assert_waits("pod/n000");
    assert_lacks(&gate.stderr(), &["polling"]);
}

#[test]
fn a_role_with_no_watch_at_all_polls_by_one_list() {
    let (scene, names) = (Scene::new(), names(8));
    let user = json!({"token": scene.ns.account(&[rule("", "configmaps", &["list"])]).token});
    let gate = scene.gate_as(user, &targets("configmap/#", &names)).start();
    scene.proxy.wait_for(2, &lists("configmaps"));
    create_config_maps(&scene, &names);
    gate.assert_passes();
    assert_eq!(scene.proxy.count(&lists("configmaps").and(by_name)), 0);
}

#[test]
fn a_binding_that_is_late_does_not_end_the_sharing() {
    let (scene, names) = (Scene::new(), names(50));
    scene.proxy.inject_times(9, any(), Fault::status(403));
    scene.gate(&targets("configmap/# --for=delete", &names)).run().assert_ready();
    assert_eq!(scene.proxy.count(&any()), 10);
}

#[test]
fn a_busy_object_does_not_keep_its_quiet_neighbours_from_being_stable() {
    let (scene, names) = (Scene::new(), names(8));
    let objects = create_config_maps(&scene, &names);
    scene.proxy.inject(lists("configmaps"), Fault::Late(Duration::from_millis(300)));
    let mut gate = scene.gate(&targets("configmap/#", &names)).env("WAIT_STABLE_FOR", "2s").timeout("30s").start();
    let mut beats = 0..;
    eventually("the gate ends", || {
        objects[0].patch(json!({"data": {"beat": format!("{:?}", beats.next())}}));
        (!gate.is_running()).then_some(())
    });
    gate.assert_passes();
}

#[test]
fn a_few_names_are_not_picked_out_of_a_crowded_namespace() {
    let (scene, names) = (Scene::new(), names(510));
    create_config_maps(&scene, &names);
    scene.gate(&targets("configmap/#", &names[502..])).run().assert_ready();
    assert_eq!(scene.proxy.count(&any().and(|request| !by_name(request))), 1, "it reads no further than one page");
}

#[test]
fn an_unreadable_object_that_nobody_asked_for_does_not_block() {
    let (scene, names) = (Scene::new(), names(8));
    create_config_maps(&scene, &names);
    let add_nameless = Fault::edit_json(|list| list["items"].as_array_mut().unwrap().push(json!({"metadata": {}})));
    scene.proxy.inject(any().and(|request| !by_name(request)), add_nameless);
    scene.gate(&targets("configmap/#", &names)).run().assert_ready();
}

#[test]
fn slow_lists_of_many_names_go_together_and_are_not_fresh() {
    let (scene, names, latch) = (Scene::new(), names(100), Latch::default());
    let objects = create_config_maps(&scene, &names);
    // The trial of one name has no limit.
    let own_lists = || lists("configmaps").and(by_name).and(|request| request.has("limit"));
    scene.proxy.inject_times(100, own_lists(), Fault::Hold(latch.clone()));
    let mut gate = gate_with_resource_names(&scene, &names).start();
    scene.proxy.wait_for(100, &own_lists());
    scene.proxy.inject(watches("configmaps"), Fault::Hang);
    let_views_age();
    objects[0].delete();
    let_views_age();
    latch.release();
    gate.assert_waits("configmap/n000");
    gate.interrupt().assert_outcome("interrupted");
}

#[test]
fn more_views_than_file_descriptors_still_pass() {
    let (scene, names) = (Scene::new(), names(120));
    create_config_maps(&scene, &names[..119]);
    let mut gate = gate_with_resource_names(&scene, &names).under(&["prlimit", "--nofile=80"]).start();
    gate.wait_for_log(&["some of it is polled"]);
    gate.assert_waits("configmap/n119");
    let_views_age();
    let outcome = gate.assert_passes_on(&scene.ns.create(config_map("n119")));
    assert_never(&outcome.stderr, "configmap", "unknown");
}

#[test]
fn a_low_soft_limit_on_descriptors_is_raised() {
    let (scene, names) = (Scene::new(), names(60));
    let _gate = gate_with_resource_names(&scene, &names).under(&["prlimit", "--nofile=40:1024"]).start();
    scene.proxy.wait_for(60, &watches("configmaps"));
}

#[test]
fn more_urls_than_file_descriptors_still_pass() {
    let server = HttpServer::start(200, "");
    let gate = Gate::waiting_for(&targets(&server.url("/#"), &names(200)));
    let outcome = gate.under(&["prlimit", "--nofile=80"]).run().assert_ready();
    assert_never(&outcome.stderr, "http", "pending");
}

#[test]
fn the_whole_gate_backs_off_and_comes_back_together() {
    let scene = Scene::new();
    scene.proxy.inject(any(), Fault::status(503));
    let gate = scene.gate(&targets("configmap -l app=# --for=delete", &names(100))).start();
    let began = scene.proxy.wait_for(100, &any())[0].at;
    scene.proxy.wait_for_one_after(began + Duration::from_secs(6), any());
    let (retries, seconds) = (scene.proxy.count(&any()) - 100, began.elapsed().as_secs() as usize);
    assert!(retries < 50 + 8 * seconds, "{retries} retries in {seconds}s");
    scene.proxy.heal();
    gate.assert_passes();
}

#[test]
fn a_few_successes_do_not_end_the_backoff() {
    let scene = Scene::new();
    let count = AtomicUsize::new(0);
    scene.proxy.inject(any().and(move |_| !count.fetch_add(1, Relaxed).is_multiple_of(10)), Fault::status(503));
    let _gate = scene.gate(&targets("configmap -l app=#", &names(200))).start();
    let began = scene.proxy.wait_for(200, &lists("configmaps"))[0].at;
    scene.proxy.wait_for_one_after(began + Duration::from_secs(6), any());
    let (retries, seconds) = (scene.proxy.count(&lists("configmaps")) - 200, began.elapsed().as_secs() as usize);
    assert!(retries < 100 + 15 * seconds, "{retries} retries in {seconds}s");
}

#[test]
fn a_429_holds_back_the_lists_of_every_view() {
    let scene = Scene::new();
    let db = scene.ready_db();
    scene.go();
    scene.proxy.inject(lists("configmaps"), Fault::status(503));
    scene.proxy.inject_times(1, lists("deployments"), Fault::retry_after(429, 5));
    let mut gate = scene.gate(DB_AND_GO).start();
    gate.wait_for_reason(DB, "unknown", "429");
    let (refused, told) = (scene.proxy.requests(&lists("deployments"))[0].at, Instant::now());
    scene.proxy.heal();
    gate.assert_passes_on(&db);
    let seconds = Duration::from_secs;
    let too_soon = any().and(move |request| told + seconds(1) < request.at && request.at < refused + seconds(5));
    assert_eq!(scene.proxy.count(&too_soon), 0);
    assert!(scene.proxy.requests(&lists("configmaps")).last().unwrap().at >= refused + seconds(5));
}
