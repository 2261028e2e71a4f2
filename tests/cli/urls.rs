//! `tcp://` and `http://` targets, which need no cluster.

use std::net::TcpListener;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::*;

#[test]
fn tcp_holds_once_a_connection_opens() {
    let port = ClosedPort::new();
    let mut gate = Gate::waiting_for(&format!("tcp://127.0.0.1:{}", port.number())).start();
    assert_contains(&gate.assert_waits("tcp://"), &["refused"]);
    let _listener = port.listen();
    gate.assert_passes();
}

#[test]
fn a_run_of_urls_alone_reads_no_kubeconfig() {
    let server = HttpServer::start(200, "");
    Gate::waiting_for("").args(&[&server.url("/")]).env("KUBECONFIG", "absent.yaml").look().assert_ready();
}

#[test]
fn http_holds_on_a_2xx_answer_to_get() {
    let server = HttpServer::start(503, "starting");
    let mut gate = Gate::waiting_for(&server.url("/health?deep=1")).start();
    assert_contains(&gate.assert_waits("/health"), &["503"]);
    server.answer(404, "");
    gate.wait_for_reason("/health", "pending", "404");
    server.answer(204, "");
    gate.assert_passes();
    let head = server.requests()[0].to_lowercase();
    assert_contains(&head, &["get /health?deep=1 http/1.1", &format!("host: 127.0.0.1:{}", server.port)]);
}

#[test]
fn redirects_are_not_followed() {
    let (server, login) = (HttpServer::start(200, ""), HttpServer::start(200, "please log in"));
    server.answer_with_headers(302, &format!("Location: {}\r\n", login.url("/")), "");
    assert_contains(&Gate::waiting_for(&server.url("/")).look().assert_pending().reasons(), &["302"]);
    assert_eq!(login.requests(), [""; 0]);
}

#[test]
fn a_json_path_tests_the_body_of_a_2xx_answer() {
    let server = HttpServer::start(200, "");
    let gate = || Gate::waiting_for(&format!("url: {}\nfor: jsonpath={{.status}}=green", server.url("/")));
    for (code, body) in
        [(200, r#"{"status": "red"}"#), (200, "{}"), (200, "green"), (200, ""), (500, r#"{"status": "green"}"#)]
    {
        server.answer(code, body);
        gate().look().assert_pending();
    }
    server.answer(200, r#"{"status": "green"}"#);
    gate().run().assert_ready();
}

#[test]
fn a_json_body_may_be_four_mebibytes_at_most() {
    let padded_to = |size: usize| format!(r#"{{"up":1,"pad":"{}"}}"#, "x".repeat(size - r#"{"up":1,"pad":""}"#.len()));
    let server = HttpServer::start(200, &padded_to(4 << 20));
    let with_check = || Gate::waiting_for(&format!("{} --for=jsonpath={{.up}}", server.url("/")));
    with_check().run().assert_ready();
    server.answer(200, &padded_to((4 << 20) + 1));
    assert_contains(&with_check().start().assert_waits("http://"), &["4 MiB"]);
    Gate::waiting_for(&server.url("/")).run().assert_ready();
}

#[test]
fn a_try_that_gets_no_answer_is_given_up() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    silent.set_nonblocking(true).unwrap();
    let mut gate = Gate::waiting_for(&format!("http://{}/", silent.local_addr().unwrap())).start();
    let _held_open = ["a first try", "a second try"].map(|what| eventually(what, || silent.accept().ok()));
    gate.assert_waits("http://");
}

#[test]
fn credentials_are_sent_as_basic_authentication_and_never_printed() {
    let server = HttpServer::start(401, "");
    let url = format!("http://probe:open%40sesame@127.0.0.1:{}/", server.port);
    let basic = BASE64_STANDARD.encode("probe:open@sesame");
    let mut gate = Gate::waiting_for(&url).env("WAIT_LOG_LEVEL", "trace").start();
    gate.assert_waits("127.0.0.1");
    server.answer(200, "");
    let mut outcomes = vec![gate.assert_passes(), crate::validate(&url).run().assert_code(0)];
    assert_contains(&server.requests()[0], &[&format!("Basic {basic}")]);

    for bad in [
        format!("{url} --for=redy"),
        format!("- url: {url}\n  fro: ready"),
        format!("- url: {url}\n for: ["),
        format!("job {url}"),
        url.replace("http:", "htp:"),
        url.replace("127.0.0.1:", "127.0.0.1:port"),
    ] {
        outcomes.push(crate::validate(&bad).run().assert_code(1));
    }
    for outcome in outcomes {
        assert_lacks(&outcome.everything(), &["sesame", &basic]);
    }
}

#[test]
fn the_body_of_an_error_is_shown_only_at_the_level_of_logs_and_with_no_secret_in_the_request() {
    let server = HttpServer::start(503, "{\n  \"db\": \"down\"\n}");
    let look = |url: &str, level| Gate::waiting_for(url).env("WAIT_EXPLAIN", level).env("V", "a").look().causes();
    assert_eq!(look(&server.url("/"), "pods"), "");
    assert_eq!(look(&server.url("/"), "logs"), "its body: { \"db\": \"down\" }\n");
    for url in [server.url("/").replace("//", "//me:hunter2@"), server.url("/${V}"), server.url("/ --header=A:b")] {
        assert_eq!(look(&url, "logs"), "");
    }
}
