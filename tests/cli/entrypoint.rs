//! The variables of kubernetes-entrypoint, as far as no cluster is needed.

use crate::support::*;

fn validate(variables: &[(&str, &str)]) -> Outcome {
    let gate = Gate::command(&["validate"]).env("NAMESPACE", "shop").env("POD_NAME", "me");
    variables.iter().fold(gate, |gate, (name, value)| gate.env(name, value)).run()
}

fn by_that_name() -> Gate {
    let gate = Gate::program(["./kubernetes-entrypoint"]);
    std::os::unix::fs::symlink(binary(), gate.path("kubernetes-entrypoint")).unwrap();
    gate.under(&["/usr/bin/env"])
}

#[test]
fn each_variable_becomes_its_targets() {
    let widget = r#"[{"apiVersion": "example.com/v1", "kind": "Widget", "name": "a"}, {"apiVersion": "example.com/v1",
        "Kind": "Widget", "name": "b", "fields": [{"key": "status.phase", "value": "Up"}], "conditions": [{"type": "Synced"}]}]"#;
    for (name, value, targets) in [
        ("DEPENDENCY_SERVICE", "db,data:cache", "service/db -n shop\nservice/cache -n data"),
        ("DEPENDENCY_JOBS", "migrate", "job/migrate -n shop"),
        (
            "DEPENDENCY_JOBS_JSON",
            r#"[{"name": "a", "namespace": "data"}, {"labels": {"step": "b"}, "namespace": ""}]"#,
            "job/a -n data\njob -l step=b -n shop",
        ),
        (
            "DEPENDENCY_POD_JSON",
            r#"[{"labels": {"app": "db"}, "requireSameNode": true}]"#,
            "pod -l app=db -n shop --same-node --for=condition=Ready --min-objects=1",
        ),
        (
            "DEPENDENCY_CUSTOM_RESOURCE",
            widget,
            "widget.v1.example.com/a -n shop --for=exists\n\
             widget.v1.example.com/b -n shop --for='jsonpath={.status.phase}=Up' --for=condition=Synced",
        ),
        ("DEPENDENCY_SOCKET", "/run/a b.sock", "file:///run/a%20b.sock"),
    ] {
        assert_eq!(validate(&[(name, value)]).assert_code(0).stdout.trim_end(), targets);
    }
}

#[test]
fn the_json_form_wins_and_other_targets_add_up() {
    let jobs = [("DEPENDENCY_JOBS", "a"), ("DEPENDENCY_JOBS_JSON", r#"[{"name": "b"}]"#), ("WAIT_FOR", "job/c")];
    assert_eq!(validate(&jobs[..2]).stdout, "job/b -n shop\n");
    assert_eq!(validate(&jobs).stdout, "job/c\njob/b -n shop\n");
    let gate = Gate::waiting_for("file:///etc").env("DEPENDENCY_SOCKET", "socket").env("COMMAND", "echo ran");
    assert_eq!(gate.clone().look().assert_pending().stdout, "");
    assert_eq!(gate.file("socket", "").run().assert_ready().stdout, "ran\n");
}

#[test]
fn a_misspelt_dependency_is_refused_but_a_ci_services_variable_is_not() {
    assert_contains(
        &validate(&[("WAIT_FOR", "job/c"), ("DEPENDENCY_JOB", "a")]).assert_code(1).stderr,
        &["DEPENDENCY_JOBS?"],
    );
    assert_eq!(validate(&[("WAIT_FOR", "job/c"), ("DEPENDENCY_PROXY_USER", "a")]).stdout, "job/c\n");
}

#[test]
fn what_that_tool_skips_is_an_error() {
    for (name, value, cause) in [
        ("DEPENDENCY_SERVICE", "a:b:c", "item 1"),
        ("DEPENDENCY_SERVICE", "a,:b", "item 2: namespace"),
        ("DEPENDENCY_JOBS", "a,", "item 2"),
        ("DEPENDENCY_JOBS_JSON", "[{name: a}]", "not JSON"),
        ("DEPENDENCY_JOBS_JSON", r#"[{"name": "a", "labels": {"a": "b"}}]"#, "either a name or labels"),
        ("DEPENDENCY_POD_JSON", r#"{"labels": {"a": "b"}}"#, "not a list"),
        ("DEPENDENCY_POD_JSON", r#"[{"label": {"a": "b"}}]"#, "did you mean labels?"),
        ("DEPENDENCY_POD_JSON", r#"[{"labels": {"a": "b"}, "requireSameNode": "true"}]"#, "expected a boolean"),
        ("DEPENDENCY_CUSTOM_RESOURCE", r#"[{"kind": "Widget", "name": "a"}]"#, "apiVersion"),
        ("DEPENDENCY_CONFIG", "/etc/nova.conf", "it writes files"),
    ] {
        assert_contains(&validate(&[(name, value)]).assert_code(1).stderr, &[name, cause]);
    }
}

#[test]
fn command_is_split_at_spaces_and_run_after_the_wait() {
    let gate = Gate::command(&["--timeout=0"]).env("DEPENDENCY_SOCKET", "socket").env("COMMAND", "echo 'a b'");
    assert_eq!(gate.clone().run().assert_code(1).stdout, "");
    let gate = gate.file("socket", "");
    assert_eq!(gate.clone().run().assert_code(0).stdout, "'a b'\n");
    gate.clone().env("PATH", "/none").run().assert_code(0);
    gate.env("PATH", "/none").env("COMMAND", "nova-api").run().assert_code(1);
}

#[test]
fn no_dependency_at_all_passes_only_by_that_tools_name() {
    assert_contains(&Gate::command(&[]).env("DEPENDENCY_SERVICE", "").run().assert_code(1).stderr, &["no targets"]);
    let outcome = by_that_name().env("DEPENDENCY_SERVICE", "").env("COMMAND", "echo ran").run().assert_code(0);
    assert_eq!(outcome.stdout, "ran\n");
    assert_contains(&outcome.stderr, &["nothing to wait for"]);
    by_that_name().env("DEPENDENCY_TRACK_SERVICE_HOST", "10.0.0.1").run().assert_code(0);
    let misspelt = by_that_name().env("DEPENDENCY_SERVICES", "db").run().assert_code(1);
    assert_contains(&misspelt.stderr, &["did you mean DEPENDENCY_SERVICE?"]);
}
