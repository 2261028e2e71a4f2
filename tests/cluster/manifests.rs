//! `-f`, against objects in the cluster.

use crate::support::*;

fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

fn with_manifest(gate: Gate, objects: &[Value]) -> Gate {
    gate.without_env("WAIT_FOR").args(&["-f", "-"]).stdin(list(objects))
}

fn gate(ns: &Namespace, objects: &[Value]) -> Gate {
    with_manifest(ns.gate(""), objects)
}

#[track_caller]
fn kubectl(ns: &Namespace, verb: &str, manifest: &str) {
    ns.gate("").kubectl(&[verb, "-f", "-"]).stdin(manifest).run().assert_code(0);
}

fn ingress(name: &str) -> Value {
    let backend = json!({"service": {"name": name, "port": {"number": 80}}});
    manifest("networking.k8s.io/v1", "Ingress", name, json!({"spec": {"defaultBackend": backend}}))
}

#[test]
fn the_cluster_decides_and_not_the_status_in_the_manifest() {
    let ns = Namespace::new();
    let claimed = deployment("db", 1).with(json!({"status": deployment_status(1, 1, 1)}));
    let objects = [claimed, ingress("web"), secret("login", json!({"password": "hunter2"}))];
    let db = ns.create_with_status(deployment("db", 1), deployment_status(1, 1, 0));
    let mut gate = gate(&ns, &objects).start();
    gate.wait_for_reason("ingress/web", "pending", "not found");

    kubectl(&ns, "apply", &list(&objects[1..]));
    gate.wait_for_reason("ingress/web", "ready", "exists, which is enough");
    gate.assert_waits("deployment/db");
    let outcome = gate.assert_passes_on(&db.set_status(deployment_status(1, 1, 1)));
    assert_lacks(&outcome.everything(), &["hunter2", "aHVudGVyMg"]);
}

#[test]
fn a_rule_applies_to_a_manifests_objects() {
    let ns = Namespace::new();
    ns.create(ingress("web"));
    ns.create(deployment("db", 1));
    let rules = "[{kind: Ingress, for: ready}, {kind: Deployment, for: exists}]";
    let outcome = gate(&ns, &[ingress("web"), deployment("db", 1)]).env("WAIT_RULES", rules).look();
    assert_eq!(outcome.states(), ["pending", "ready"]);
}

#[test]
fn a_hook_must_be_ready_only_while_it_is_there() {
    let ns = Namespace::new();
    let hook = |object: Value| object.annotated("helm.sh/hook", "post-install");
    let objects = [hook(job("migrate")), hook(pod("seed")), job("test").annotated("helm.sh/hook", "test")];
    ns.create_with_status(job("test"), job_failed("BackoffLimitExceeded"));
    assert_contains(&gate(&ns, &objects).look().assert_ready().reasons(), &["not there, which is enough for a hook"]);

    let seed = ns.create(pod("seed"));
    let mut running = gate(&ns, &objects).start();
    running.assert_waits("pod/seed");
    seed.delete();
    running.assert_passes();

    ns.create_with_status(job("migrate"), job_failed("BackoffLimitExceeded"));
    gate(&ns, &objects).run().assert_failed();
}

#[test]
fn a_deletion_ends_with_a_kind_that_has_gone_and_spares_what_helm_keeps() {
    let (ns, crd) = (Namespace::new(), Crd::unique());
    let definition = crd.install(&ns.cluster);
    let widget = ns.create(crd.object("a").with(json!({"metadata": {"finalizers": ["example.com/hold"]}})));
    let kept = config_map("kept").annotated("helm.sh/resource-policy", "keep");
    ns.create(kept.clone());
    let deleted = gate(&ns, &[crd.definition(), crd.object("a"), kept]).args(&["--for=deleted"]);

    definition.delete();
    let mut running = deleted.clone().start();
    running.wait_for_reason(&format!("{}/a", crd.full_name()), "pending", "example.com/hold");
    widget.drop_finalizers();
    running.assert_passes();
    assert_eq!(deleted.run().assert_ready().targets().len(), 2);
}

#[test]
fn the_roles_that_rbac_prints_suffice_for_the_wait() {
    let (ns, elsewhere) = (Namespace::new(), Namespace::new());
    let custom =
        |kind: &str, namespaced| Crd { namespaced, ..Crd::new(kind, &Crd::unique().group) }.installed(&ns.cluster);
    let (defined, policy, issuer) = (custom("Zone", false), custom("Policy", true), custom("ClusterIssuer", false));
    let place = |object: Value, ns: &Namespace| object.with(json!({"metadata": {"namespace": ns.name}}));
    let exists = |object: Value| object.annotated("readygate/for", "exists");
    let mut objects = vec![
        place(manifest("rbac.authorization.k8s.io/v1", "ClusterRole", &unique("role"), json!({})), &ns),
        place(secret("login", json!({})), &elsewhere),
        place(exists(defined.object("a")), &ns),
        exists(policy.object("b")),
        exists(issuer.object("c")),
        ingress("web"),
        service("web"),
    ];
    // Enough to share a read, which a Role of names does not allow.
    objects.extend((0..9).map(|number| config_map(&format!("part-{number}"))));
    let own = Gate::command(&["rbac", "--service-account=gate", "-n", &ns.name]);
    for object in &objects {
        let is_namespaced = !["ClusterRole", "Zone", "ClusterIssuer"].contains(&object["kind"].as_str().unwrap());
        match object["metadata"]["namespace"].is_string() {
            _ if !is_namespaced => ns.cluster.create(object.clone().with(json!({"metadata": {"namespace": null}}))),
            true => ns.cluster.create(object.clone()),
            false => ns.create(object.clone()),
        };
    }
    objects.extend([defined.definition(), deployment("db", 1)]);
    let db = ns.create(deployment("db", 1));
    ns.create(endpoint_slice("web-1", "web", &[endpoint(1, true)]));

    let printed = with_manifest(own, &objects).run().assert_code(0);
    assert_contains(&printed.stderr, &["guessed", &format!("{} (namespaced)", policy.full_name())]);
    let account = ns.account_named("gate");
    kubectl(&ns, "apply", &printed.stdout);
    let mut gate = with_manifest(account.gate(""), &objects).start();
    gate.assert_waits("deployment/db");
    assert_lacks(&gate.assert_passes_on(&db.set_status(deployment_status(1, 1, 1))).stderr, &["polling"]);
    assert!(!account.is_allowed(Some(&elsewhere.name), &rule("", "secrets", &["list"])));
}

#[test]
fn a_large_manifest_takes_few_requests_and_few_lines() {
    let ns = Namespace::new();
    let mut objects: Vec<Value> = (0..60).map(|number| config_map(&format!("part-{number}"))).collect();
    objects.iter().for_each(|object| drop(ns.create(object.clone())));
    let account = ns.account(&[read_everything()]);
    let passed = with_manifest(account.gate(""), &objects).text_logs().run().assert_ready();
    assert!(passed.stderr.lines().count() <= 4, "{passed}");
    assert!(account.requests().len() <= 3);

    objects.push(job("migrate"));
    ns.create_with_status(job("migrate"), job_failed("BackoffLimitExceeded"));
    let failed = gate(&ns, &objects).text_logs().run().assert_failed();
    assert_contains(&failed.stderr, &["job/migrate: BackoffLimitExceeded"]);
    let looked = gate(&ns, &objects).text_logs().look().assert_failed();
    assert_contains(&looked.stderr, &["  60 ready"]);
    assert_lacks(&looked.stderr, &["part-"]);
    assert_eq!(looked.objects().len(), 61);
}

fn deployer(ns: &Namespace) -> Account {
    ns.account(&[rule("", "*", &["*"]), rule("apps", "*", &["*"])])
}

#[test]
fn without_endpoint_slices_a_service_goes_by_its_workloads() {
    // So many share one read.
    side_by_side([1, 8], |count| {
        let ns = Namespace::new();
        let services = (0..count).map(|it| service(&format!("s{it}")).with_spec(json!({"selector": {"app": "web"}})));
        let objects: Vec<Value> = services.chain([deployment("web", 1)]).collect();
        let web = objects.iter().map(|object| ns.create(object.clone())).collect::<Vec<Object>>().remove(count);
        let mut gate = with_manifest(deployer(&ns).gate(""), &objects).start();
        gate.wait_for_reason("service/s0", "pending", "no workload with a ready Pod");
        let outcome = gate.assert_passes_on(&web.set_status(deployment_status(1, 1, 1)));
        assert_eq!(outcome.warnings().matches("endpointslices").count(), 1, "{outcome}");
    });
}

#[test]
fn without_endpoint_slices_a_service_for_one_replica_goes_by_its_stateful_set() {
    let ns = Namespace::new();
    ns.create_with_status(stateful_set("db", 2), stateful_set_status(2, 2, 2));
    for (name, selector, state) in [
        ("a", json!({"statefulset.kubernetes.io/pod-name": "db-1"}), "ready"),
        ("b", json!({"app": "db", "apps.kubernetes.io/pod-index": "0"}), "ready"),
        ("c", json!({"statefulset.kubernetes.io/pod-name": "db-2"}), "unknown"),
        ("d", json!({"app": "cache", "apps.kubernetes.io/pod-index": "0"}), "unknown"),
    ] {
        let spec = json!({"spec": {"selector": selector, "ports": [{"port": 80}]}});
        let objects = [manifest("v1", "Service", name, spec), stateful_set("db", 2)];
        ns.create(objects[0].clone());
        assert_eq!(with_manifest(deployer(&ns).gate(""), &objects).look().states(), [state, "ready"], "{name}");
        let from_two = [objects[0].clone(), stateful_set("db", 2).with_spec(json!({"ordinals": {"start": 2}}))];
        let state = if name == "c" { "ready" } else { "unknown" };
        assert_eq!(with_manifest(deployer(&ns).gate(""), &from_two).look().states()[0], state, "{name}");
    }
}

#[test]
fn endpoints_decide_again_once_they_may_be_read_and_where_no_workload_can() {
    let ns = Namespace::new();
    let (account, typo) = (deployer(&ns), service("typo").with_spec(json!({"clusterIP": null})));
    let objects = [service("web"), deployment("web", 1), config_map("late")];
    kubectl(&ns, "apply", &list(&[service("web"), typo.clone()]));
    ns.create_with_status(deployment("web", 1), deployment_status(1, 1, 1));
    assert_eq!(with_manifest(account.gate(""), &[typo, deployment("web", 1)]).look().states(), ["unknown", "ready"]);
    assert_eq!(account.gate("svc/web").look().states(), ["unknown"]);

    let mut gate = with_manifest(account.gate(""), &objects).start();
    gate.wait_for_state("service/web", "ready");
    account.grant(&[rule("discovery.k8s.io", "endpointslices", &["list", "watch"])]);
    std::thread::sleep(std::time::Duration::from_secs(1));
    ns.create(config_map("late"));
    gate.wait_for_reason("service/web", "pending", "no usable endpoint");
    gate.assert_still_running();
}

#[test]
fn two_gates_share_an_account_by_naming_their_roles() {
    let ns = Namespace::new();
    let account = ns.account_named("shared");
    for (name, target) in [("123", "cm/a"), ("true", "cm/b")] {
        ns.create(config_map(&target[3..]));
        let rbac = ["rbac", "--service-account", &account.user(), "--name", name, target];
        kubectl(&ns, "apply", &Gate::command(&rbac).run().assert_code(0).stdout);
    }
    account.gate("cm/a\ncm/b").run().assert_ready();
    ns.gate("role/123\nrolebinding/true").look().assert_ready();
}
