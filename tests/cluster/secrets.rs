//! The data in Secrets and ConfigMaps is fetched only for a check that needs it, and is never printed.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::*;

const PASSWORD: &str = "correct-horse-battery-staple";

/// A loopback port that leads to the API server, and the bytes that have come back through it.
fn metered_port(cluster: &Cluster) -> (u16, Arc<AtomicUsize>) {
    let (listener, upstream) = (TcpListener::bind("127.0.0.1:0").unwrap(), cluster.port());
    let (port, received) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
    let meter = received.clone();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (mut server, meter) = (TcpStream::connect(("127.0.0.1", upstream)).unwrap(), meter.clone());
            let (mut from_client, mut to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || {
                let _ = std::io::copy(&mut from_client, &mut to_server);
                to_server.shutdown(Shutdown::Both)
            });
            std::thread::spawn(move || {
                let mut buffer = [0; 16 * 1024];
                while let Ok(count @ 1..) = server.read(&mut buffer) {
                    meter.fetch_add(count, Ordering::SeqCst);
                    if client.write_all(&buffer[..count]).is_err() {
                        break;
                    }
                }
            });
        }
    });
    (port, received)
}

#[test]
fn data_is_fetched_only_for_a_check_that_reads_it() {
    let ns = Namespace::new();
    let mut random = fastrand::Rng::with_seed(1);
    let bulk: String = std::iter::repeat_with(|| random.alphanumeric()).take(600_000).collect();
    let (port, received) = metered_port(&ns.cluster);
    let kubeconfig = ns.kubeconfig().server(&format!("https://127.0.0.1:{port}"));
    let gate = |targets: &str| ns.gate(targets).kubeconfig(&kubeconfig);

    let mut watching = gate("secret/big\ncm/big").start();
    watching.assert_waits("secret/big");
    watching.assert_waits("configmap/big");
    ns.create(secret("big", json!({"bulk": bulk})).labelled("app=db"));
    ns.create(config_map("big").with(json!({"data": {"bulk": bulk}})).labelled("app=db"));
    watching.assert_passes();
    gate("secret,cm -l app=db --for=jsonpath={.metadata.labels.app}=db").run().assert_ready();
    gate("secret/big --for=delete\nsecret/bug\ncm -l app=dv").look().assert_pending();
    let for_metadata = received.load(Ordering::SeqCst);
    assert!(for_metadata < 300_000, "{for_metadata} bytes");

    gate("secret/big --for=jsonpath={.data.bulk}").run().assert_ready();
    assert!(received.load(Ordering::SeqCst) > for_metadata + 300_000);
}

#[test]
fn data_and_tokens_are_not_printed_at_any_level() {
    let ns = Namespace::new();
    let encoded = BASE64_STANDARD.encode(PASSWORD);
    // kubectl apply copies the data into this annotation, which comes with the metadata.
    let applied = json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": PASSWORD}}});
    ns.create(secret("db", json!({"password": PASSWORD})).with(applied.clone()));
    ns.create(config_map("db").with(json!({"data": {"password": PASSWORD}})).with(applied));
    let cases = [
        ("", "ready"),
        ("--for=delete", "timeout"),
        ("--for=jsonpath={.data.password}", "ready"),
        ("--for=jsonpath={.data.password}=other", "timeout"),
        ("--for=jsonpath={.data}=other", "timeout"),
        ("--for=jsonpath={..password}=other", "timeout"),
        ("--for=jsonpath={.metadata.annotations.*}=other", "timeout"),
        ("--for=jsonpath={.metadata}=other", "timeout"),
        ("--fail-on=jsonpath={.data.password}", "failed"),
    ];
    for (flags, expected) in cases {
        for kind in ["secret", "cm"] {
            let gate = ns.gate(&format!("{kind}/db {flags}")).env("WAIT_LOG_LEVEL", "trace").env("RUST_LOG", "trace");
            let outcome = gate.look().assert_outcome(expected);
            assert_lacks(&outcome.everything(), &[PASSWORD, &encoded, &ns.cluster.admin_token]);
        }
    }
    let matching = ns.gate(&format!("secret/db --for=jsonpath={{.data.password}}={encoded}")).run().assert_ready();
    assert_lacks(&matching.everything(), &[&encoded]);
}

#[test]
fn a_password_in_an_operators_message_is_not_printed() {
    let (ns, crd) = (Namespace::new(), Crd::unique().installed(&Cluster::shared()));
    let message = "cannot reach postgres://app:hunter2@db/shop or https://api/?token=hunter2";
    let ready = json!({"type": "Ready", "status": "False", "message": message});
    let degraded = json!({"type": "Degraded", "status": "True", "message": message});
    let object = ns.create_with_status(crd.object("main"), json!({"conditions": [ready, degraded]}));
    let waited = ns.gate(&format!("{}.{}/main", crd.kind, crd.group)).look().assert_pending();
    for outcome in [waited, Gate::command(&["judge"]).stdin(object.json.to_string()).run()] {
        assert_contains(&outcome.everything(), &["postgres://***@db/shop or https://api/?token=***"]);
        assert_lacks(&outcome.everything(), &["hunter2"]);
    }
}
