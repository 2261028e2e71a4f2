//! What programs read keeps every field. A wait for `NAME.txt` gives the report `NAME.json`, and a line like each of
//! `NAME.log`. `judge -o json` makes `NAME.judged` of `NAME.yaml`.

use crate::compare::{assert_judged_as, assert_kept, json_lines, losses};
use crate::files::{self, beside};
use crate::objects::{items, text};
use crate::support::*;

/// These differ from run to run, or are worded for people.
const LOOSE: [&str; 10] =
    ["elapsedSeconds", "time", "uid", "resourceVersion", "namespace", "reason", "causes", "cause", "error", "message"];

/// In the stored files, this stands for a server whose port is never the same twice.
const SERVER: &str = "http://127.0.0.1:40563";

/// Has something in each state. Returns an account that may not read Secrets, and a Job that is about to fail.
fn scene(ns: &Namespace) -> (Account, Object) {
    ns.create_with_status(deployment("db", 3).labelled("app=db,tier=data"), deployment_status(3, 3, 1));
    ns.create(config_map("c1"));
    // With no labels of its own, a Job is given some that hold its uid.
    let migrate = ns.create_with_status(job("migrate").labelled("step=migrate"), job_running());
    let exit = json!({"name": "main", "image": "localhost/app:test", "state": {"terminated": {"exitCode": 3}}});
    let labels = &migrate.json["spec"]["template"]["metadata"]["labels"];
    let attempt = run_once_pod("migrate-1").with(json!({"metadata": {"labels": labels}})).owned_by(&migrate);
    ns.create_with_status(attempt, pod_failed("Error").with(json!({"containerStatuses": [exit]})));
    let kinds = ["jobs", "deployments", "configmaps", "pods", "events"];
    let account = ns.account(&kinds.map(|kind| rule("*", kind, &["*"])));
    account.grant_in(None, &[rule("", "namespaces", &["list", "watch"])]);
    (account, migrate)
}

#[test]
fn reports_and_logs_keep_every_field() {
    let server = HttpServer::start(200, "");
    for file in files::inputs("reports", &["txt"]) {
        let ns = Namespace::new();
        let read = |ending| files::read(&beside(&file, ending)).replace(SERVER, &server.url(""));
        let (account, migrate) = scene(&ns);
        let mut gate = files::with_edited_copies(account.gate(&read("txt")), |text| text).start();
        let report: Value = serde_json::from_str(&read("json")).unwrap();
        for target in items(&report["targets"]) {
            let state = text(&target["state"]);
            gate.wait_for_state(text(&target["target"]), if state == "failed" { "pending" } else { state });
        }
        migrate.set_status(job_failed("BackoffLimitExceeded"));
        let outcome = gate.finish().assert_outcome(text(&report["outcome"]));
        assert_kept(&beside(&file, "json"), &report, &outcome.report, &LOOSE);

        let log = outcome.log();
        for line in json_lines(&read("log")) {
            let is_kept = log.iter().any(|current| losses("", &line, current, &LOOSE).is_empty());
            assert!(is_kept, "{file}: no line like {line} in:\n{}", outcome.stderr);
        }
    }
}

#[test]
fn the_lines_of_judge_keep_every_field() {
    for file in files::inputs("reports", &["yaml"]) {
        let outcome = Gate::command(&["judge", "-o", "json"]).stdin(files::read(&file)).run();
        assert_judged_as(&beside(&file, "judged"), &outcome.stdout);
    }
}
