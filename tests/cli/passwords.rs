//! No error shows any part of a URL's password, however the URL is mistyped and wherever it is given.

use crate::support::*;
use crate::{validate, validate_file};

const HALVES: [&str; 2] = ["hunter", "swordfish"];

fn mistyped_urls() -> Vec<String> {
    let mut urls = Vec::new();
    for start in ["http:/", "http//", "http:", "", "//", "htp://", "http:///", "http: //", "postgres:/"] {
        urls.extend(["", " ", "/"].map(|between| format!("{start}me:hunter{between}swordfish@db:1")));
    }
    for between in
        [" ", " -", " #", "/", "#", "?", "'", "\"", "{", "[", ", ", ": ", "=. ", "@ ", "\\ ", "\t", "é ", "://"]
    {
        urls.push(format!("http://me:hunter{between}swordfish@db:1"));
    }
    // The password's start reads as a port, or the @ is lost.
    urls.extend(
        ["12 hunter@db", "12/hunter@db", "12?hunter@db", "hunter%40db", "hunter"].map(|end| format!("http://me:{end}")),
    );
    urls.extend(["http://me:hunter@db:x", "http://me:hunter@", "tcp://me:hunter@[::1]"].map(String::from));
    urls
}

/// A few of these URLs are valid in some places, and `validate` then prints its target. All else is exit 1, with a reason.
#[track_caller]
fn assert_discreet(gate: Gate, url: &str) {
    let outcome = gate.env("WAIT_REPORT", "report.json").run();
    assert_eq!(outcome.code, i32::from(outcome.stdout.is_empty()), "{url}: {outcome}");
    assert!(outcome.code == 0 || outcome.stderr.contains("error"), "{url}: {outcome}");
    assert!(!HALVES.iter().any(|half| outcome.everything().contains(half)), "{url}: {outcome}");
}

#[test]
fn in_a_target() {
    for url in mistyped_urls() {
        for form in
            ["URL", "- URL", "'URL'", "url: URL", "kind: URL", "[{url: URL}]", "{kind: job, name: 'URL'}", "job -l URL"]
        {
            assert_discreet(validate(&form.replace("URL", &url)), &url);
        }
        assert_discreet(validate_file(json!([{"url": url}]).to_string()), &url);
        assert_discreet(validate("job/a").env("WAIT_RULES", json!([{"kind": url, "for": "exists"}]).to_string()), &url);
    }
}

#[test]
fn on_the_command_line() {
    for url in mistyped_urls() {
        let words: Vec<&str> = url.split(' ').collect();
        assert_discreet(Gate::command(&["validate"]).args(&words), &url);
        assert_discreet(Gate::command(&["validate", &url]), &url);
        for flag in ["-n", "--for", "--timeout", "--url", "--rules", "--for-file", "--explain"] {
            assert_discreet(Gate::command(&["validate", "job/a", flag, &url]), &url);
        }
    }
}

#[test]
fn as_a_server_or_a_proxy_or_in_place_of_a_file() {
    if !in_a_network_namespace() {
        return run_again_in_a_network_namespace();
    }
    let gate = |cluster: Value| {
        let contexts = [json!({"name": "a", "context": {"cluster": "a"}})];
        let config =
            json!({"current-context": "a", "contexts": contexts, "clusters": [{"name": "a", "cluster": cluster}]});
        Gate::waiting_for("job/a").timeout("0").env_file("KUBECONFIG", config.to_string())
    };
    for url in mistyped_urls() {
        assert_discreet(gate(json!({"server": url})), &url);
        assert_discreet(gate(json!({"server": "https://cluster.invalid", "proxy-url": url})), &url);
        assert_discreet(gate(json!({"server": "https://cluster.invalid"})).env("HTTPS_PROXY", &url), &url);
        assert_discreet(Gate::command(&[]).env("WAIT_FOR_FILE", &url), &url);
    }
}

#[test]
fn the_error_still_says_where_and_what() {
    for (targets, words) in [
        ("job/a\nhttp://me:hunter swordfish@db", &["line 2", "http://***", "%20"][..]),
        ("http://me:hunter@db\njob/A", &["line 2", "did you mean a?"]),
        ("tcp://me:hunter@db", &["tcp://***", "needs a port"]),
    ] {
        assert_contains(&validate(targets).run().assert_code(1).stderr, words);
    }
}

#[test]
fn a_valid_url_that_may_hold_one_is_requested_as_it_was_written() {
    let (server, closed) = (HttpServer::start(200, ""), ClosedPort::new());
    for end in ["?hunter@example.com", "#hunter@example.com"] {
        let passed = Gate::waiting_for(&server.url(end)).run().assert_ready();
        assert!(!passed.everything().contains("hunter"), "{passed}");
        let url = format!("http://127.0.0.1:{}{end}", closed.number());
        let refused = Gate::waiting_for(&url).timeout("0").run().assert_code(1);
        assert_contains(&refused.stderr, &["http://***@example.com", "127.0.0.1:***: connection refused"]);
    }
    assert_contains(&server.requests()[0], &["?hunter@example.com HTTP/1.1"]);
}

#[test]
fn a_line_that_is_pasted_as_one_argument_shows_no_header() {
    for line in [
        "https://api --header 'Key: hunter2'",
        "--header=Key:hunter2 https://api",
        "job/a --token hunter2",
        "wait x --header Key:hunter2",
    ] {
        assert_lacks(&Gate::command(&[line]).run().assert_code(1).everything(), &["hunter2"]);
    }
}

#[test]
fn a_password_in_a_query_is_sent_and_not_printed() {
    let server = HttpServer::start(500, "bad request: /?password=hunter2");
    let gate = Gate::waiting_for(&server.url("/?user=me&password=hunter2")).env("WAIT_EXPLAIN", "logs");
    let outcome = gate.look().assert_pending();
    assert_contains(&outcome.stderr, &["user=me&password=***"]);
    assert_lacks(&outcome.everything(), &["hunter2"]);
    assert_contains(&server.requests()[0], &["password=hunter2"]);
}
