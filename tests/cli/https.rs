//! `https://` targets under a private authority.

use crate::support::*;

/// A server that answers 200 under a certificate for `name`, and its URL by address.
fn serve(authority: &Authority, name: &str) -> (HttpServer, String) {
    let server = HttpServer::start_with_tls(Some(authority.issue(name).server_config()), 200, r#"{"up": true}"#);
    let url = format!("https://127.0.0.1:{}/", server.port);
    (server, url)
}

#[test]
fn ssl_cert_file_is_trusted() {
    let authority = Authority::new();
    let (_server, url) = serve(&authority, "127.0.0.1");
    let gate = Gate::waiting_for(&format!("{url} --for=jsonpath={{.up}}=true"));
    gate.env_file("SSL_CERT_FILE", Authority::new().pem() + &authority.pem()).run().assert_ready();
}

#[test]
fn an_unknown_authority_or_another_name_is_never_sent_a_request() {
    let authority = Authority::new();
    for (name, trusted) in [("127.0.0.1", Authority::new().pem()), ("other.example.com", authority.pem())] {
        let (server, url) = serve(&authority, name);
        let mut gate = Gate::waiting_for(&url).env_file("SSL_CERT_FILE", trusted).start();
        assert_contains(&gate.assert_waits("https://"), &["certificate"]);
        assert_eq!(server.requests(), [""; 0]);
    }
}

#[test]
fn a_missing_ssl_cert_file_is_named() {
    let (_server, url) = serve(&Authority::new(), "127.0.0.1");
    let outcome = Gate::waiting_for(&url).env("SSL_CERT_FILE", "absent.pem").look().assert_code(1);
    assert_contains(&outcome.stderr, &["absent.pem"]);
}

#[test]
fn the_systems_roots_and_the_clusters_authority_are_trusted() {
    let authority = Authority::new();
    let (_server, url) = serve(&authority, "127.0.0.1");
    for bundle in ["/etc/ssl/certs/ca-certificates.crt", "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt"] {
        let root = EmptyRoot::new();
        root.gate().args(&[&url]).look().assert_code(1);
        root.write(bundle, authority.pem());
        root.gate().args(&[&url, "--timeout=20s"]).run().assert_code(0);
    }
}
