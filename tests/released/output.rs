//! What programs read keeps every field: the report, JSON log lines and `judge -o json`.

use crate::stored::{self, assert_kept, losses};
use crate::support::*;

/// These differ from run to run, or are worded for people.
const LOOSE: [&str; 10] =
    ["elapsedSeconds", "time", "uid", "resourceVersion", "namespace", "reason", "causes", "cause", "error", "message"];

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn stored_json(name: &str) -> Vec<Value> {
    json_lines(&stored::read(&format!("output/{name}")))
}

/// A run that ends with a target in each state. `url` must hold.
fn failed_run(url: &str) -> Outcome {
    let ns = Namespace::new();
    ns.create_with_status(deployment("db", 3).labelled("app=db,tier=data"), deployment_status(3, 3, 1));
    // With no labels of its own, a Job is given some that hold its uid.
    let migrate = ns.create_with_status(job("migrate").labelled("step=migrate"), job_running());
    let exit = json!({"name": "main", "image": "localhost/app:test", "state": {"terminated": {"exitCode": 3}}});
    let labels = &migrate.json["spec"]["template"]["metadata"]["labels"];
    let attempt = run_once_pod("migrate-1").with(json!({"metadata": {"labels": labels}})).owned_by(&migrate);
    ns.create_with_status(attempt, pod_failed("Error").with(json!({"containerStatuses": [exit]})));
    let account = ns.account(&["jobs", "deployments", "pods", "events"].map(|kind| rule("*", kind, &["*"])));
    account.grant_in(None, &[rule("", "namespaces", &["list", "watch"])]);

    let mut gate = account.gate(&format!("job/migrate\ndeploy -l app=db\nns/default\nsecret/refused\n{url}")).start();
    for (target, state) in [("job/", "pending"), ("app=db", "pending"), ("namespace/", "ready"), (url, "ready")] {
        gate.wait_for_state(target, state);
    }
    gate.wait_for_state("secret/", "unknown");
    migrate.set_status(job_failed("BackoffLimitExceeded"));
    gate.finish().assert_failed()
}

#[test]
fn the_report_and_the_log_of_a_failure() {
    let server = HttpServer::start(200, "");
    let outcome = failed_run(&server.url("/healthz"));
    let mut report = stored_json("failed.json").remove(0);
    // The port is never the same twice.
    report["targets"][4]["target"] = json!(server.url("/healthz"));
    assert_kept("report", &report, &outcome.report, &LOOSE);

    // log.jsonl has one line of each sort from the same run.
    let log = outcome.log();
    for line in stored_json("log.jsonl") {
        let is_kept = log.iter().any(|current| losses("", &line, current, &LOOSE).is_empty());
        assert!(is_kept, "no line like {line} in:\n{}", outcome.stderr);
    }
}

#[test]
fn the_report_of_an_error() {
    let outcome = Gate::waiting_for("job/a --for nonsense").env("WAIT_REPORT", "-").run().assert_code(1);
    assert_kept("report", &stored_json("error.json")[0], &json_lines(&outcome.stdout)[0], &LOOSE);
}

#[test]
fn the_lines_of_judge() {
    let outcome = Gate::command(&["judge", "-o", "json"]).stdin(stored::read("output/objects.yaml")).run();
    let current = json_lines(&outcome.assert_code(1).stdout);
    assert_kept("judge", &stored_json("judge.jsonl").into(), &current.into(), &["reason"]);
}
