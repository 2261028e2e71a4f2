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

#[test]
fn an_external_name_leads_to_a_host_with_the_services_certificate_or_to_another_service() {
    let (ns, authority) = (Namespace::new(), Authority::new());
    let identity = authority.issue(&format!("hook.{}.svc", ns.name));
    let server = HttpServer::start_with_tls(Some(identity.server_config()), 200, "");
    let alias = |host: &str| json!({"spec": {"type": "ExternalName", "externalName": host}});
    let hook = ns.create(manifest("v1", "Service", "hook", alias("localhost")));
    let look = |trusted: &Authority| {
        let service = json!({"namespace": ns.name, "name": "hook", "port": server.port});
        let client = json!({"service": service, "caBundle": STANDARD.encode(trusted.pem())});
        let name = Cluster::shared().create(configuration(&unique("hook"), Some(client))).name().to_owned();
        ns.gate(&format!("mutatingwebhookconfiguration/{name} --for=serving")).look()
    };
    assert_lacks(&look(&authority).assert_ready().reasons(), &["only from inside"]);
    assert_contains(&look(&Authority::new()).assert_pending().reasons(), &["TLS"]);
    hook.patch(alias(&format!("real.{}.svc.cluster.local", ns.name)));
    assert_contains(&look(&authority).assert_pending().reasons(), &["service/real", "no usable endpoint"]);
    ns.create(endpoint_slice("real", "real", &[endpoint(1, true)]));
    look(&authority).assert_ready();
}

#[test]
fn silent_webhooks_are_not_put_down_to_the_api_server() {
    let listeners = [(); 3].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let ns = Namespace::new();
    for listener in &listeners {
        let client = json!({"url": format!("https://{}", listener.local_addr().unwrap())});
        Cluster::shared().create(configuration(&unique("hook"), Some(client)).labelled(&format!("of={}", ns.name)));
    }
    let gate = ns.gate(&format!("mutatingwebhookconfigurations -l of={} --for=serving", ns.name));
    for outcome in [gate.clone().look(), gate.timeout("3s").run()] {
        assert_contains(&outcome.assert_pending().reasons(), &["no TLS handshake with 127.0.0.1"]);
    }
}
