//! `for: serving`, on a webhook that the API server really calls.

use std::io::{BufReader, Read, Write};
use std::net::TcpListener;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::harness::assert_mentions;
use crate::harness::gate::{await_exit, gate_container, gate_pod, grant};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::support::{Authority, Gate, Identity, read_request_head};

const NODE: &str = "10.201.0.1";
const TARGET: &str = "validatingwebhookconfiguration/admit --for=serving";

/// Admits everything. It runs on the node, as no image of ours has a TLS server. Returns its port.
fn webhook(identity: &Identity) -> u16 {
    let (listener, tls) = (TcpListener::bind((NODE, 0)).unwrap(), identity.server_config());
    let port = listener.local_addr().unwrap().port();
    let admit = move |stream| -> std::io::Result<()> {
        let connection = rustls::ServerConnection::new(tls.clone()).unwrap();
        let mut stream = BufReader::new(rustls::StreamOwned::new(connection, stream));
        let head = read_request_head(&mut stream)?;
        let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap().parse().unwrap();
        let mut review: Value = serde_json::from_reader(stream.by_ref().take(length))?;
        review["response"] = json!({"uid": review["request"]["uid"], "allowed": true});
        let (body, head) =
            (review.to_string(), "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close");
        write!(stream.get_mut(), "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(admit(stream))));
    port
}

fn configuration(ca_bundle: &str) -> Value {
    let webhook = json!({
        "name": "admit.example.com",
        "clientConfig": {"service": {"namespace": "webhook", "name": "admit"}, "caBundle": STANDARD.encode(ca_bundle)},
        "objectSelector": {"matchLabels": {"app": "guarded"}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    });
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "admit", json!({"webhooks": [webhook]}))
}

#[test]
fn it_holds_when_the_api_server_can_call_the_webhook_and_no_sooner() {
    let (namespace, authority) = (Namespace::restricted("webhook"), Authority::new());
    let port = webhook(&authority.issue("admit.webhook.svc"));
    let guarded = object("v1", "ConfigMap", "guarded", json!({})).to_string();
    let is_admitted = || namespace.try_kubectl(&["create", "--dry-run=server", "--filename=-"], &guarded).succeeded;
    let assert_blocked_by = |obstacle: &str| {
        namespace.await_log("app=gate", &["webhook admit.example.com", obstacle]);
        assert!(!is_admitted(), "{obstacle}");
    };
    // One line break is the usual placeholder.
    namespace
        .apply(&[configuration("\n"), object("v1", "Service", "admit", json!({"spec": {"ports": [{"port": 443}]}}))]);
    grant(&namespace, &[("WAIT_FOR", TARGET)]);
    namespace.apply(&[gate_pod(gate_container(&[("WAIT_FOR", TARGET)]))]);
    assert_blocked_by("no CA bundle yet");

    namespace.apply(&[configuration(&Authority::new().pem())]);
    assert_blocked_by("service/admit in namespace webhook has no usable endpoint");

    let slice = json!({
        "metadata": {"labels": {"kubernetes.io/service-name": "admit"}},
        "addressType": "IPv4",
        "ports": [{"name": "", "port": port}],
        "endpoints": [{"addresses": [NODE]}],
    });
    namespace.apply(&[object("discovery.k8s.io/v1", "EndpointSlice", "admit", slice)]);
    assert_blocked_by("unknown authority");
    let outside = Gate::waiting_for(TARGET).env("KUBECONFIG", std::env::var("KUBECONFIG").unwrap()).run();
    assert_mentions(&outside.assert_ready().reasons(), &["TLS are checked only from inside a Pod"]);

    namespace.apply(&[configuration(&authority.pem())]);
    assert_mentions(&await_exit(&namespace, "app=gate", 0), &["serving"]);
    assert!(is_admitted());

    // The API server calls an ExternalName's host, and still expects the Service's own name in the certificate.
    namespace.kubectl(&["delete", "pod/gate", "service/admit", "endpointslice/admit"]);
    let mut direct = configuration(&authority.pem());
    direct["webhooks"][0]["clientConfig"]["service"]["port"] = port.into();
    let alias = json!({"spec": {"type": "ExternalName", "externalName": NODE}});
    namespace.apply(&[
        direct,
        object("v1", "Service", "admit", alias),
        gate_pod(gate_container(&[("WAIT_FOR", TARGET)])),
    ]);
    await_exit(&namespace, "app=gate", 0);
    assert!(is_admitted());
}
