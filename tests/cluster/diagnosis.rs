//! Every distinct cause appears in the summary, or is counted there.

use crate::support::*;

/// A Deployment with the label `tier=web` whose only Pod has this status, if it has a Pod.
fn broken(ns: &Namespace, name: &str, pod_status: Option<Value>) -> Object {
    if let Some(status) = pod_status {
        let replica_set = ns.create(replica_set(&format!("{name}-abc"), 1));
        let labels = format!("app={name},tier=web,pod-template-hash=abc");
        ns.create_with_status(pod(&format!("{name}-abc-1")).labelled(&labels).owned_by(&replica_set), status);
    }
    ns.create_with_status(deployment(name, 1).labelled("tier=web"), deployment_status(1, 1, 0))
}

/// The causes of a search that had the time to end, which a loaded machine may not give the first.
fn causes(gate: Gate) -> String {
    eventually("a whole search", || Some(gate.clone().look().causes()).filter(|it| !it.contains("not looked into")))
}

#[test]
fn each_of_six_broken_deployments_is_explained() {
    let ns = Namespace::new();
    broken(&ns, "a", Some(pod_crashing(41)));
    broken(&ns, "b", Some(pod_waiting("ErrImagePull", "no such tag")));
    broken(&ns, "c", Some(pod_waiting("CreateContainerConfigError", "secret \"one\" not found")));
    broken(&ns, "d", Some(pod_waiting("CreateContainerConfigError", "secret \"two\" not found")));
    broken(&ns, "e", None).patch(json!({"spec": {"paused": true}})).set_status(deployment_status(0, 0, 0));
    let refusal = condition("ReplicaFailure", "True", "FailedCreate").with(json!({"message": "no PriorityClass"}));
    broken(&ns, "f", None).set_status(json!({"conditions": [refusal]}));

    let of_pods = ["exit 41", "no such tag", "\"one\" not found", "\"two\" not found"];
    for target in ["deploy -l tier=web", "all -l tier=web"] {
        let causes = causes(ns.gate(target));
        assert_contains(&causes, &of_pods);
        assert_contains(&causes, &["deployment/e: 0 of 1", "paused", "deployment/f: FailedCreate: no PriorityClass"]);
        assert!(causes.find("deployment/b:") < causes.find("no such tag"), "{causes}");
        assert!(causes.find("no such tag") < causes.find("deployment/c:"), "{causes}");
    }
    assert_contains(&causes(ns.gate("pod -l tier=web")), &of_pods);
}

#[test]
fn what_finds_no_room_is_counted() {
    let ns = Namespace::new();
    (0..25).for_each(|number| drop(broken(&ns, &format!("web{number}"), Some(pod_crashing(number + 1)))));
    assert_contains(&causes(ns.gate("deploy -l tier=web")), &["and 5 more blockers"]);
    assert_contains(&causes(ns.gate("pod -l tier=web")), &["5 more Pods with other troubles"]);
}

#[test]
fn blockers_of_a_kind_with_no_pods_are_named_too() {
    let ns = Namespace::new();
    ns.create(config_map("a").labelled("part=x").with(json!({"data": {"done": "no"}})));
    ns.create(config_map("b").labelled("part=x"));
    assert_contains(&causes(ns.gate("cm -l part=x --for=jsonpath={.data.done}=yes")), &["configmap/a", "configmap/b"]);
}

#[test]
fn a_deployment_is_not_blamed_for_the_pods_of_others() {
    let ns = Namespace::new();
    broken(&ns, "web", Some(pod_waiting("ErrImagePull", "no such tag")));
    let (migrate, canary) = (ns.create(job("migrate")), ns.create(replica_set("web-canary-def", 1)));
    ns.create_with_status(pod("migrate-1").labelled("app=web").owned_by(&migrate), pod_crashing(3));
    ns.create_with_status(pod("canary-1").labelled("app=web,pod-template-hash=def").owned_by(&canary), pod_crashing(4));
    let causes = causes(ns.gate("deploy/web"));
    assert_contains(&causes, &["pod/web-abc-1"]);
    assert_lacks(&causes, &["migrate", "canary"]);
}

#[test]
fn an_exit_code_alone_points_to_the_log_and_a_long_message_keeps_its_lines() {
    let ns = Namespace::new();
    broken(&ns, "terse", Some(pod_crashing(1)));
    assert_contains(&causes(ns.gate("deploy/terse")), &["exit 1\n", "--explain=logs"]);

    let mut status = pod_crashing(1);
    let trace = format!("Error: no such table\n{}", "    at run (app.js:1)\n".repeat(40));
    status["containerStatuses"][0]["lastState"]["terminated"]["message"] = json!(trace);
    broken(&ns, "wordy", Some(status));
    let causes = causes(ns.gate("deploy/wordy"));
    assert_contains(&causes, &["exit 1\nmessage of main: Error: no such table\n", "38 more lines"]);
    assert_lacks(&causes, &["--explain=logs"]);
}

#[test]
fn a_pass_tells_of_restarts() {
    let ns = Namespace::new();
    let running = json!({"ready": true, "restartCount": 2, "lastState": {"terminated": {"exitCode": 7}}});
    let web = broken(&ns, "web", Some(pod_with_container(running).with(pod_ready())));
    ns.create_with_status(pod("first").labelled("tier=web"), pod_ready());
    let said = ["pod/web-abc-1: ", "container main has restarted 2 times, last exit 7"];
    web.set_status(deployment_status(1, 1, 1));
    for target in ["pod/web-abc-1", "pod -l tier=web", "deploy/web"] {
        assert_contains(&ns.gate(target).env("WAIT_SETTLE", "1s").text_logs().run().assert_ready().stderr, &said);
    }
}
