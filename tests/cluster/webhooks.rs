//! `for: serving` from outside a Pod. tests/node has it from inside, with a webhook that is really called.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::support::*;

/// It has no rules, so it holds up no other test.
fn configuration(name: &str, client: Option<Value>) -> Value {
    let webhook = |client| json!({"name": "a.example.com", "clientConfig": client, "admissionReviewVersions": ["v1"], "sideEffects": "None"});
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": name},
        "webhooks": Vec::from_iter(client.map(webhook)),
    })
}

#[test]
fn a_webhook_with_a_url_gets_a_handshake_and_one_that_is_not_there_yet_is_pending() {
    let (ns, authority) = (Namespace::new(), Authority::new());
    let server = HttpServer::start_with_tls(Some(authority.issue("localhost").server_config()), 200, "");
    let client = |trusted: &Authority| {
        Some(
            json!({"url": format!("https://localhost:{}/admit", server.port), "caBundle": STANDARD.encode(trusted.pem())}),
        )
    };
    for (client, state, reason) in [
        (None, "pending", "it has no webhooks yet"),
        (client(&Authority::new()), "pending", "webhook a.example.com: TLS"),
        (client(&authority), "ready", "serving"),
    ] {
        let name = unique("hook");
        Cluster::shared().create(configuration(&name, client));
        let rule = "{kind: MutatingWebhookConfiguration, for: serving}";
        let outcome = ns.gate(&format!("mutatingwebhookconfiguration/{name}")).env("WAIT_RULES", rule).look();
        assert!(outcome.states() == [state] && outcome.reasons().contains(reason), "{outcome}");
    }
    assert_eq!(server.requests(), [""; 0]);
}
