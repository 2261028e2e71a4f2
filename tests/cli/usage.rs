//! Help, version and usage errors.

use crate::support::*;

#[test]
fn help_names_the_commands_and_every_variable() {
    let help = Gate::command(&["--help"]).run().assert_code(0).stdout;
    assert_contains(&help, &["validate", "rbac", "judge", "--timeout", "--context", "--for", "--for-any", "--rules"]);
    let variables = "FOR FOR_FILE RULES RULES_FILE TIMEOUT NAMESPACE WATCH_TIMEOUT STABLE_FOR FAIL_FAST FAIL_STUCK_AFTER EXPLAIN FOLLOW_LOGS OUTPUT OUTPUT_FILE REPORT LOG_FORMAT LOG_LEVEL";
    for name in variables.split(' ') {
        assert_contains(&help, &[&format!("WAIT_{name}")]);
    }
}

#[test]
fn the_short_help_of_each_command_is_one_screen() {
    for command in
        ["", "wait", "rollout status", "diagnose", "lint", "validate", "rbac", "judge", "install", "completion"]
    {
        let line: Vec<&str> = command.split_whitespace().chain(["-h"]).collect();
        let help = Gate::command(&line).env("WAIT_FOR", "[").env("COLUMNS", "100").run().assert_code(0).stdout;
        assert!(help.lines().count() <= 24, "{help}");
    }
    let (brief, whole) = (Gate::command(&["-h"]).run().stdout, Gate::command(&["--help"]).run().stdout);
    assert!(brief.lines().all(|line| line.len() < 80), "{brief}");
    let flags = brief.split([' ', '=', '\n']).filter(|word| word.starts_with("--"));
    assert_contains(&whole, &Vec::from_iter(flags));
}

#[test]
fn the_static_binary_prints_its_version_in_an_empty_root() {
    let root = EmptyRoot::new();
    let printed = root.gate().args(&["--version"]).run().assert_code(0).stdout;
    assert_eq!(printed, concat!("readygate ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn a_usage_error_exits_with_one() {
    let cases: [(&[&str], &str); 5] = [
        (&[], "WAIT_FOR"),
        (&["job/a", "--timeot=1s"], "--timeout"),
        (&["job/a", "--timeout"], "--timeout"),
        (&["rbac", "job/a"], "--service-account"),
        (&["judge", "-o", "xml"], "xml"),
    ];
    for (args, cause) in cases {
        assert_contains(&Gate::command(args).run().assert_code(1).stderr, &[cause]);
    }
}

#[test]
fn with_no_cluster_to_be_found_the_run_is_an_error() {
    let root = EmptyRoot::new();
    assert_contains(&root.gate().args(&["job/a"]).run().assert_code(1).stderr, &["KUBECONFIG"]);
}

#[test]
fn output_that_cannot_be_written_is_no_crash() {
    let gate = Gate::program(["sh", "-c", r#"exec "$0" validate job/a >/dev/full 2>/dev/full"#]);
    gate.args(&[binary().to_str().unwrap()]).run().assert_code(1);
}

#[test]
fn rbac_takes_the_accounts_namespace_from_its_name_then_the_variable_then_the_flag() {
    for (account, variable, expected) in [("own/gate", "shop", "own"), ("gate", "shop", "shop"), ("gate", "", "data")] {
        let arguments = ["rbac", "--service-account", account, "job/a", "-n", "data"];
        let roles = Gate::command(&arguments).env("WAIT_NAMESPACE", variable).run().stdout;
        assert!(roles.contains(&format!("name: \"gate\", namespace: \"{expected}\"")), "{roles}");
    }
}
