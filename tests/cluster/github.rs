//! Annotations and the step's summary in GitHub Actions.

use crate::support::*;

const HOSTILE: &str = "100%0A\n::add-mask::a ##[error]b <img src=x> [c](https://d) `e` | *f* www.g.example @h";

fn failing() -> (Namespace, Gate) {
    let ns = Namespace::new();
    let mut status = job_failed("BackoffLimitExceeded");
    status["conditions"].as_array_mut().unwrap().iter_mut().for_each(|it| it["message"] = json!(HOSTILE));
    ns.create_with_status(job("migrate"), status);
    ns.create(config_map("settings"));
    ns.create(manifest("rbac.authorization.k8s.io/v1", "Role", "##[error]x", json!({})));
    let gate = ns.gate("cm/settings\ncm,secret/absent\njob/migrate\nrole --all").env("GITHUB_ACTIONS", "true");
    (ns, gate.file("summary", "An earlier step's\n").env("GITHUB_STEP_SUMMARY", "summary"))
}

/// The lines that the runner would take for commands.
fn commands(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.trim_start().starts_with("::") || line.contains("##[")).collect()
}

#[test]
fn each_blocker_is_an_annotation_and_nothing_else_is_a_command() {
    let (ns, gate) = failing();
    let outcome = gate.clone().text_logs().env("WAIT_REPORT", "-").run().assert_code(1);
    let [job, absent] = commands(&outcome.stderr)[..] else { panic!("{outcome}") };
    assert!(
        job.starts_with("::error title=job/migrate::BackoffLimitExceeded: 100%250A ::add-mask::a ## [error]b"),
        "{job}"
    );
    assert_contains(absent, &["::error title=configmap%2Csecret/absent::", &ns.name]);
    assert_eq!(commands(&outcome.stdout), [""; 0]);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["targets"][3]["objects"][0]["name"], "##[error]x");

    let as_json = gate.clone().run().assert_failed();
    assert_eq!((commands(&as_json.stdout).len(), commands(&as_json.stderr).len()), (2, 0));
    assert!(!as_json.log().is_empty());
    let elsewhere = gate.text_logs().without_env("GITHUB_ACTIONS").run();
    assert_eq!(commands(&(elsewhere.stdout + &elsewhere.stderr)), [""; 0]);
}

#[test]
fn a_table_is_appended_in_which_text_stays_text() {
    let (_ns, gate) = failing();
    gate.clone().run().assert_failed();
    let summary = std::fs::read_to_string(gate.path("summary")).unwrap();
    assert!(summary.starts_with("An earlier step's\n\n**readygate** <code>failed after"), "{summary}");
    let rows: Vec<Vec<&str>> =
        summary.lines().filter(|it| it.starts_with("| ")).map(|it| it.split('|').collect()).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[1].trim())), ["State", "failed", "pending", "ready", "ready"]);
    assert!(rows.iter().all(|row| row.len() == 6), "{summary}");
    assert_lacks(&summary, &["<img", "[c]", "://", "`", "*f*", "www.", "@h"]);
}

#[test]
fn a_mistake_is_an_annotation_and_a_summary_that_cannot_be_written_changes_nothing() {
    let gate =
        |line: &[&str]| Gate::command(line).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "no/folder");
    assert_contains(
        commands(&gate(&["job/a", "--timeot=1"]).run().stderr)[0],
        &["::error title=readygate::unknown flag"],
    );
    let passed = gate(&["file:///etc"]).run().assert_code(0).stderr;
    assert!(commands(&passed).is_empty() && passed.contains("GITHUB_STEP_SUMMARY"), "{passed}");
}
