//! Reaching the server over IPv6, and through the proxy that the environment names.

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

#[test]
fn the_api_address_may_be_ipv6_in_a_kubeconfig_and_in_a_pod() {
    let scene = Scene::listening_on("[::1]:0");
    let db = scene.unready_db();
    let mut gate = scene.gate(DB).start();
    gate.assert_waits(DB);
    gate.assert_passes_on(&db.set_status(up()));
    scene.gate_in_pod(&EmptyRoot::new(), DB).run().assert_code(0);
    for request in scene.proxy.requests(&any()) {
        assert_eq!(request.headers["host"], scene.proxy.address.to_string());
    }
}

/// A gate for a server with a name that is not a loopback one. It can resolve only what is in `hosts`.
fn gate_by_name(scene: &Scene, root: &EmptyRoot, hosts: &str) -> Gate {
    let server = format!("https://{UNRESOLVABLE_NAME}:{}", scene.proxy.address.port());
    root.write("/kubeconfig", scene.kubeconfig().server(&server).to_yaml());
    root.write("/etc/nsswitch.conf", "hosts: files\n");
    root.write("/etc/hosts", hosts);
    root.gate().env("KUBECONFIG", "/kubeconfig").env("WAIT_FOR", DB)
}

#[test]
fn https_proxy_resolves_the_name_and_its_refusals_are_outlasted() {
    let (scene, root) = (Scene::new(), EmptyRoot::new());
    scene.ready_db();
    gate_by_name(&scene, &root, "").start().wait_for_log(&["unknown", "resolve", UNRESOLVABLE_NAME]);

    for variable in ["HTTPS_PROXY", "https_proxy"] {
        let (url, heads) = start_tunnel(scene.proxy.address, 2);
        let outcome = gate_by_name(&scene, &root, "").env(variable, url).run().assert_code(0);
        assert_contains(&outcome.stderr, &["proxy", "502"]);
        let head = heads.try_recv().unwrap();
        assert!(head.starts_with(&format!("CONNECT {UNRESOLVABLE_NAME}:{} ", scene.proxy.address.port())), "{head}");
        assert_lacks(&head, &[&scene.ns.cluster.admin_token]);
    }
}

#[test]
fn no_proxy_exempts_the_server() {
    let (scene, root) = (Scene::new(), EmptyRoot::new());
    scene.ready_db();
    let (url, heads) = start_tunnel(scene.proxy.address, 0);
    let with_port = format!("{UNRESOLVABLE_NAME}:{}", scene.proxy.address.port());
    for exemption in [UNRESOLVABLE_NAME, "other.invalid, .cluster.invalid", "cluster.invalid", "*", &with_port] {
        let gate = gate_by_name(&scene, &root, &format!("127.0.0.1 {UNRESOLVABLE_NAME}\n"));
        gate.env("HTTPS_PROXY", &url).env("NO_PROXY", exemption).run().assert_code(0);
        assert!(heads.try_recv().is_err(), "NO_PROXY={exemption} was ignored");
    }
}
