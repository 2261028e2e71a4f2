//! Name resolution from the static binary in an empty root, where glibc can load no NSS module.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

/// A resolver that gives `name` the address 127.0.0.1 once the returned flag is set, and knows nothing else.
fn start_resolver(name: &str) -> Arc<AtomicBool> {
    const HEADER: usize = 12;
    let socket = UdpSocket::bind("127.0.0.53:53").unwrap();
    let labels = name.split('.').flat_map(|label| [label.len() as u8].into_iter().chain(label.bytes()));
    let known: Vec<u8> = labels.chain([0]).collect();
    let published = Arc::new(AtomicBool::new(false));
    let is_published = published.clone();
    std::thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((_, client)) = socket.recv_from(&mut query) {
            let name_end = HEADER + query[HEADER..].iter().position(|&byte| byte == 0).unwrap() + 1;
            let exists = query[HEADER..name_end] == known && is_published.load(Ordering::SeqCst);
            let answers = exists && query[name_end..name_end + 2] == [0, 1];
            let no_such_name = if exists { 0 } else { 3 };
            let mut reply = vec![query[0], query[1], 0x85, 0x80 | no_such_name, 0, 1, 0, answers.into(), 0, 0, 0, 0];
            reply.extend(&query[HEADER..name_end + 4]);
            if answers {
                // The question's name, type A, class IN, no caching, four bytes.
                reply.extend([0xc0, HEADER as u8, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1]);
            }
            socket.send_to(&reply, client).unwrap();
        }
    });
    published
}

#[test]
fn service_names_resolve_as_in_a_pod_once_they_exist() {
    if !in_a_network_namespace() {
        return run_again_in_a_network_namespace();
    }
    let published = start_resolver("db.shop.svc.cluster.local");
    let server = HttpServer::start(200, "");
    let root = EmptyRoot::new();
    root.write(
        "/etc/resolv.conf",
        "search shop.svc.cluster.local svc.cluster.local cluster.local\nnameserver 127.0.0.53\noptions ndots:5\n",
    );
    root.write("/etc/hosts", "127.0.0.1 sidecar\n");
    let port = server.port;
    let targets = format!(
        "tcp://sidecar:{port}\ntcp://db:{port}\nhttp://db.shop:{port}\nhttp://db.shop.svc.cluster.local.:{port}"
    );

    let mut gate = root.gate().env("WAIT_FOR", targets).env("WAIT_LOG_FORMAT", "json").start();
    gate.wait_for_state("sidecar", "ready");
    gate.assert_waits("tcp://db:");
    published.store(true, Ordering::SeqCst);
    gate.finish().assert_code(0);
    assert_contains(&server.requests().concat(), &[&format!("db.shop:{port}")]);
}
