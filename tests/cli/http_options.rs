//! Checks on an HTTP answer, and what is sent with the request.

use std::sync::Arc;

use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use crate::support::*;

fn look(server: &HttpServer, flags: &str) -> Outcome {
    Gate::waiting_for(&format!("{} {flags}", server.url("/"))).look()
}

fn redirecting(location: &str) -> HttpServer {
    let server = HttpServer::start(302, "");
    server.answer_with_headers(302, &format!("Location: {location}\r\n"), "");
    server
}

#[test]
fn checks_on_the_status_the_body_and_the_headers() {
    let server = HttpServer::start(200, "");
    for (status, flags, state, reason) in [
        (401, "--for=status=200,401", "ready", "HTTP 401"),
        (302, "--for=status=3XX", "ready", "HTTP 302"),
        (200, "--for=status=401,5xx", "pending", "HTTP 200 OK, not 401 or 5xx"),
        (200, "'--for=body=\"up\": t'", "ready", "the body contains"),
        (200, "--for=body=UP", "pending", "the body lacks \"UP\""),
        (503, "--for=body=up", "pending", "HTTP 503"),
        (503, "--for=header=x-version", "pending", "HTTP 503"),
        (503, "--for=status=503 --for=body=up --for=jsonpath={.up}=true --for=ready", "ready", "HTTP 503"),
        (503, "--for-any=status=401 --for-any=body=up", "pending", "none of forAny"),
        (401, "--for-any=status=401 --for-any=body=up", "ready", "HTTP 401"),
        (200, "--for=header=x-version --for=header=X-Version=1.10", "ready", "it has the header"),
        (200, "--for=header=X-Version=1.1", "pending", "no such header X-Version"),
        (200, "--for=header=ETag", "pending", "no header ETag"),
        (500, "--fail-on=status=5xx", "failed", "HTTP 500"),
        (503, "--fail-on=body=up", "failed", "the body contains"),
        (503, "--fail-on=jsonpath={.up}=true", "pending", "HTTP 503"),
    ] {
        server.answer_with_headers(status, "X-Version: 2\r\nX-Version: 1.10\r\n", r#"{"up": true}"#);
        let outcome = look(&server, flags);
        assert!(outcome.states() == [state] && outcome.reasons().contains(reason), "{status} {flags}: {outcome}");
    }
}

#[test]
fn headers_are_sent_and_never_printed_even_if_the_server_repeats_them() {
    let server = HttpServer::start(200, r#"{"echo": "Bearer hunter2"}"#);
    let headers = "{Host: shop.example, Authorization: Bearer hunter2, Accept: text/plain}";
    let target = format!("{{url: '{}', headers: {headers}, for: 'jsonpath={{.echo}}=x'}}", server.url("/"));
    let gate = Gate::waiting_for(&target).env("WAIT_LOG_LEVEL", "trace").env("WAIT_EXPLAIN", "logs");
    assert_lacks(&gate.clone().look().assert_pending().everything(), &["hunter2", "shop.example"]);
    let request = server.requests()[0].to_lowercase();
    assert_contains(&request, &["host: shop.example\r", "authorization: bearer hunter2\r", "accept: text/plain\r"]);
    assert_eq!((request.matches("host:").count(), request.matches("accept:").count()), (1, 1));

    server.answer(403, "the token hunter2 has expired");
    assert_lacks(&gate.look().assert_pending().everything(), &["hunter2"]);
}

#[test]
fn no_slip_in_writing_a_header_prints_its_value() {
    for targets in [
        "http://a --header Authorization: Bearer hunter2",
        "http://a --header Authorization:Bearer hunter2",
        "http://a --header 'Bearer hunter2'",
        "http://a --header 'Bearer hunter2: x'",
        "http://a --heder 'A: hunter2'",
        "http://a --header 'A: hunter2' --for=nothing",
        "http://a --header 'A: hunter2",
        "tcp://a:1 --header 'A: hunter2'",
        "deploy/a --header 'A: hunter2'",
        "- http://a --header A:hunter2 --header 'B: c'",
        "{url: 'http://a', headers: {A:hunter2}}",
        "{url: 'http://a', headers: {A: [hunter2]}}",
        "{url: 'http://a', headers: {A: \"hunter2\\nB: c\"}}",
        "postgres://a?password=hunter2 --for=alive",
    ] {
        assert_lacks(&crate::validate(targets).run().assert_code(1).everything(), &["hunter2"]);
    }
}

#[test]
fn a_redirect_takes_credentials_and_headers_only_to_the_same_origin() {
    let elsewhere = HttpServer::start(200, "");
    let first = redirecting(&elsewhere.url("/final"));
    let target = format!("http://me:hunter2@127.0.0.1:{}/ --header='X-Key: hunter2'", first.port);
    assert_contains(&Gate::waiting_for(&target).look().assert_pending().reasons(), &["followRedirects"]);
    let following = Gate::waiting_for(&format!("{target} --follow-redirects"));
    following.clone().look().assert_ready();
    assert_lacks(&elsewhere.requests()[0].to_lowercase(), &["authorization", "x-key"]);

    first.answer_with_headers(307, "Location: again/\r\n", "");
    assert_contains(&following.look().assert_pending().reasons(), &["more than 10 redirects"]);
    let last = first.requests().pop().unwrap().to_lowercase();
    assert_contains(&last, &[&format!("get /{} ", "again/".repeat(10)), "authorization: basic", "x-key"]);
}

#[test]
fn certificates_are_read_again_as_they_change_and_shown_to_no_other_origin() {
    let (authority, mut roots) = (Authority::new(), RootCertStore::empty());
    let (identity, client) = (authority.issue("localhost"), authority.issue("app"));
    roots.add_parsable_certificates(Identity { certificate: authority.pem(), key: String::new() }.chain());
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), crypto_provider()).build().unwrap();
    let builder = ServerConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions().unwrap();
    let tls = builder.with_client_cert_verifier(verifier).with_single_cert(identity.chain(), identity.key_der());
    let server = HttpServer::start_with_tls(Some(Arc::new(tls.unwrap())), 200, "");
    let url = format!("https://localhost:{}", server.port);

    let files = "--ca-file=ca.crt --cert-file=tls.crt --key-file=tls.key";
    let gate =
        Gate::waiting_for(&format!("{url} {files}")).file("tls.crt", &client.certificate).file("tls.key", &client.key);
    let mut running = gate.clone().start();
    running.wait_for_reason("https", "pending", "cannot read ca.crt");
    let gate = gate.file("ca.crt", Authority::new().pem());
    running.wait_for_reason("https", "pending", "unknown authority");
    let gate = gate.file("ca.crt", authority.pem());
    running.assert_passes();

    gate.clone()
        .env("WAIT_FOR", format!("{url} --insecure --cert-file=tls.crt --key-file=tls.key"))
        .look()
        .assert_ready();
    let first = redirecting(&url);
    let outcome = gate.env("WAIT_FOR", format!("{} --follow-redirects {files}", first.url("/"))).look();
    assert_contains(&outcome.assert_pending().reasons(), &["demands a client certificate"]);
}

#[test]
fn each_key_prints_as_its_flag_and_is_refused_where_it_has_no_effect() {
    let keys = "headers: {A: b, C: 'Bearer ${T}'}, followRedirects: true, caFile: a, certFile: b, keyFile: c";
    let printed =
        crate::validate(&format!("{{url: 'https://x', {keys}, for: status=2XX}}")).run().assert_code(0).stdout;
    let flags = "--header='A: ***' --header='C: Bearer ${T}' --ca-file=a --cert-file=b --key-file=c --follow-redirects";
    assert_eq!(printed, format!("https://x {flags} --for=status=2xx\n"));
    for (target, cause) in [
        ("redis://a --ca-file=x", "without TLS"),
        ("https://a --insecure --ca-file=x", "takes no caFile"),
        ("https://a --key-file=x", "needs certFile"),
        ("grpc://a:1 --for=status=200", "only for http"),
        ("http://a --for=alive", "only for tcp"),
        ("http://a --for=status=2x", "cannot read the status"),
        ("http://a --min-objects=2", "only dns://"),
        ("pod/a --for=status=200", "only for a url"),
        ("pod/a --insecure", "only for a url"),
        ("pod/a --for=serving", "webhook configurations"),
    ] {
        assert_contains(&crate::validate(target).run().assert_code(1).stderr, &[cause]);
    }
}
