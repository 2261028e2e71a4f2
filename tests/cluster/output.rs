//! Logs, the closing summary and the report.

use crate::support::*;

fn namespace_with_one_blocker() -> (Namespace, Object) {
    let ns = Namespace::new();
    ns.create(config_map("settings"));
    let db = ns.create_with_status(deployment("db", 3).labelled("app=db"), deployment_status(3, 3, 1));
    (ns, db)
}

#[test]
fn the_report_on_standard_output_is_an_inventory() {
    let (ns, db) = namespace_with_one_blocker();
    let outcome = ns.gate("deploy -l app=db").env("WAIT_REPORT", "-").look().assert_code(1);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((&report["version"], &report["outcome"]), (&json!(1), &json!("timeout")));
    assert!(report["elapsedSeconds"].is_number());
    let target = &report["targets"][0];
    assert_eq!((&target["target"], &target["state"]), (&json!("deployment -l app=db"), &json!("pending")));
    assert!(target["reason"].is_string() && target["causes"].is_array(), "{target}");
    let reason = target["objects"][0]["reason"].as_str().unwrap();
    assert_contains(reason, &["1 of 3"]);
    let expected = json!([{
        "group": "apps", "version": "v1", "kind": "Deployment", "namespace": ns.name, "name": "db", "uid": db.uid(),
        "resourceVersion": db.resource_version(), "labels": {"app": "db"}, "state": "pending", "reason": reason,
    }]);
    assert_eq!(target["objects"], expected);
}

#[test]
fn a_kind_read_as_metadata_keeps_its_own_name_in_the_report() {
    let (ns, _) = namespace_with_one_blocker();
    let outcome = ns.gate("cm/settings").run().assert_ready();
    let object = outcome.objects()[0];
    assert_eq!([&object["group"], &object["version"], &object["kind"]], ["", "v1", "ConfigMap"]);
}

#[test]
fn an_earlier_report_is_replaced_whole() {
    let (ns, _) = namespace_with_one_blocker();
    ns.gate("cm/settings").file("report.json", "x".repeat(100_000)).run().assert_ready();
}

#[test]
fn an_unwritable_report_is_logged_and_leaves_the_verdict() {
    let (ns, _) = namespace_with_one_blocker();
    let outcome = ns.gate("cm/settings").env("WAIT_REPORT", "no-such-folder/report.json").run().assert_code(0);
    assert_contains(&outcome.stderr, &["no-such-folder/report.json"]);
}

#[test]
fn json_logs_have_one_object_a_line() {
    let (ns, _) = namespace_with_one_blocker();
    let outcome = ns.gate("deploy/db").env("WAIT_LOG_LEVEL", "trace").env("WAIT_TIMEOT", "1").look().assert_pending();
    let log = outcome.log();
    for line in &log {
        assert!(["time", "level", "message"].iter().all(|key| line[key].is_string()), "{line}");
    }
    let is_about_db = |line: &Value| line["target"] == "deployment/db" && line["state"] == "pending";
    assert!(log.iter().any(|line| is_about_db(line) && line["reason"].is_string()), "{outcome}");
    assert_contains(&outcome.stderr, &["/apis/apps/v1/namespaces/"]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_line_is_logged_only_when_the_state_or_the_reason_changes() {
    let (ns, db) = namespace_with_one_blocker();
    let mut gate = ns.gate("deploy/db").text_logs().start();
    gate.wait_for_log(&["deployment/db", "pending", "1 of 3"]);
    for number in 0..10 {
        db.patch(json!({}).labelled(&format!("touched={number}")));
    }
    db.set_status(deployment_status(3, 3, 2));
    gate.wait_for_log(&["deployment/db", "pending", "2 of 3"]);
    // A slow machine may add a reminder.
    assert!(gate.stderr().matches("1 of 3").count() <= 2, "{}", gate.stderr());
}

#[test]
fn a_long_wait_is_reminded_of_what_is_pending() {
    let (ns, _) = namespace_with_one_blocker();
    let mut gate = ns.gate("deploy/db").text_logs().start();
    gate.wait_for_log(&["deployment/db", "1 of 3"]);
    gate.skip_log();
    gate.wait_for_log(&["deployment/db", "1 of 3"]);
    gate.assert_still_running();
}

#[test]
fn the_error_level_is_silent_on_success_but_not_on_failure() {
    let (ns, _) = namespace_with_one_blocker();
    assert_eq!(ns.gate("cm/settings").env("WAIT_LOG_LEVEL", "error").run().assert_ready().stderr, "");
    assert_contains(&ns.gate("deploy/db").env("WAIT_LOG_LEVEL", "error").look().stderr, &["deployment/db", "1 of 3"]);
}

#[test]
fn text_from_the_cluster_cannot_forge_a_line_or_steer_a_terminal() {
    let ns = Namespace::new();
    let mut status = job_failed("BackoffLimitExceeded");
    for condition in status["conditions"].as_array_mut().unwrap() {
        condition["message"] = json!("oops\nFORGED all targets are ready\r\u{1b}[2J\u{7}\u{9b}0m");
    }
    ns.create_with_status(job("migrate"), status);
    let outcome = ns.gate("job/migrate").text_logs().run().assert_failed();
    assert_contains(&outcome.stderr, &["oops"]);
    assert!(!outcome.stderr.contains(|c: char| c.is_control() && c != '\n'), "{:?}", outcome.stderr);
    assert!(outcome.stderr.lines().all(|line| !line.contains("FORGED") || line.contains("oops")), "{outcome}");
}

#[test]
fn judge_gives_the_gates_verdicts_on_what_kubectl_prints() {
    let (ns, _) = namespace_with_one_blocker();
    ns.create_with_status(job("migrate"), job_complete());
    let live = ns.gate("deploy/db\njob/migrate\ncm/settings").look().assert_pending();
    let verdict = |entry: &Value| ["kind", "namespace", "name", "state", "reason"].map(|key| entry[key].clone());
    for format in ["yaml", "json"] {
        let get = ["get", "deploy/db", "job/migrate", "cm/settings", "--namespace", &ns.name, "--output", format];
        let printed = ns.cluster.kubectl().args(get).output().unwrap().stdout;
        let judged = Gate::command(&["judge", "-o", "json"]).stdin(printed).run().assert_code(1).stdout;
        let judged: Vec<_> = judged.lines().map(|line| verdict(&serde_json::from_str(line).unwrap())).collect();
        let expected = ["deployment/", "job/", "configmap/"].map(|target| verdict(&live.target(target)["objects"][0]));
        assert_eq!(judged, expected);
    }
}
