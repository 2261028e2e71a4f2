//! Whole lines of kubectl's, with `readygate` in its place.

use crate::*;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn bare(ns: &Namespace) -> Gate {
    Gate::command(&[]).kubeconfig(&ns.kubeconfig()).env("WAIT_LOG_FORMAT", "json")
}

#[test]
fn rollout_status_waits_for_the_same_objects() {
    let ns = Namespace::new();
    let web = deployment("web", 2).labelled("app=web");
    let gate = bare(&ns).file("web.json", web.to_string());
    let web = ns.create_with_status(web, deployment_status(2, 2, 1));
    let lines = [
        "rollout status deploy/web".to_owned(),
        "rollout status deployment web --timeout=0".to_owned(),
        "rollout status deployments".to_owned(),
        "rollout status deploy -l app=web --timeout 0s".to_owned(),
        "rollout status -f web.json -w".to_owned(),
        format!("-n {} rollout --timeout=2m status deployment.apps/web", ns.name),
    ];
    let start = |line: &String| {
        // Each has a folder of its own for its output.
        let gate = || bare(&ns).file("web.json", std::fs::read(gate.path("web.json")).unwrap());
        let (mut theirs, mut ours) = (gate().kubectl(&words(line)).start(), gate().args(&words(line)).start());
        ours.assert_waits("deployment");
        assert!(theirs.is_running(), "kubectl {line}: {}", theirs.stderr());
        [theirs, ours]
    };
    let running: Vec<RunningGate> = lines.iter().flat_map(start).collect();
    let once = words("rollout status deploy/web --watch=false");
    assert_contains(&gate.kubectl(&once).run().stdout, &["1 of 2 updated replicas"]);
    assert_contains(&gate.clone().args(&once).run().assert_code(1).stderr, &["looking once", "1 of 2 replicas"]);

    web.set_status(deployment_status(2, 2, 2));
    running.into_iter().for_each(|waiting| drop(waiting.finish().assert_code(0)));
    gate.args(&once).run().assert_code(0);
}

#[test]
fn wait_takes_files_and_patterns() {
    let ns = ready_namespace();
    let gate = bare(&ns).file("deploy/a.yaml", config_map("settings").to_string());
    let gate = gate.file("deploy/b.json", config_map("absent").to_string());
    for (line, code) in [
        ("wait --for=jsonpath={.kind}=ConfigMap -f deploy/a.yaml --timeout=0", 0),
        ("wait --for=jsonpath={.apiVersion}=v1 -f deploy/*.yaml --timeout=0", 0),
        ("wait --for=jsonpath={.apiVersion}=v1 -f deploy/?.* --timeout=0", 1),
        ("wait --for=delete -f deploy/*.yml --timeout=0", 1),
    ] {
        gate.kubectl(&words(line)).run().assert_code(code);
        gate.clone().args(&words(line)).run().assert_code(code);
    }
    gate.env("WAIT_FOR", "wait --for=create -f deploy/a.yaml").look().assert_code(0);
}

#[test]
fn the_kind_of_a_listed_or_watched_object_can_be_checked() {
    let ns = Namespace::new();
    ns.create_with_status(deployment("web", 1).labelled("app=web"), deployment_status(1, 1, 1));
    for check in ["jsonpath={.kind}=Deployment", "jsonpath={.apiVersion}=apps/v1"] {
        bare(&ns).kubectl(&["wait", "deploy", "-lapp=web", "--for", check, "--timeout=0"]).run().assert_code(0);
        ns.gate(&format!("deploy -l app=web --fail-on={check}")).run().assert_failed();
    }
    let mut gate = ns.gate("cm/late --for=jsonpath={.metadata.name} --fail-on=jsonpath={.kind}=ConfigMap").start();
    gate.assert_waits("configmap/late");
    ns.create(config_map("late"));
    gate.finish().assert_failed();
}

#[test]
fn a_role_may_have_any_name() {
    let ns = Namespace::new();
    let names = ["view only", "a,b", "team=shop", r"a\b?#"];
    let role = |name: &str| manifest("rbac.authorization.k8s.io/v1", "Role", name, json!({}));
    let gate = bare(&ns).file("roles.json", names.map(|name| role(name).to_string()).concat());
    gate.kubectl(&words("apply -f roles.json")).run().assert_code(0);
    gate.clone().args(&words("-f roles.json")).look().assert_code(0);
    gate.clone().args(&words("-f roles.json --for=delete")).look().assert_code(1);

    let named =
        |verbs: &[&str]| rule("rbac.authorization.k8s.io", "roles", verbs).with(json!({"resourceNames": names}));
    for verbs in [&["list", "watch"][..], &["get"]] {
        gate.clone()
            .kubeconfig(&ns.account(&[named(verbs)]).kubeconfig())
            .args(&words("-f roles.json"))
            .look()
            .assert_code(0);
    }
}
