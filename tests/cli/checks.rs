//! Comparisons, `forAny` and `failOn`, by `judge` and on URLs.

use crate::support::*;
use crate::validate;

/// The state and the reason that `judge` gives one object.
pub fn judged(gate: Gate, object: &Value) -> String {
    let outcome = gate.args(&["-o", "json"]).stdin(object.to_string()).run();
    let line: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"));
    assert_eq!(outcome.code == 0, line["state"] == "ready", "{outcome}");
    format!("{}: {}", line["state"].as_str().unwrap(), line["reason"].as_str().unwrap())
}

fn judge(flags: &[&str], object: &Value) -> String {
    judged(Gate::command(&["judge"]).args(flags), object)
}

fn widget() -> Value {
    let status = json!({
        "nodes": 3, "text": "10", "ratio": 0.1, "version": "1.10", "health": "green", "on": true, "none": null,
        "big": 9007199254740993_u64, "huge": "100000000000000000000001", "lags": [0, 7], "applied": {"a": [1]},
        "arrow": ">3", "braces": "{.spec.nodes}", "conditions": [{"type": "Ready", "status": "True"}],
    });
    let spec = json!({"nodes": "3", "version": "1.1", "config": {"a": [1]}, "big": 9007199254740992_u64});
    manifest("example.com/v1", "Widget", "w", json!({"spec": spec, "status": status}))
}

#[test]
fn comparisons_hold_or_say_why_not() {
    for (check, expected) in [
        ("{.status.nodes}>=3", "ready: {.status.nodes} is 3, which is at least 3"),
        ("{.status.nodes}>3", "pending: {.status.nodes} is 3, which is not more than 3"),
        ("{.status.nodes}<=2.5", "pending: {.status.nodes} is 3, which is more than 2.5"),
        ("{.status.nodes}<10", "ready"),
        ("{.status.text}>9", "ready"),
        ("{.status.ratio}==0.10", "ready"),
        ("{.status.nodes}=={.spec.nodes}", r#"ready: {.status.nodes} is 3, which is equal to {.spec.nodes} ("3")"#),
        ("{.status.version}=={.spec.version}", "pending"),
        ("{.status.version}==1.1", "pending"),
        ("{.status.health}!=red", "ready"),
        ("{.status.health}!=green", "pending"),
        ("{.status.on}!=True", "pending"),
        ("{.status.applied}=={.spec.config}", "ready"),
        ("{.status.big}>{.spec.big}", "ready"),
        ("{.status.big}==9007199254740992", "pending"),
        ("{.status.huge}>100000000000000000000000", "ready"),
        ("{.status.lags[*]}<8", "ready: all 2 results of {.status.lags[*]} are less than 8"),
        ("{.status.lags[*]}!=7", "pending"),
        ("{.status.absent}!=red", "pending: {.status.absent} is not set"),
        ("{.status.none}!=red", "pending: {.status.none} is not set"),
        ("{.status.health}!={.spec.absent}", "pending: {.spec.absent} is not set"),
        ("{.status.health}!={.status.none}", "pending: {.status.none} is not set"),
        ("{.status.health}>=1", r#"pending: {.status.health} is "green", which is not a number"#),
        ("{.status.nodes}<{.status.health}", r#"pending: {.status.health} ("green") is not a number"#),
        ("{.status.lags}!=1", "pending: of {.status.lags} and 1, only one is a list or a map"),
        ("{.status.nodes}!={.status.lags[*]}", "pending: {.status.lags[*]} has 2 results"),
        ("{.status.arrow}=>3", "ready"),
        ("{.status.text}=>3", "pending"),
        ("{.status.braces}={.spec.nodes}", "ready"),
        ("{.status.nodes}={.spec.nodes}", "pending"),
    ] {
        let verdict = judge(&[&format!("--for=jsonpath={check}")], &widget());
        assert!(verdict.starts_with(expected), "{check}: {verdict}");
    }
}

#[test]
fn a_single_equals_sign_that_looks_like_a_comparison_is_warned_of() {
    for (check, is_warned_of) in [("=>3", true), ("={.spec.a}", true), ("=<none>", false), (">=3", false)] {
        let outcome = validate(&format!("x/a --fail-on=jsonpath={{.a}}{check}")).run().assert_code(0);
        assert_eq!(outcome.stderr.contains("is text"), is_warned_of, "{check}: {outcome}");
    }
}

#[test]
fn a_comparison_shows_no_data() {
    let secret = manifest("v1", "Secret", "s", json!({"data": {"a": "4711", "b": "aHVudGVy", "c": "4712"}}));
    for check in [
        "{.data.a}>4712",
        "{.data.a}!=4712",
        "{.data.b}>4711",
        "{.data.a}<{.data.b}",
        "{.metadata.name}=={.data.b}",
        "{.data.a}<{.data.c}",
    ] {
        for flag in ["--for", "--for-any", "--fail-on"] {
            assert_lacks(&judge(&[&format!("{flag}=jsonpath={check}")], &secret), &["471", "aHVudGVy"]);
        }
    }
}

#[test]
fn one_of_for_any_must_hold_beside_all_of_for() {
    let (green, red) = ("--for-any=jsonpath={.status.health}=green", "--for-any=jsonpath={.status.health}=red");
    let unready = widget().with(json!({"status": conditions(&[("Ready", "False")])}));
    assert!(judge(&[red, green], &unready).starts_with("ready"));
    assert!(judge(&[red, green, "--for=ready"], &unready).starts_with("pending"));
    let verdict = judge(&[red, "--for-any=condition=Done", "--for=ready"], &widget());
    assert_contains(&verdict, &["pending: none of forAny holds", "not red", "no Done condition"]);
}

#[test]
fn for_any_fails_only_when_no_choice_can_come_to_hold() {
    let job_with = |status: Value| job("j").with(json!({"status": status}));
    let either = ["--for-any=condition=Complete", "--for-any=condition=Failed"];
    assert!(judge(&either, &job_with(job_failed("BackoffLimitExceeded"))).starts_with("ready"));
    assert!(judge(&either, &job_with(conditions(&[("FailureTarget", "True")]))).starts_with("pending"));
    let neither = ["--for-any=ready", "--for-any=condition=Suspended"];
    assert!(judge(&neither, &job_with(job_failed("BackoffLimitExceeded"))).starts_with("failed"));
}

#[test]
fn a_fail_on_that_cannot_be_evaluated_never_passes() {
    let deep = (0..50).fold(json!(vec![0; 500]), |inner, _| json!([inner]));
    let old = json!([{"type": "Broken", "status": "True", "observedGeneration": 1}]);
    let status = json!({"deep": deep, "observedGeneration": 2, "conditions": old});
    let object = widget().with(json!({"metadata": {"generation": 2}, "status": status}));
    for (check, why) in [
        ("jsonpath={..[?(@..*..*..x)]}", "limit of 16 steps"),
        ("jsonpath={.status.health}>0", "not a number"),
        ("jsonpath={.status.lags}=7", "a list or a map"),
        ("jsonpath={.status[?(@.nodes>1)]}", "where a list is needed"),
        ("jsonpath={.status.conditions[?(@.status==true)]}", "different types"),
        ("condition=Broken", "older than the spec"),
    ] {
        let verdict = judge(&["--for=exists", &format!("--fail-on={check}")], &object);
        assert_contains(&verdict, &["pending: failOn cannot be evaluated", why]);
        assert_contains(&judge(&[&format!("--for={check}")], &object), &["pending", why]);
    }
    assert!(judge(&["--fail-on=jsonpath={.status.absent}>0"], &widget()).starts_with("ready"));
    assert!(judge(&["--fail-on=jsonpath={['status.health']}=green"], &widget()).starts_with("failed"));
}

#[test]
fn a_url_takes_comparisons_and_for_any() {
    let server = HttpServer::start(200, r#"{"nodes": 2, "wanted": 3, "health": "red"}"#);
    let checks =
        "--for='jsonpath={.nodes}>={.wanted}' --for-any=jsonpath={.health}=green --for-any=jsonpath={.health}=yellow";
    let mut gate = Gate::waiting_for(&format!("{} {checks}", server.url("/"))).start();
    gate.wait_for_reason("http", "pending", "less than {.wanted} (3)");
    server.answer(200, r#"{"nodes": 4, "wanted": 3, "health": "red"}"#);
    gate.wait_for_reason("http", "pending", "none of forAny holds");
    server.answer(200, r#"{"nodes": 4, "wanted": 3, "health": "yellow"}"#);
    gate.assert_passes();
}

#[test]
fn a_url_whose_fail_on_cannot_be_evaluated_is_pending() {
    let server = HttpServer::start(200, r#"{"errors": "many"}"#);
    let outcome = Gate::waiting_for(&format!("{} --fail-on='jsonpath={{.errors}}>0'", server.url("/"))).look();
    assert_contains(&outcome.assert_pending().reasons(), &["failOn cannot be evaluated", "not a number"]);
}
