//! Certificates that kubectl takes, and ones that it refuses.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rcgen::{BasicConstraints, ExtendedKeyUsagePurpose, IsCa, date_time_ymd};
use rustls::version::{TLS12, TLS13};
use tokio::io::{AsyncWriteExt, copy, sink};

use crate::front::*;
use crate::openssl::*;
use crate::*;

const HOST: &str = "127.0.0.1";

/// A gate for a server that shows `identity`, with `trusted` as its certificate-authority.
fn trusting(ns: &Namespace, identity: &Identity, trusted: &str) -> Gate {
    let kubeconfig = ns.kubeconfig().server(&Front::new(identity).start());
    gate(&kubeconfig.cluster_field("certificate-authority", "trusted.crt")).file("trusted.crt", trusted)
}

/// As `trusting`, with a new authority and a server certificate from it, each made with these options.
fn under(ns: &Namespace, authority: &[&str], server: &[&str]) -> Gate {
    let authority = certify(&[authority, &[CA]].concat(), None);
    trusting(ns, &certify(&[server, &[SERVER]].concat(), Some(&authority)), &authority.certificate)
}

fn as_client(ns: &Namespace, identity: &Identity) -> Gate {
    let (certificate, key) = (BASE64_STANDARD.encode(&identity.certificate), BASE64_STANDARD.encode(&identity.key));
    gate(&ns.kubeconfig().user(json!({"client-certificate-data": certificate, "client-key-data": key})))
}

fn expired(authority: &Authority) -> Identity {
    authority.issue_with(HOST, |params| params.not_after = date_time_ymd(2001, 1, 1))
}

fn not_yet_valid(authority: &Authority) -> Identity {
    authority.issue_with(HOST, |params| params.not_before = date_time_ymd(3001, 1, 1))
}

fn also_an_authority(authority: &Authority) -> Identity {
    authority.issue_with(HOST, |params| params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained))
}

fn only_for_clients(authority: &Authority) -> Identity {
    authority.issue_with(HOST, |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth])
}

#[test]
fn the_authority_may_be_the_servers_own_certificate() {
    let ns = ready_namespace();
    let own = |identity: Identity| trusting(&ns, &identity, &identity.certificate);
    let issued = Authority::new().issue(HOST);
    let cases = [
        (
            "the API server's",
            gate(&ns.kubeconfig().cluster_field("certificate-authority", json!(ns.cluster.file("server.crt")))),
        ),
        ("in a bundle", trusting(&ns, &issued, &(Authority::new().pem() + &issued.certificate))),
        ("self-signed", own(certify(&[P256, SERVER], None))),
        ("marked as an authority", own(also_an_authority(&Authority::new()))),
    ];
    each(cases, assert_both_pass);
}

#[test]
fn the_servers_own_certificate_is_still_checked() {
    let (ns, authority) = (ready_namespace(), Authority::new());
    let own = |identity: Identity| trusting(&ns, &identity, &identity.certificate);
    let issued = authority.issue(HOST);
    let impostor = Identity { key: authority.issue(HOST).key, ..issued.clone() };
    let cases = [
        ("wrong name", (own(authority.issue("127.0.0.2")), "not 127.0.0.1")),
        ("expired", (own(expired(&authority)), "is after")),
        ("not yet valid", (own(not_yet_valid(&authority)), "is before")),
        ("only for clients", (own(only_for_clients(&authority)), "incompatible key usage")),
        ("another from its issuer", (trusting(&ns, &authority.issue(HOST), &issued.certificate), "unknown authority")),
        ("shown without its key", (own(impostor), "invalid signature")),
    ];
    each(cases, |(gate, cause)| assert_contains(&assert_both_fail(gate, cause).stderr, &["TLS"]));
}

#[test]
fn any_certificate_will_do_when_verification_is_off() {
    let ns = ready_namespace();
    let (rsa, ecdsa) = (certify_v1(RSA, "/CN=server", None), certify_v1(P256, "/CN=server", None));
    let cases = [
        ("v1, RSA, TLS 1.3", (&rsa, &TLS13)),
        ("v1, RSA, TLS 1.2", (&rsa, &TLS12)),
        ("v1, ECDSA, TLS 1.3", (&ecdsa, &TLS13)),
        ("v1, ECDSA, TLS 1.2", (&ecdsa, &TLS12)),
        ("expired", (&expired(&Authority::new()), &TLS13)),
        (
            "an unknown critical extension",
            (&certify(&[P256, SERVER, "-addext 1.2.3.4=critical,DER:0500"], None), &TLS13),
        ),
    ];
    each(cases, |(identity, version)| {
        let server = Front { version, ..Front::new(identity) }.start();
        let cluster = json!({"server": server, "insecure-skip-tls-verify": true});
        assert_both_pass(gate(&Kubeconfig { cluster, ..ns.kubeconfig() }));
    });
}

#[test]
fn servers_and_authorities_may_be_of_many_sorts() {
    let ns = ready_namespace();
    let root = certify_v1(P256, "/CN=root", None);
    let middle = certify(&[P256, CA], Some(&root));
    let leaf = certify(&[P256, SERVER], Some(&middle));
    let chain = Identity { certificate: leaf.certificate.clone() + &middle.certificate, ..leaf.clone() };
    let bundle = format!("Some text\n{}{}", certify(&[P521, CA], None).certificate, middle.certificate);
    let cases = [
        ("a chain to a v1 root", trusting(&ns, &chain, &root.certificate)),
        ("an intermediate as the authority", trusting(&ns, &leaf, &middle.certificate)),
        ("a bundle with text and an unused P-521 authority", trusting(&ns, &leaf, &bundle)),
        ("an authority that signed only itself with SHA-512", under(&ns, &[P256, "-sha512"], &[P256])),
        ("RSA with SHA-512", under(&ns, &[RSA], &[P256, "-sha512"])),
        ("P-384 with SHA-256", under(&ns, &[P384], &[P384, "-sha256"])),
        ("Ed25519", under(&ns, &["-newkey ed25519"], &["-newkey ed25519"])),
    ];
    each(cases, assert_both_pass);
}

#[test]
fn client_certificates_may_be_of_many_sorts() {
    let (ns, authority) = (ready_namespace(), clusters_identity("ca"));
    let admin = |options| certify(&[ADMIN, options], Some(&authority));
    let rsa = admin(RSA);
    let pkcs1 = String::from_utf8(openssl("rsa -in key -traditional", &[("key", rsa.key.as_bytes())])).unwrap();
    let plain = clusters_identity("admin");
    let one_file = plain.key + &plain.certificate;
    let cases = [
        ("v1", certify_v1(P256, "/O=system:masters/CN=admin", Some(&authority))),
        ("PKCS #1", Identity { key: pkcs1, ..rsa }),
        ("Ed25519", admin("-newkey ed25519")),
        ("signed by ECDSA with SHA-512", admin(&format!("{P256} -sha512"))),
        ("key and certificate in one file", Identity { certificate: one_file.clone(), key: one_file }),
    ];
    each(cases, |identity| assert_both_pass(as_client(&ns, &identity)));
}

#[test]
fn p521_and_ecdsa_with_sha512_are_refused_at_once_by_name() {
    let ns = ready_namespace();
    let cases = [
        ("a P-521 client key", as_client(&ns, &certify(&[P521, ADMIN], Some(&clusters_identity("ca"))))),
        ("a P-521 authority", under(&ns, &[P521], &[P256, "-sha256"])),
        ("a P-521 authority with SHA-512", under(&ns, &[P521], &[P256, "-sha512"])),
        ("a P-521 server key", under(&ns, &[P256], &[P521])),
        ("P-256 with SHA-512", under(&ns, &[P256], &[P256, "-sha512"])),
        ("P-384 with SHA-512", under(&ns, &[P384], &[P256, "-sha512"])),
    ];
    side_by_side(cases, |case| {
        each([case], |gate| {
            assert_kubectl_gets(&gate, TARGET);
            // A gate that retried would end in `timeout`.
            let outcome = gate.timeout("10s").run().assert_outcome("error");
            assert!(outcome.stderr.contains("P-521") || outcome.stderr.contains("SHA-512"), "{outcome}");
        });
    });
}

/// A word such as `UnknownIssuer`, `Other(` or `Custom {`.
fn debug_dump(text: &str) -> Option<&str> {
    text.split_inclusive(|letter: char| !letter.is_alphanumeric()).find(|word| {
        let has_hump =
            word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let has_fields = word.ends_with('(') || text.contains(&format!("{word}{{ "));
        word.starts_with(char::is_uppercase) && (has_hump || has_fields)
    })
}

#[test]
fn no_tls_failure_prints_a_debug_dump() {
    let (ns, authority) = (ready_namespace(), Authority::new());
    let showing = |identity| trusting(&ns, &identity, &authority.pem());
    let at = |url: String| gate(&ns.kubeconfig().server(&url));
    let demanding = |version| {
        at(Front { version, demands_client_certificate: true, ..Front::new(&clusters_identity("server")) }.start())
    };
    let plain_port = listen("127.0.0.1:0", |mut client| async move {
        client.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await?;
        copy(&mut client, &mut sink()).await
    });
    let mismatched = Identity { key: authority.issue(HOST).key, ..clusters_identity("admin") };
    let cases = [
        ("unknown authority", (showing(Authority::new().issue(HOST)), "unknown authority")),
        ("wrong name", (showing(authority.issue("other.example.com")), "IP SANs")),
        ("wrong address", (showing(authority.issue("127.0.0.2")), "not 127.0.0.1")),
        ("expired", (showing(expired(&authority)), "is after")),
        ("not yet valid", (showing(not_yet_valid(&authority)), "is before")),
        ("only for clients", (showing(only_for_clients(&authority)), "incompatible key usage")),
        ("an authority as the leaf", (showing(also_an_authority(&Authority::new())), "unknown authority")),
        ("v1", (showing(certify_v1(P256, "/CN=server", None)), "IP SANs")),
        (
            "a server without its key",
            (showing(Identity { key: mismatched.key.clone(), ..authority.issue(HOST) }), "invalid signature"),
        ),
        ("plain HTTP", (at(format!("https://{HOST}:{plain_port}")), "HTTP response to HTTPS client")),
        ("a demand for a client certificate, TLS 1.3", (demanding(&TLS13), "remote error: tls")),
        ("a demand for a client certificate, TLS 1.2", (demanding(&TLS12), "remote error: tls")),
        ("a client with the wrong key", (as_client(&ns, &mismatched), "does not match")),
    ];
    each(cases, |(gate, cause)| {
        let outcome = assert_both_fail(gate.text_logs(), cause);
        assert_eq!(debug_dump(&outcome.stderr), None, "{outcome}");
    });
}
