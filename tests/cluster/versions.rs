//! With `-f`, an object must run what the manifest says, and what has no part in a healthy release need only exist.

use crate::support::*;

fn gate(ns: &Namespace, objects: &[Value]) -> Gate {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    ns.gate("").without_env("WAIT_FOR").args(&["-f", "-"]).stdin(list.to_string())
}

fn web(containers: Value) -> Value {
    deployment("web", 0).with_spec(json!({"template": {"spec": {"containers": containers}}}))
}

fn main(fields: Value) -> Value {
    web(json!([json!({"name": "main", "image": "shop:1"}).with(fields)]))
}

fn hook(job: Value) -> Value {
    job.with(json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}}))
}

fn event(ns: &Namespace, about: Value, reason: &str, second: u8) {
    let about = about.with(json!({"namespace": ns.name}));
    let fields =
        json!({"involvedObject": about, "reason": reason, "lastTimestamp": format!("2026-01-01T00:00:{second:02}Z")});
    ns.create(manifest("v1", "Event", &unique("event"), fields));
}

#[test]
fn only_what_the_manifest_runs_is_a_difference() {
    let digest = format!("@sha256:{}", "a".repeat(64));
    let image = |image: &str| main(json!({"image": image}));
    let env = |env: Value| main(json!({"env": env}));
    let from = |name: &str| env(json!([{"name": "A", "valueFrom": {"secretKeyRef": {"name": name, "key": "a"}}}]));
    let field = env(json!([{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]));
    let volume = |name: &str| {
        let volumes = json!([{"name": "v", "projected": {"sources": [{"configMap": {"name": name}}]}}]);
        main(json!({})).with_spec(json!({"template": {"spec": {"volumes": volumes}}}))
    };
    let checksum =
        |sum: &str| main(json!({})).with_spec(json!({"template": {"metadata": {"annotations": {"sum": sum}}}}));
    let injected = web(json!([{"name": "proxy", "image": "proxy"}, {"name": "main", "image": "shop:1"}]));
    let (a, b) = (json!({"name": "A", "value": "hunter2"}), json!({"name": "B", "value": "b"}));
    let cases = [
        (image("shop:1"), image("shop:2"), "container main has image shop:1, and the manifest shop:2"),
        (image(&format!("mirror:5000/hub/shop:1{digest}")), image("shop:1"), ""),
        (image(&format!("mirror:5000/hub/shop:1{digest}")), image("shop:2"), "has image"),
        (image(&format!("shop{digest}")), image("shop:1"), ""),
        (image("shop:1"), image(&format!("shop:1{digest}")), "has image"),
        (image("mirror:5000/shop:latest"), image("shop"), ""),
        (image("cart:1"), image("shop:1"), "has image"),
        (image("shop:1"), image(" "), ""),
        (injected.clone(), image("shop:1").with_spec(json!({"replicas": 5})), ""),
        (image("shop:1"), injected, "has no container proxy"),
        (env(json!([b, a])), env(json!([a, {"name": "EMPTY", "value": ""}])), ""),
        (env(json!([a])), env(json!([{"name": "A", "value": "hunter3"}])), "variable A"),
        (env(json!([a])), env(json!([{"name": "A", "value": ""}])), "variable A"),
        (env(json!([a])), env(json!([a, b])), "has no variable B"),
        (field.clone(), field, ""),
        (from("one"), from("two"), "variable A"),
        (main(json!({"args": ["hunter2", "b"]})), main(json!({"args": ["hunter2"]})), "in its args"),
        (volume("one"), volume("two"), "ConfigMap two"),
        (checksum("1"), checksum("2"), "annotation sum"),
    ];
    side_by_side(cases, |(live, wanted, difference)| {
        let ns = Namespace::new();
        ns.create_with_status(live, deployment_status(0, 0, 0));
        let gate = gate(&ns, &[wanted]);
        if difference.is_empty() {
            return drop(gate.look().assert_ready());
        }
        let outcome = gate.clone().look().assert_pending();
        assert_contains(&outcome.reasons(), &[difference]);
        assert_lacks(&outcome.everything(), &["hunter"]);
        gate.clone().args(&["--compare=false"]).look().assert_ready();
        gate.args(&["--for=ready"]).look().assert_ready();
    });
}

#[test]
fn an_object_that_stops_matching_was_replaced() {
    let ns = Namespace::new();
    let data = |mode: &str| json!({"data": {"mode": mode}});
    let settings = ns.create(config_map("settings").with(data("hunter1")));
    let wanted = config_map("settings").with(data("hunter2"));
    let mut running = gate(&ns, &[wanted.clone(), config_map("absent")]).start();
    running.wait_for_reason("configmap/settings", "pending", "key mode");
    settings.patch(data("hunter2"));
    running.wait_for_state("configmap/settings", "ready");
    settings.patch(data("hunter1"));
    let outcome = running.finish().assert_failed();
    assert_contains(&outcome.reasons(), &["it was replaced"]);
    assert_lacks(&outcome.everything(), &["hunter"]);
    gate(&ns, &[wanted.with(json!({"metadata": {"annotations": {"readygate/compare": "false"}}}))])
        .look()
        .assert_ready();
}

#[test]
fn a_pod_whose_image_was_edited_must_run_the_new_one() {
    let ns = Namespace::new();
    let with = |image: &str| {
        pod("web").with_spec(
            json!({"containers": [{"name": "main", "image": image, "readinessProbe": {"tcpSocket": {"port": 80}}}]}),
        )
    };
    let running = |image: &str| {
        let status = json!({"name": "main", "image": image, "imageID": "", "ready": true, "restartCount": 0, "state": {"running": {}}});
        pod_ready().with(json!({"containerStatuses": [status]}))
    };
    let look = |image: &str| gate(&ns, &[with(image)]).env("WAIT_SETTLE", "10s").look();
    let web = ns.create_with_status(with("shop:1"), running("registry.example/shop:stable"));
    look("shop:1").assert_ready();
    // A server whose Pods have no generation shows an edit only by its time, in whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    web.patch(json!({"spec": with("shop:2")["spec"]}));
    assert_contains(&look("shop:2").assert_pending().reasons(), &["may still run registry.example/shop:stable"]);
    ns.gate("pod/web").env("WAIT_SETTLE", "10s").look().assert_pending();
    web.set_status(running("registry.example/shop:2"));
    look("shop:2").assert_ready();
}

#[test]
fn a_service_for_a_jobs_pods_need_only_exist() {
    let ns = Namespace::new();
    let labelled = |it: Value| it.with_spec(json!({"template": {"metadata": {"labels": {"app": "web"}}}}));
    let by_name =
        manifest("v1", "Service", "a", json!({"spec": {"selector": {"job-name": "train"}, "ports": [{"port": 80}]}}));
    let objects = [by_name, service("web"), labelled(job("train")), deployment("web", 1)];
    objects.iter().for_each(|object| drop(ns.create(object.clone())));
    assert_eq!(gate(&ns, &objects[..3]).look().states(), ["ready", "ready", "pending"]);
    assert_eq!(gate(&ns, &objects).look().states(), ["ready", "pending", "pending", "pending"]);

    // It is meant for a Deployment, and its selector is wrong.
    let mistyped =
        manifest("v1", "Service", "b", json!({"spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]}}));
    ns.create(mistyped.clone());
    assert_eq!(gate(&ns, &[mistyped.clone(), objects[2].clone()]).look().states(), ["pending", "pending"]);
    let spec = json!({"spec": {"schedule": "@daily", "jobTemplate": {"spec": objects[2]["spec"]}}});
    assert_eq!(gate(&ns, &[mistyped, manifest("batch/v1", "CronJob", "nightly", spec)]).look().states()[0], "ready");
}

#[test]
fn the_service_of_one_replica_needs_no_endpoint_when_there_are_none() {
    let ns = Namespace::new();
    let spec = json!({"spec": {"selector": {"statefulset.kubernetes.io/pod-name": "db-1"}, "ports": [{"port": 80}]}});
    let (service, db) = (manifest("v1", "Service", "db-1", spec), |replicas| stateful_set("db", replicas));
    ns.create(service.clone());
    let set = ns.create_with_status(db(2), stateful_set_status(2, 2, 2));
    assert_eq!(gate(&ns, &[service.clone(), db(2)]).look().states()[0], "pending");
    set.patch(json!({"spec": {"replicas": 0}}));
    for in_manifest in [0, 2] {
        assert_eq!(gate(&ns, &[service.clone(), db(in_manifest)]).look().states()[0], "ready");
    }
}

#[test]
fn a_custom_resource_is_compared_in_its_templates_images_and_versions() {
    let (ns, widgets) = (Namespace::new(), Crd::unique().installed(&Cluster::shared()));
    let widget = |change: Value| {
        let pools = json!([{"name": "a", "template": pod_template("a")}]);
        widgets.object("main").with_spec(
            json!({"version": "1.2", "size": "s", "images": ["a=shop:1"], "db": {"imageName": "pg:16"}, "pools": pools}).with(change),
        )
    };
    ns.create_with_status(widget(json!({"db": {"imageName": "mirror/pg:16"}})), conditions(&[("Ready", "True")]));
    gate(&ns, &[widget(json!({"size": "xl"}))]).look().assert_ready();
    for (change, difference) in [
        (json!({"images": ["a=shop:2"]}), "has image for shop shop:1, and the manifest shop:2"),
        (json!({"version": "1.3"}), "spec has version 1.2, and the manifest 1.3"),
        (json!({"db": {"imageName": "pg:17"}}), "spec.db has imageName mirror/pg:16"),
        (json!({"pools": [{"name": "a", "template": pod_template("b")}]}), "spec.pools[a].template differs"),
    ] {
        assert_contains(&gate(&ns, &[widget(change)]).look().assert_pending().reasons(), &[difference]);
    }
}

#[test]
fn the_last_releases_job_neither_passes_nor_fails_this_one() {
    side_by_side([job_complete(), job_failed("BackoffLimitExceeded")], |status| {
        let ns = Namespace::new();
        let old = ns.create_with_status(job("migrate").with_spec(json!({"ttlSecondsAfterFinished": 99})), status);
        let new = job("migrate").with_spec(json!({"template": {"metadata": {"labels": {"release": "2"}}}}));
        let mut gate = gate(&ns, std::slice::from_ref(&new)).start();
        gate.wait_for_reason("job/migrate", "pending", "label release");
        old.delete();
        gate.wait_for_reason("job/migrate", "pending", "not found");
        gate.assert_passes_on(&ns.create_with_status(new, job_complete()));
    });
}

#[test]
fn a_hook_that_was_seen_keeps_its_result() {
    let ns = Namespace::new();
    let failed = ns.create_with_status(hook(job("failed")), job_failed("BackoffLimitExceeded"));
    let mut running = gate(&ns, &[hook(job("failed"))]).env("WAIT_FAIL_FAST", "false").start();
    running.wait_for_state("job/failed", "failed");
    failed.delete();
    running.wait_for_reason("job/failed", "failed", "has since been removed");

    let held = hook(job("held")).with(json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    ns.create_with_status(held.clone(), job_failed("BackoffLimitExceeded")).delete();
    gate(&ns, &[held]).run().assert_failed();
}

#[test]
fn a_hook_that_is_a_pod_and_is_stopped_has_not_succeeded() {
    let ns = Namespace::new();
    let migrate = hook(run_once_pod("migrate")).with_finalizer();
    let pod = ns.create_with_status(migrate.clone(), pod_unready());
    let mut running = gate(&ns, &[migrate]).start();
    running.assert_waits("pod/migrate");
    pod.delete();
    running.wait_for_reason("pod/migrate", "pending", "the Pod was removed, and we did not see its result");
    pod.set_status(pod_succeeded()).drop_finalizers();
    running.assert_still_running();
    ns.create_with_status(hook(run_once_pod("migrate")), pod_succeeded());
    running.assert_passes();
}

#[test]
fn a_hook_that_was_replaced_stays_failed_once_it_is_gone() {
    let ns = Namespace::new();
    let mine = hook(job("migrate"));
    let first = ns.create_with_status(mine.clone(), job_running());
    let mut running = gate(&ns, std::slice::from_ref(&mine)).env("WAIT_FAIL_FAST", "false").start();
    running.assert_waits("job/migrate");
    first.delete();
    let containers = json!({"containers": [{"name": "main", "image": "localhost/app:other"}]});
    let second = ns.create(mine.with_spec(json!({"template": {"spec": containers}})));
    running.wait_for_reason("job/migrate", "failed", "it was replaced");
    second.delete();
    running.wait_for_reason("job/migrate", "failed", "has since been removed");
    running.assert_still_running();
}

#[test]
fn hooks_stay_optional_under_for() {
    let ns = Namespace::new();
    let test = pod("test").with(json!({"metadata": {"annotations": {"helm.sh/hook": "test"}}}));
    ns.create(config_map("settings"));
    gate(&ns, &[config_map("settings"), test, hook(job("migrate"))]).args(&["--for=exists"]).look().assert_ready();
}

#[test]
fn a_job_that_its_ttl_has_removed_goes_by_the_events_of_the_last_one() {
    let ns = Namespace::new();
    let gate = gate(&ns, &[job("migrate").with_spec(json!({"ttlSecondsAfterFinished": 0}))]);
    let job = |uid: &str| json!({"kind": "Job", "name": "migrate", "uid": uid});
    gate.clone().look().assert_pending();
    event(&ns, job("1"), "Completed", 1);
    gate.clone().look().assert_ready();
    // With no manifest to say that it has a TTL, it may be one that has yet to be created.
    ns.gate("job/migrate").look().assert_pending();
    event(&ns, job("2"), "SuccessfulCreate", 2);
    gate.clone().look().assert_pending();
    event(&ns, job("2"), "BackoffLimitExceeded", 3);
    gate.look().assert_failed();
}

#[test]
fn a_service_is_excused_only_if_no_pod_is_meant_to_serve_it() {
    let ns = Namespace::new();
    let selecting = |name: &str, app: &str| service(name).with_spec(json!({"clusterIP": "", "selector": {"app": app}}));
    let headless = |name: &str| selecting(name, "typo").with_spec(json!({"clusterIP": "None"}));
    let objects = [headless("scrape"), headless("db"), selecting("plain", "typo"), selecting("web", "web")];
    objects.iter().for_each(|service| drop(ns.create(service.clone())));
    let web = ns.create_with_status(deployment("web", 0), deployment_status(0, 0, 0));
    let gate = gate(&ns, &[&objects[..], &[deployment("web", 2), stateful_set("db", 1)]].concat());
    assert_eq!(gate.clone().look().states()[..4], ["ready", "pending", "pending", "ready"]);
    web.patch(json!({"spec": {"replicas": 1}}));
    assert_eq!(gate.look().states()[3], "pending");

    let agent = [selecting("agent", "agent"), daemon_set("agent")];
    let created = agent.clone().map(|object| ns.create(object));
    assert_eq!(self::gate(&ns, &agent).look().states(), ["pending", "pending"]);
    created[1].set_status(daemon_set_status(0, 0, 0));
    self::gate(&ns, &agent).look().assert_ready();
}

#[test]
fn a_claim_need_only_exist_if_it_waits_for_a_consumer_that_the_manifest_does_not_run() {
    let ns = Namespace::new();
    let class = json!({"provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"});
    ns.cluster.create(manifest("storage.k8s.io/v1", "StorageClass", &ns.name, class));
    let claim = |name: &str, class: &str| {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": {"storage": "1Gi"}}});
        manifest("v1", "PersistentVolumeClaim", name, json!({"spec": spec}))
    };
    let claims = [claim("spare", &ns.name), claim("used", &ns.name), claim("mistyped", "typo")];
    let created = claims.clone().map(|claim| ns.create(claim));
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "used"}}]);
    let user = deployment("web", 1).with_spec(json!({"template": {"spec": {"volumes": volumes}}}));
    let gate = gate(&ns, &[&claims[..], &[user]].concat());
    assert_eq!(gate.clone().look().states()[..3], ["ready", "pending", "pending"]);

    // An account that may not read classes goes by the claim's Events.
    let rules = [rule("", "persistentvolumeclaims", &["list"]), rule("", "events", &["list"])];
    let gate = gate.kubeconfig(&ns.account(&rules).kubeconfig());
    assert_eq!(gate.clone().look().states()[0], "pending");
    event(&ns, json!({"uid": created[0].json["metadata"]["uid"]}), "WaitForFirstConsumer", 1);
    assert_eq!(gate.look().states()[0], "ready");
}

#[test]
fn a_suspended_job_need_only_exist_unless_a_queue_is_to_start_it() {
    let ns = Namespace::new();
    let parked = job("parked").with_spec(json!({"suspend": true}));
    let queued = job("queued").with_spec(json!({"suspend": true})).labelled("kueue.x-k8s.io/queue-name=main");
    ns.create(parked.clone());
    ns.create(queued.clone());
    assert_eq!(gate(&ns, &[parked, queued]).look().states(), ["ready", "pending"]);
}

#[test]
fn a_kind_that_is_only_not_served_has_not_been_deleted() {
    let (ns, widgets) = (Namespace::new(), Crd { short_names: vec!["wid".into()], ..Crd::unique() });
    let definition = widgets.install(&ns.cluster);
    ns.create(widgets.object("main"));
    let kept = widgets.definition().with(json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}));
    let mut running = gate(&ns, &[kept.clone(), widgets.object("main")]).args(&["--for=deleted"]).start();
    running.wait_for_log(&["pending", "still there"]);
    let mut versions = kept["spec"]["versions"].clone();
    versions[0]["served"] = false.into();
    definition.patch(json!({"spec": {"versions": versions}}));
    running.wait_for_log(&["pending", "may hold objects"]);
    gate(&ns, &[kept, widgets.object("main")]).args(&["--for=deleted"]).look().assert_pending();
    let by_short_name = format!("wid.{}/main --for=deleted --assume-done-after=0", widgets.group);
    ns.gate(&by_short_name).start().wait_for_log(&["pending", "may hold objects"]);
}
