//! The summary says each thing once, and ends with what is wrong.

use std::time::Duration;

use crate::support::*;

const PULL_ERROR: &str = "failed to pull and unpack image \"shop:2\": not found";

fn manifest_gate(gate: Gate, objects: &[Value]) -> Gate {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    gate.without_env("WAIT_FOR").args(&["-f", "-"]).stdin(list.to_string()).text_logs()
}

#[track_caller]
fn summary(outcome: &Outcome) -> Vec<&str> {
    outcome.stderr.lines().skip_while(|line| !line.starts_with("readygate ")).collect()
}

fn pod_of(ns: &Namespace, owner: &Object, status: Value) {
    let labels = &owner.json["spec"]["template"]["metadata"]["labels"];
    let pod = pod(&format!("{}-0", owner.name())).with(json!({"metadata": {"labels": labels}}));
    ns.create_with_status(pod.owned_by(owner), status);
}

#[test]
fn the_worst_comes_last_and_a_pull_error_is_told_once() {
    let ns = Namespace::new();
    let settings = (0..30).map(|number| config_map(&format!("c{number}")));
    let objects: Vec<Value> = [job("migrate"), service("web"), job("seed")].into_iter().chain(settings).collect();
    let objects = [objects, vec![replica_set("web", 1)]].concat();
    let created: Vec<Object> = objects.iter().map(|object| ns.create(object.clone())).collect();
    pod_of(&ns, &created[33].set_status(replica_set_status(1, 0)), pod_waiting("ErrImagePull", PULL_ERROR));
    for job in [&created[0], &created[2]] {
        pod_of(
            &ns,
            &job.set_status(job_running()),
            pod_with_container(json!({"state": {"terminated": {"exitCode": 3}}})),
        );
    }
    for flags in [&["--timeout=3s"][..], &["--fail-stuck-after=1s"]] {
        let outcome = manifest_gate(ns.gate(""), &objects).args(flags).run().assert_code(1);
        let lines = summary(&outcome);
        let count = |words: &str| lines.iter().filter(|line| line.contains(words)).count();
        assert_eq!((count(PULL_ERROR), count("--explain=logs"), count("exit 3")), (1, 1, 2), "{lines:#?}");
        assert_eq!(lines[1], "  30 ready");
        assert!(
            lines[2].starts_with("  pending  service/web") && lines.last().unwrap().contains(PULL_ERROR),
            "{lines:#?}"
        );
        assert_contains(&outcome.target("service/web")["causes"].to_string(), &["not found"]);
    }
}

#[test]
fn a_slow_target_says_when_it_turned_ready() {
    let ns = Namespace::new();
    let objects: Vec<Value> = (0..30).map(|number| config_map(&format!("c{number}"))).collect();
    objects[1..].iter().for_each(|object| drop(ns.create(object.clone())));
    let mut gate = manifest_gate(ns.gate(""), &objects).start();
    gate.wait_for_log(&["pending", "configmap/c0"]);
    std::thread::sleep(Duration::from_millis(1500));
    ns.create(objects[0].clone());
    let outcome = gate.assert_passes();
    let seconds = |target: &str| outcome.target(target)["readySeconds"].as_f64().unwrap();
    assert!(
        seconds("/c1") + 1.4 < seconds("/c0") && seconds("/c0") <= outcome.report["elapsedSeconds"].as_f64().unwrap()
    );
    let lines = summary(&outcome);
    assert!(
        lines[1].starts_with("  ready    configmap/c0: exists (after ") && lines[2] == "  and 29 more ready",
        "{lines:#?}"
    );
    assert_eq!(ns.gate("cm/absent").look().target("absent").get("readySeconds"), None);
}

#[test]
fn a_long_check_is_said_once_a_line_unless_it_tells_targets_apart() {
    let ns = Namespace::new();
    ns.create(service("web"));
    let target = |field: &str| format!("svc/web --for=jsonpath={{.status.loadBalancer.ingress[0].{field}}}\n");
    let alone = ns.gate(&target("ip")).text_logs().look();
    assert_eq!(summary(&alone)[1], "  pending  service/web: {.status.loadBalancer.ingress[0].ip} is not set");
    alone.target("--for='jsonpath=");
    let both = ns.gate(&(target("ip") + &target("hostname"))).text_logs().look();
    assert_contains(&summary(&both).concat(), &[".ip}': ", ".hostname}': "]);
}

#[test]
fn more_replicas_than_desired_are_no_fraction() {
    let ns = Namespace::new();
    ns.create_with_status(deployment("web", 1), deployment_status(2, 1, 2));
    assert_contains(&ns.gate("deploy/web").look().reasons(), &["2 replicas available (1 desired), 1 old replica"]);
}

#[test]
fn a_manifest_of_which_nothing_is_there_asks_about_the_namespace() {
    let ns = Namespace::new();
    let objects = [job("a"), job("b"), config_map("c"), manifest("v1", "Namespace", &ns.name, json!({}))];
    let said = |level: &str| manifest_gate(ns.gate(""), &objects).env("WAIT_EXPLAIN", level).look().stderr;
    for said in [said("pods"), said("off")] {
        assert_eq!((said.matches("the same -n").count(), said.matches("TTL").count()), (1, 0), "{said}");
        assert_contains(said.lines().last().unwrap(), &["the same -n", "context test"]);
    }
    ns.create(config_map("c"));
    let said = said("pods");
    assert_eq!((said.matches("the same -n").count(), said.matches("TTL").count()), (0, 1), "{said}");
    ns.create(config_map("part-1"));
    assert_contains(&ns.gate("cm/part-2").look().causes(), &["did you mean configmap/part-1"]);
    assert_lacks(&ns.gate("cm/part-1\ncm/part-2").look().causes(), &["did you mean"]);
}

#[test]
fn pods_of_one_name_in_two_namespaces_each_have_their_cause() {
    let targets = ["one", "two"].map(|image| {
        let ns = Namespace::new();
        let web = ns.create_with_status(replica_set("web", 1), replica_set_status(1, 0));
        pod_of(&ns, &web, pod_waiting("ErrImagePull", &format!("no image {image}")));
        format!("rs/web -n {}\n", ns.name)
    });
    let outcome = Namespace::new().gate(&targets.concat()).text_logs().timeout("3s").run();
    assert_contains(&summary(&outcome).concat(), &["no image one", "no image two"]);
}
