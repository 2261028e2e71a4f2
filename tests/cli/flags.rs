//! Flags for settings, and how the command line is split.

use crate::support::*;

fn run(line: &str) -> Outcome {
    Gate::command(&shell_words::split(line).unwrap().iter().map(String::as_str).collect::<Vec<_>>()).run()
}

#[test]
fn each_setting_has_a_flag_that_wins_over_it_and_is_named_in_errors() {
    for (variable, flag, value) in [
        ("WAIT_TIMEOUT", "--timeout", "never"),
        ("WAIT_STABLE_FOR", "--stable-for", "5s"),
        ("WAIT_WATCH_TIMEOUT", "--watch-timeout", "5s"),
        ("WAIT_FAIL_FAST", "--fail-fast", "false"),
        ("WAIT_FAIL_STUCK_AFTER", "--fail-stuck-after", "1m"),
        ("WAIT_EXPLAIN", "--explain", "Logs"),
        ("WAIT_LOG_FORMAT", "--log-format", "json"),
        ("WAIT_LOG_LEVEL", "--log-level", "error"),
        ("WAIT_FOR_FILE", "--for-file", "targets"),
        ("WAIT_RULES_FILE", "--rules-file", "rules"),
    ] {
        let gate = Gate::command(&["validate", "job", "a"]).file("targets", "job/b").file("rules", "[]");
        let won = gate.clone().env(variable, "?").args(&[flag, value]).run().assert_code(0);
        assert_eq!(won.stdout, if flag == "--for-file" { "job/b\njob/a\n" } else { "job/a\n" });
        let refused = gate.env(variable, value).args(&[&format!("{flag}=?")]).run().assert_code(1);
        assert_contains(&refused.stderr, &[flag]);
        assert_lacks(&refused.stderr, &[variable]);
    }
}

#[test]
fn the_flags_for_output_hold_beside_a_bad_setting_or_target() {
    let server = HttpServer::start(200, "");
    for (more, outcome) in [("", "ready"), ("--timeout=soon", "error"), ("job/Capitals", "error")] {
        let line = format!("{} --report report.json --log-format=json {more}", server.url("/"));
        let gate = Gate::command(&line.split_whitespace().collect::<Vec<_>>()).env("WAIT_REPORT", "-");
        let ended = gate.file("report.json", r#"{"outcome": "earlier"}"#).run().assert_outcome(outcome);
        assert!(ended.log().iter().any(|line| line["outcome"] == outcome), "{ended}");
        assert_eq!(ended.stdout, "");
    }
}

#[test]
fn a_line_that_cannot_be_read_is_reported_where_the_variables_say() {
    let gate = |args| Gate::waiting_for("job/a").args(args).file("report.json", r#"{"outcome": "earlier"}"#).run();
    gate(&["--no-such"]).assert_outcome("error");
    assert_eq!(gate(&["validate", "--no-such"]).assert_code(1).report["outcome"], "earlier");
}

#[test]
fn help_or_the_version_beside_a_target_or_a_command_is_no_pass() {
    for line in [
        "postgres://db -h db",
        "-h db -p 5432",
        "-h db",
        "job/a --help",
        "-f deploy/ -V",
        "--version -- app",
        "help job/a",
        "version 2",
        "wait -l a=b -h",
        "judge -h x",
    ] {
        assert_eq!(run(line).assert_code(1).stdout, "", "{line}");
    }
    for line in ["rollout status --help", "wait --timeout=1m -n shop -h", "-h rbac"] {
        assert_contains(&run(line).assert_code(0).stdout, &["Usage: readygate"]);
    }
}

#[test]
fn a_command_is_the_first_word_wherever_the_flags_are() {
    for (line, printed) in [
        ("validate job validate rbac wait", "job/validate\njob/rbac\njob/wait\n"),
        ("-n judge --for=exists validate job a --for ready", "job/a -n judge --for=exists --for=ready\n"),
        ("validate wait pod/db --for=condition=Ready", "pod/db --for=condition=Ready\n"),
        ("validate --fail-fast job a", "job/a\n"),
        ("validate pod -Al=a=b --same-node=false", "pod -l a=b -A\n"),
        ("validate job a -- job b", "job/a\n"),
        ("validate --fail-fast false job a", "job/a\n"),
        ("validate --timeout 1s --timeout 2s job -n x validate", "job/validate -n x\n"),
        ("validate rollout status deploy app --watch=false", "deployment/app\n"),
        ("validate rollout status sts", "statefulset --all\n"),
        ("validate rollout/status rollout/app", "rollout/status\nrollout/app\n"),
        ("validate rollout app", "rollout/app\n"),
    ] {
        assert_eq!(run(line).assert_code(0).stdout, printed, "{line}");
    }
}

#[test]
fn a_leading_wait_is_skipped() {
    let server = HttpServer::start(200, "");
    run(&format!("wait {}", server.url("/"))).assert_code(0);
    Gate::waiting_for(&format!("wait {}", server.url("/"))).args(&["wait"]).run().assert_ready();
}

#[test]
fn a_mistake_gets_one_line_that_says_what_to_write() {
    for (line, advice) in [
        ("job/a --timeout=-1s", "write never"),
        ("job/a --timeout -1s", "write never"),
        ("job/a --stable=5s", "did you mean --stable-for?"),
        ("job/a --replicas 2", "did you mean --min-replicas?"),
        ("job/a --kubeconfg x", "did you mean --kubeconfig?"),
        ("job/a --local", "\"--local\": see --help"),
        ("-k overlays/prod", "kubectl kustomize \"overlays/prod\" | readygate -f -"),
        ("rollout status", "needs a target"),
        ("rollout status deploy/a --for=delete", "use wait"),
        ("deploy/a --watch=false", "only for rollout status"),
        ("pod -l a=b -l c=d", "--selector is given twice"),
        ("job/a -x", "\"-x\": see --help"),
        ("job/a -o json", "use --report"),
        ("job/a -n", "--namespace needs a value"),
        ("job/a --for-file a --for-file b", "twice"),
        ("job/a --rules a --rules-file b", "twice"),
        ("job/a --report=", "--report: it is empty"),
        ("job/a --stable-for 1m --timeout 1m", "--stable-for must be shorter than --timeout"),
        ("valdate job/a", "did you mean validate?"),
        ("completion", "bash, zsh or fish"),
    ] {
        let said = run(line).assert_code(1).stderr;
        assert!(said.contains(advice) && said.lines().count() == 1, "{line}: {said}");
    }
    for (flag, advice) in [("--explain=off", "set WAIT_EXPLAIN"), ("--context=a", "only for the command line")] {
        assert_contains(&crate::validate(&format!("job/a {flag}")).run().assert_code(1).stderr, &[advice]);
    }
}

#[test]
fn the_kubeconfig_flag_wins_and_names_one_file() {
    let config = |namespace: &str| Kubeconfig {
        cluster: json!({"server": "http://127.0.0.1:1"}),
        user: json!({}),
        namespace: namespace.into(),
    };
    let gate = Gate::command(&["job/a"]).kubeconfig(&config("variable")).file("a:b", config("flag").to_yaml());
    let rbac = Gate::command(&["rbac", "--service-account=gate", "job/a", "--kubeconfig", "a:b"]);
    let rbac = rbac.kubeconfig(&config("variable")).file("a:b", config("flag").to_yaml());
    assert_contains(&rbac.run().assert_code(0).stdout, &["namespace: \"flag\""]);
    assert_contains(&gate.args(&["--kubeconfig=a:b:c"]).run().assert_code(1).stderr, &["--kubeconfig", "a:b:c"]);
}

#[test]
fn each_command_has_help_on_its_own_flags() {
    for (command, has, lacks) in [
        ("wait", "--stable-for", "--service-account"),
        ("validate", "flags of a wait", "--selector"),
        ("diagnose", "flags of a wait", "--timeout"),
        ("rbac", "--name", "--timeout"),
        ("lint", "--filename", "--skip"),
        ("install", "PATH", "--timeout"),
        ("judge", "--output", "--selector"),
        ("completion", "fish", "--timeout"),
    ] {
        let help = run(&format!("{command} --help")).assert_code(0).stdout;
        assert_contains(&help, &["Usage: readygate", has]);
        assert_lacks(&help, &[lacks]);
        assert_eq!(run(&format!("help {command}")).stdout, help);
    }
}
