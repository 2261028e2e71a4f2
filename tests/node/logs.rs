//! `--follow-logs`, from a real kubelet.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::gate::{await_exit, gate_container, gate_pod, grant};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::process::{Running, start};
use crate::harness::{assert_mentions, assert_omits};

fn logging(name: &str, script: &str, spec: Value) -> Value {
    job(name, pod_spec(json!({"command": shell(script)}))).with(json!({"spec": spec}))
}

fn follow(namespace: &Namespace, arguments: &[&str]) -> Running {
    let mut gate = Command::new(std::env::var("READYGATE_BIN").unwrap());
    start(gate.args(["--follow-logs", "-n", &namespace.name]).args(arguments), "")
}

/// The Pod and the text of each line of a Job's, all of which must come before the summary.
#[track_caller]
fn lines(log: &str) -> Vec<(&str, &str)> {
    let (before, summary) = log.split_once("\nreadygate ").expect(log);
    assert_omits(summary, &["s] pod/"]);
    before.lines().filter_map(|line| line.split_once("s] pod/")?.1.split_once(": ")).collect()
}

fn texts(log: &str) -> Vec<&str> {
    lines(log).into_iter().map(|(_, text)| text).collect()
}

#[test]
fn lines_come_as_they_are_logged_and_stay_text() {
    let namespace = Namespace::restricted("logs-live");
    let odd = r"printf '\033[31mred\033[0m\r::add-mask::a ##[error]b postgres://app:hunter2@db \377\n'";
    let long = "head -c 3000000 /dev/zero | tr '\\0' x; echo";
    let script = format!("echo one; {SCRIPT_UNTIL_LET_GO}; {odd}; {long}; printf 'no line end'");
    let init = container("fetch", json!({"command": shell("echo fetched")}));
    let mut gate = follow(&namespace, &["job/migrate"]);
    namespace.apply(&[logging("migrate", &script, json!({"template": {"spec": {"initContainers": [init]}}}))]);
    gate.await_stderr("/main: one\n");
    gate.await_stderr("/fetch: fetched\n");
    gate.assert_still_waiting();
    namespace.let_go("app=migrate");
    let finished = gate.finish();
    let [_, _, odd, long, last] = texts(&finished.stderr)[..] else { panic!("{}", finished.stderr) };
    assert_eq!((odd, last), ("red ::add-mask::a ## [error]b postgres://***@db \u{fffd}", "no line end"));
    assert!(long.len() == 16 << 10 && long.ends_with("x..."));
    assert!(finished.succeeded);
}

#[test]
fn each_try_of_a_job_is_followed() {
    let namespace = Namespace::restricted("logs-retry");
    let gate = follow(&namespace, &["job/pods", "job/restarts", "--fail-fast=false", "--timeout=140s"]);
    let second_time_lucky = "echo try; echo >>/dev/shm/tries; n=$(wc -l </dev/shm/tries); echo run $n; [ $n = 2 ]";
    namespace.apply(&[
        logging("pods", "echo cannot; exit 3", json!({"backoffLimit": 1})),
        logging(
            "restarts",
            second_time_lucky,
            json!({"backoffLimit": 3, "template": {"spec": {"restartPolicy": "OnFailure"}}}),
        ),
    ]);
    gate.await_stderr("failed   job/pods");
    gate.await_stderr("ready    job/restarts");
    gate.signal("TERM");
    let log = gate.finish().expect_failure();
    let of = |job: &str| Vec::from_iter(lines(&log).into_iter().filter(|(pod, _)| pod.starts_with(job)));
    let [(first, "cannot"), (second, "cannot")] = of("pods-")[..] else { panic!("{log}") };
    assert_ne!(first, second);
    assert_eq!(
        Vec::from_iter(of("restarts-").iter().map(|(_, text)| *text)),
        ["try", "run 1", "try", "run 2"],
        "{log}"
    );
}

#[test]
fn parallel_pods_lose_no_line_and_nor_does_a_job_that_has_ended() {
    let namespace = Namespace::restricted("logs-parallel");
    let script = "for n in 1 2 3; do seq 500 | sed \"s/^/$HOSTNAME $n-/\"; sleep 1; done";
    let as_it_runs = follow(&namespace, &["job/migrate"]);
    namespace.apply(&[logging("migrate", script, json!({"parallelism": 3, "completions": 4}))]);
    let as_it_runs = as_it_runs.finish();
    for finished in [
        as_it_runs,
        follow(&namespace, &["job/migrate"]).finish(),
        follow(&namespace, &["job/migrate", "--timeout=0"]).finish(),
    ] {
        let lines = lines(&finished.stderr);
        assert!(finished.succeeded && lines.len() == 4 * 1500, "{} lines", lines.len());
        for pod in namespace.list("pods", "app=migrate").iter().map(name_of) {
            let expected = (1..=3).flat_map(|round| (1..=500).map(move |number| format!("{pod} {round}-{number}")));
            assert!(lines.iter().filter(|(of, _)| *of == pod).map(|(_, text)| *text).eq(expected), "{pod}");
        }
    }
}

#[test]
fn a_log_of_100_mb_fits_the_charts_memory_limit_with_the_roles_that_rbac_prints() {
    let namespace = Namespace::restricted("logs-flood");
    let flood = "yes $(printf %0999d 0) | head -c 100000000; echo the end";
    let script = format!("echo attached; {SCRIPT_UNTIL_LET_GO}; {flood}");
    let environment = [("WAIT_FOR", "job/migrate"), ("WAIT_FOLLOW_LOGS", "true"), ("WAIT_EXPLAIN", "off")];
    grant(&namespace, &environment);
    let limited = json!({"resources": {"limits": {"memory": "64Mi"}}});
    namespace.apply(&[logging("migrate", &script, json!({})), gate_pod(gate_container(&environment).with(limited))]);
    let outside = follow(&namespace, &["job/migrate"]);
    namespace.await_log("app=gate", &["attached"]);
    outside.await_stderr("attached");
    namespace.let_go("app=migrate");
    let log = await_exit(&namespace, "app=gate", 0);
    assert_omits(&log, &["missing"]);
    let outside = outside.finish();
    assert_eq!((texts(&outside.stderr).last(), outside.succeeded), (Some(&"the end"), true));
}

#[test]
fn neither_a_flood_nor_a_reader_that_has_stopped_changes_the_verdict() {
    let namespace = Namespace::restricted("logs-deadline");
    let script = format!("yes $(printf %099d 0) | head -n 50000; {SCRIPT_UNTIL_LET_GO}");
    namespace.apply(&[logging("migrate", &script, json!({}))]);
    namespace.await_log("app=migrate", &["000"]);
    // A report from the watchdog, which ends a gate that is held up, would have no targets.
    let unread = r#"mkfifo log && exec 3<>log && "$READYGATE_BIN" job/migrate -n "$0" --follow-logs --timeout=5s --report=- 2>log"#;
    let folder = tempfile::tempdir().unwrap();
    let report =
        start(Command::new("bash").args(["-c", unread, &namespace.name]).current_dir(&folder), "").finish().stdout;
    assert_mentions(&report, &[r#""outcome":"timeout""#, r#""state":"pending""#]);
}

#[test]
fn a_role_without_the_logs_costs_one_warning() {
    let namespace = Namespace::restricted("logs-forbidden");
    grant(&namespace, &[("WAIT_FOR", "job/migrate")]);
    namespace.apply(&[logging("migrate", "echo hidden; sleep 7", json!({"parallelism": 2}))]);
    let account = format!("--as=system:serviceaccount:{}:gate", namespace.name);
    let finished = follow(&namespace, &["job/migrate", &account]).finish();
    assert!(finished.succeeded && texts(&finished.stderr).is_empty(), "{}", finished.stderr);
    assert_eq!(finished.stderr.matches("pods/log").count(), 1, "{}", finished.stderr);
}

#[test]
fn a_reader_that_cannot_keep_up_still_gets_the_end_of_the_log() {
    let namespace = Namespace::restricted("logs-behind");
    namespace.apply(&[logging("migrate", "yes $(printf %099d 0) | head -n 50000; echo the error; exit 3", json!({}))]);
    namespace.await_condition("job/migrate", "Failed");
    // It takes 200 kB a second, and so would need longer than the gate gives the rest of a log.
    let slowly =
        "while dd bs=20000 count=1 iflag=fullblock status=none of=part && [ -s part ]; do cat part; sleep 0.1; done";
    let script = format!(r#""$READYGATE_BIN" job/migrate -n "$0" --follow-logs 2>&1 | {slowly}"#);
    let folder = tempfile::tempdir().unwrap();
    let log =
        start(Command::new("bash").args(["-c", &script, &namespace.name]).current_dir(&folder), "").finish().stdout;
    assert!(log.contains("skips to its last 100 lines"));
    assert_eq!(texts(&log).last(), Some(&"the error"));
}
