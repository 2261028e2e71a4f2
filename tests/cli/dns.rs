//! Name resolution from the static binary in an empty root, where glibc can load no NSS module.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

/// A resolver that gives `name` the address 127.0.0.1 once the returned flag is set. Names under `.empty` exist with
/// no address, and no other exists.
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
            let no_such_name = if exists || query[..name_end].ends_with(b"\x05empty\0") { 0 } else { 3 };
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
    assert_contains(&gate.assert_waits("tcp://db:"), &["cannot resolve db: DNS has no such name"]);
    published.store(true, Ordering::SeqCst);
    gate.finish().assert_code(0);
    assert_contains(&server.requests().concat(), &[&format!("db.shop:{port}")]);
}

/// A Pod inherits its node's search domains, and some DNS hosts never say that a name does not exist. musl stops there.
#[test]
fn an_empty_answer_under_a_search_domain_does_not_end_the_search() {
    if !in_a_network_namespace() {
        return run_again_in_a_network_namespace();
    }
    start_resolver("db.example").store(true, Ordering::SeqCst);
    let (root, server) = (EmptyRoot::new(), HttpServer::start(200, ""));
    root.write("/etc/resolv.conf", "search cluster.local corp.empty\nnameserver 127.0.0.53\noptions ndots:5\n");
    root.gate().args(&[&format!("http://db.example:{}", server.port), "--timeout=20s"]).run().assert_code(0);
}

/// A root whose first nameserver takes queries and never answers, and that nameserver.
fn behind_a_silent_nameserver(rest_of_resolv_conf: &str, port: u16) -> (EmptyRoot, UdpSocket) {
    let root = EmptyRoot::new();
    root.write("/etc/resolv.conf", format!("nameserver 127.0.0.54\n{rest_of_resolv_conf}"));
    let (context, cluster) = (json!({"cluster": "a"}), json!({"server": format!("http://db.shop:{port}")}));
    let (contexts, clusters) = ([json!({"name": "a", "context": context})], [json!({"name": "a", "cluster": cluster})]);
    root.write("/kubeconfig", json!({"current-context": "a", "contexts": contexts, "clusters": clusters}).to_string());
    (root, UdpSocket::bind("127.0.0.54:53").unwrap())
}

#[test]
fn a_silent_first_nameserver_only_delays_a_name() {
    if !in_a_network_namespace() {
        return run_again_in_a_network_namespace();
    }
    start_resolver("db.shop.svc.cluster.local").store(true, Ordering::SeqCst);
    let (server, api_server) = (HttpServer::start(200, ""), HttpServer::start(503, ""));
    // The name is found under the second domain, after 10 s: longer than any one try.
    let rest = "nameserver 127.0.0.53\nsearch shop.svc.cluster.local svc.cluster.local\noptions ndots:5\n";
    let (root, _silent) = behind_a_silent_nameserver(rest, api_server.port);
    let _of_cluster = root.gate().env("WAIT_FOR", "job/a").env("KUBECONFIG", "/kubeconfig").start();
    let urls = format!("tcp://db.shop:{0}\nhttp://db.shop:{0}", server.port);
    let gate = root.gate().env("WAIT_FOR", urls).env("WAIT_STABLE_FOR", "3s").timeout("40s");
    assert_contains(&gate.run().assert_code(0).stderr, &["cannot resolve db.shop: no answer from DNS"]);
    api_server.wait_for_requests(1);
}

#[test]
fn silent_dns_is_named_and_is_asked_once_for_a_name() {
    if !in_a_network_namespace() {
        return run_again_in_a_network_namespace();
    }
    let (root, silent) = behind_a_silent_nameserver("options timeout:30\n", 1);
    let urls: String = (1..=20).map(|port| format!("tcp://db.shop:{port}\n")).collect();
    // Before any try has ended, and after the second has begun.
    for timeout in ["1s", "7s"] {
        let gate = root.gate().env("WAIT_FOR", urls.clone() + "job/a").env("KUBECONFIG", "/kubeconfig");
        let report: Value = serde_json::from_str(&gate.env("WAIT_REPORT", "-").timeout(timeout).run().stdout).unwrap();
        assert_eq!(report["targets"].as_array().unwrap().len(), 21);
        for target in report["targets"].as_array().unwrap() {
            assert_contains(target["reason"].as_str().unwrap(), &["cannot resolve db.shop: no answer from DNS"]);
        }
        silent.set_nonblocking(true).unwrap();
        // One look-up asks for A and for AAAA.
        assert_eq!(std::iter::from_fn(|| silent.recv(&mut [0; 512]).ok()).count(), 2);
    }
}

/// A real module crashes only if it was built for another glibc. This one does so whenever it is loaded.
#[test]
fn no_module_that_nsswitch_conf_names_is_loaded() {
    let (root, server) = (EmptyRoot::new(), HttpServer::start(200, ""));
    root.write("/lib/trap.c", "__attribute__((constructor)) static void load(void) { __builtin_trap(); }");
    let mut compiler = std::process::Command::new("cc");
    compiler.args(["-shared", "-nostdlib", "-o", "libnss_trap.so.2", "trap.c"]).current_dir(root.path("/lib"));
    assert!(compiler.status().unwrap().success());
    root.write("/etc/nsswitch.conf", "hosts: trap files\npasswd: trap files\n");
    root.write("/etc/hosts", "127.0.0.1 sidecar\n");
    root.gate().args(&[&format!("http://sidecar:{}", server.port), "--timeout=20s"]).run().assert_code(0);
    // With no HOME, completing ~ asks for the home folder.
    let completing = root.gate().env("_READYGATE_COMPLETE", "fish").args(&["--", "readygate", "-f", "~/"]);
    assert_lacks(&completing.run().assert_code(0).stderr, &["error"]);
}
