//! The released variables, commands, flags and exit codes.

use crate::support::*;

fn command(line: &str) -> Gate {
    Gate::command(&line.split_whitespace().collect::<Vec<_>>())
}

/// `WAIT_FOR` and `WAIT_FOR_FILE` are pinned with the targets, and `WAIT_REPORT` with the output.
#[test]
fn every_setting_is_read_and_takes_the_same_words() {
    let settings = [
        ("WAIT_TIMEOUT", "0 90 500ms 1.5m 1h30m 5M never NEVER"),
        ("WAIT_NAMESPACE", "shop"),
        ("WAIT_WATCH_TIMEOUT", "1s 30"),
        ("WAIT_STABLE_FOR", "0s 269s"),
        ("WAIT_FAIL_FAST", "true false yes no on off 1 0 TRUE"),
        ("WAIT_EXPLAIN", "off pods logs Logs"),
        ("WAIT_LOG_FORMAT", "text json JSON"),
        ("WAIT_LOG_LEVEL", "error warn warning info debug trace DEBUG"),
    ];
    for (name, values) in settings {
        let validate = |value| command("validate job/a").env(name, value).run();
        for value in values.split(' ').chain([""]) {
            assert_lacks(&validate(value).assert_code(0).stderr, &[name]);
        }
        assert_contains(&validate("?").assert_code(1).stderr, &[name]);
    }
}

#[test]
fn the_sources_of_targets_add_up() {
    let validate = command("validate job/c").env("WAIT_FOR", "job/a").env_file("WAIT_FOR_FILE", "job/b");
    assert_eq!(validate.run().assert_code(0).stdout, "job/a\njob/b\njob/c\n");
}

#[test]
fn commands_take_the_same_flags_and_exit_with_the_same_codes() {
    let cases = [
        ("--help", 0, "readygate"),
        ("-h", 0, "readygate"),
        ("help", 0, "readygate"),
        ("--version", 0, "readygate "),
        ("-V", 0, "readygate "),
        ("version", 0, "readygate "),
        ("validate --for=delete pod -lapp=db --timeout=60s --context test", 0, "pod -l app=db --for=deleted\n"),
        ("rbac --service-account shop/gate job/a", 0, "shop"),
        ("rbac --service-account system:serviceaccount:shop:gate job/a", 0, "shop"),
        ("rbac --service-account=gate job/a -n shop", 0, "shop"),
        ("judge", 1, "pending"),
        ("judge --for exists -o text", 0, "ready"),
        ("judge --min-replicas 50% --output json", 0, r#""ready""#),
        ("judge --fail-on jsonpath={.spec.replicas}=2", 1, "failed"),
        ("", 1, ""),
        ("validate", 1, ""),
        ("rbac job/a", 1, ""),
        ("job/a --no-such-flag", 1, ""),
    ];
    let status = deployment_status(2, 2, 1).with(json!({"observedGeneration": 1}));
    let half_up = deployment("db", 2).with(json!({"metadata": {"generation": 1}, "status": status}));
    for (line, code, printed) in cases {
        let outcome = command(line).stdin(half_up.to_string()).run();
        assert!(outcome.code == code && outcome.stdout.contains(printed), "readygate {line}: {outcome}");
    }
}

#[test]
fn a_wait_takes_the_same_flags_and_has_the_same_outcomes() {
    let (ns, elsewhere) = (Namespace::new(), Namespace::new());
    elsewhere.create(config_map("settings"));
    let gate = || ns.gate("cm/settings");
    gate().env("WAIT_NAMESPACE", &elsewhere.name).args(&["--context", "test"]).run().assert_ready();
    gate().env("WAIT_NAMESPACE", &ns.name).args(&["-n", &elsewhere.name]).run().assert_ready();
    gate().args(&["--timeout", "0"]).run().assert_outcome("timeout");
    gate().args(&["--context", "no-such-context"]).run().assert_outcome("error");
    let mut waiting = gate().start();
    waiting.wait_for_state("configmap/settings", "pending");
    waiting.interrupt();
}
