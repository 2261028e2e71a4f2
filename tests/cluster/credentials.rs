//! Every way to find the cluster and to prove who we are.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::*;

const TARGET: &str = "cm/settings";

/// A namespace in which `TARGET` holds, and an account that may see so.
fn ready_namespace() -> (Namespace, Account) {
    let ns = Namespace::new();
    ns.create(config_map("settings"));
    let account = ns.account(&[read_everything()]);
    (ns, account)
}

fn gate_as(ns: &Namespace, user: Value) -> Gate {
    ns.gate(TARGET).kubeconfig(&ns.kubeconfig().user(user)).env("WAIT_LOG_LEVEL", "trace")
}

#[test]
fn a_token_works_and_is_never_printed() {
    let (ns, account) = ready_namespace();
    let outcome = gate_as(&ns, json!({"token": account.token})).run().assert_ready();
    assert_lacks(&outcome.everything(), &[account.token.rsplit('.').next().unwrap()]);
}

#[test]
fn a_token_file_may_be_relative_and_end_in_a_newline() {
    let (ns, account) = ready_namespace();
    let kubeconfig = ns.kubeconfig().user(json!({"tokenFile": "token"}));
    let gate = ns.gate(TARGET).file("conf/config", kubeconfig.to_yaml()).env("KUBECONFIG", "conf/config");
    gate.file("conf/token", format!("{}\n", account.token)).run().assert_ready();
}

#[test]
fn a_refused_token_is_retried_and_its_file_read_again() {
    let (ns, account) = ready_namespace();
    let mut gate = gate_as(&ns, json!({"tokenFile": "token"})).file("token", "expired-token").start();
    gate.wait_for_log(&["401"]);
    gate.assert_still_running();
    std::fs::write(gate.folder().join("token"), &account.token).unwrap();
    assert_lacks(&gate.assert_passes().everything(), &["expired-token"]);
}

#[test]
fn a_client_certificate_works_from_files_and_inline() {
    let (ns, _) = ready_namespace();
    let files = json!({"client-certificate": ns.cluster.file("admin.crt"), "client-key": ns.cluster.file("admin.key")});
    gate_as(&ns, files).run().assert_ready();

    let inline = |name: &str| BASE64_STANDARD.encode(ns.cluster.read(name));
    let mut kubeconfig = ns
        .kubeconfig()
        .user(json!({"client-certificate-data": inline("admin.crt"), "client-key-data": inline("admin.key")}));
    kubeconfig.cluster = json!({"server": ns.cluster.server, "certificate-authority-data": inline("ca.crt")});
    ns.gate(TARGET).kubeconfig(&kubeconfig).run().assert_ready();
}

#[test]
fn an_exec_plugin_may_give_a_token_or_a_certificate() {
    let (ns, account) = ready_namespace();
    let certificate =
        json!({"clientCertificateData": ns.cluster.read("admin.crt"), "clientKeyData": ns.cluster.read("admin.key")});
    for status in [json!({"token": account.token}), certificate] {
        let plugin = exec_plugin(r#"echo "$KUBERNETES_EXEC_INFO" | grep -q ExecCredential && cat "$ANSWER""#);
        let outcome = gate_as(&ns, plugin).file("answer.json", exec_answer(status)).run().assert_ready();
        assert_lacks(&outcome.everything(), &[&account.token, "PRIVATE KEY"]);
    }
}

#[test]
fn a_failing_exec_plugin_is_explained() {
    let (ns, _) = ready_namespace();
    // In capitals, so that a log line that only quotes the command does not count.
    let mut gate = gate_as(&ns, exec_plugin("echo please log in | tr a-z A-Z >&2; exit 3")).text_logs().start();
    gate.wait_for_log(&["PLEASE LOG IN"]);
}

#[test]
fn a_hanging_exec_plugin_does_not_outlast_the_deadline() {
    let (ns, _) = ready_namespace();
    let while_the_gate_lives = "while [ -e KUBECONFIG ]; do sleep 1; done";
    gate_as(&ns, exec_plugin(while_the_gate_lives)).timeout("2s").run().assert_code(1);
}

#[test]
fn a_server_under_another_authority_is_refused_unless_verification_is_off() {
    let (ns, _) = ready_namespace();
    let stranger = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap().cert.pem();
    let mut kubeconfig = ns.kubeconfig().cluster_field("certificate-authority", "stranger.crt");
    let outcome = ns.gate(TARGET).kubeconfig(&kubeconfig).file("stranger.crt", stranger).look().assert_code(1);
    assert_contains(&outcome.stderr, &["certificate"]);
    kubeconfig.cluster = json!({"server": ns.cluster.server, "insecure-skip-tls-verify": true});
    ns.gate(TARGET).kubeconfig(&kubeconfig).run().assert_ready();
}

#[test]
fn the_tls_server_name_is_the_one_verified() {
    let (ns, _) = ready_namespace();
    let named = |name: &str| ns.gate(TARGET).kubeconfig(&ns.kubeconfig().cluster_field("tls-server-name", name));
    named("localhost").run().assert_ready();
    named("other.example.com").look().assert_code(1);
}

/// A SOCKS5 proxy that sends every tunnel to the API server, and reports the address that each asked for.
fn socks_proxy(cluster: &Cluster) -> (u16, mpsc::Receiver<String>) {
    let (listener, upstream) = (TcpListener::bind("127.0.0.1:0").unwrap(), cluster.address());
    let (port, (report, handshakes)) = (listener.local_addr().unwrap().port(), mpsc::channel());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let _ = report.send(accept_socks(&mut client));
            splice(client, TcpStream::connect(upstream).unwrap());
        }
    });
    (port, handshakes)
}

/// Accepts a SOCKS5 request for an IPv4 address, and returns that address.
fn accept_socks(client: &mut TcpStream) -> String {
    let mut greeting = [0; 2];
    client.read_exact(&mut greeting).unwrap();
    client.read_exact(&mut vec![0; greeting[1].into()]).unwrap();
    client.write_all(&[5, 0]).unwrap();
    let mut request = [0; 10];
    client.read_exact(&mut request).unwrap();
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
    let [.., a, b, c, d, high, low] = request;
    format!("{a}.{b}.{c}.{d}:{}", u16::from_be_bytes([high, low]))
}

#[test]
fn the_kubeconfigs_http_proxy_is_used_with_its_password_unprinted() {
    let ((ns, _), unreachable) = (ready_namespace(), ClosedPort::new());
    let (url, handshakes) = start_tunnel(ns.cluster.address(), 0);
    let address = format!("127.0.0.1:{}", unreachable.number());
    let kubeconfig = ns.kubeconfig().server(&format!("https://{address}"));
    let kubeconfig = kubeconfig.cluster_field("proxy-url", url.replace("//", "//gate:opensesame@"));
    let outcome = ns.gate(TARGET).kubeconfig(&kubeconfig).env("WAIT_LOG_LEVEL", "trace").run().assert_ready();
    let basic = BASE64_STANDARD.encode("gate:opensesame");
    assert_contains(&handshakes.try_recv().unwrap(), &[&format!("CONNECT {address} "), &basic]);
    assert_lacks(&outcome.everything(), &["opensesame", &basic]);
}

#[test]
fn the_kubeconfigs_socks_proxy_is_used() {
    let ((ns, _), unreachable) = (ready_namespace(), ClosedPort::new());
    let (port, handshakes) = socks_proxy(&ns.cluster);
    let address = format!("127.0.0.1:{}", unreachable.number());
    let kubeconfig = ns.kubeconfig().server(&format!("https://{address}"));
    let kubeconfig = kubeconfig.cluster_field("proxy-url", format!("socks5://127.0.0.1:{port}"));
    ns.gate(TARGET).kubeconfig(&kubeconfig).run().assert_ready();
    assert_eq!(handshakes.try_recv().unwrap(), address);
}

#[test]
fn https_proxy_does_not_apply_to_a_loopback_server() {
    let ((ns, _), closed) = (ready_namespace(), ClosedPort::new());
    ns.gate(TARGET).env("HTTPS_PROXY", format!("http://127.0.0.1:{}", closed.number())).run().assert_ready();
}

#[test]
fn the_home_kubeconfig_is_the_last_resort_and_never_covers_for_a_broken_one() {
    let (ns, _) = ready_namespace();
    let gate = || Gate::waiting_for(TARGET).file(".kube/config", ns.kubeconfig().to_yaml());
    gate().run().assert_ready();
    gate().env("KUBECONFIG", "").run().assert_ready();
    assert_contains(&gate().env("KUBECONFIG", "absent.yaml").run().assert_outcome("error").stderr, &["absent.yaml"]);
    for broken in ["clusters: [", "", "current-context: nowhere"] {
        gate().env_file("KUBECONFIG", broken).run().assert_outcome("error");
    }
}

#[test]
fn a_broken_kubeconfig_does_not_print_its_token() {
    let broken = "users:\n- name: test\n  user: the-secret-token\n";
    let outcome = Gate::waiting_for(TARGET).env_file("KUBECONFIG", broken).run().assert_outcome("error");
    assert_lacks(&outcome.everything(), &["the-secret-token"]);
}

#[test]
fn several_kubeconfigs_merge_and_a_flag_picks_the_context() {
    let ((ns, _), empty) = (ready_namespace(), Namespace::new());
    let second =
        json!({"contexts": [{"name": "shop", "context": {"cluster": "test", "user": "test", "namespace": ns.name}}]});
    let gate = || {
        let gate = Gate::waiting_for(TARGET).env("KUBECONFIG", "first:second");
        gate.file("first", empty.kubeconfig().to_yaml()).file("second", second.to_string())
    };
    gate().look().assert_pending();
    gate().args(&["--context", "shop"]).run().assert_ready();
    assert_contains(&gate().args(&["--context=shoq"]).run().assert_outcome("error").stderr, &["shoq"]);
}

#[test]
fn in_a_pod_the_mounted_account_and_namespace_are_used() {
    let (ns, account) = ready_namespace();
    let (root, gate) = in_a_pod(&ns, &account, TARGET);
    gate.run().assert_code(0);
    account.wait_for_requests(1, "list", "configmaps");
    assert_eq!(root.read("/dev/termination-log"), "");
}

#[test]
fn in_a_pod_a_broken_kubeconfig_is_still_an_error() {
    let (ns, account) = ready_namespace();
    let (root, gate) = in_a_pod(&ns, &account, TARGET);
    gate.args(&["--kubeconfig=/absent.yaml"]).run().assert_code(1);
    assert_contains(&root.read("/dev/termination-log"), &["/absent.yaml"]);
    assert!(account.requests().is_empty());
}

#[test]
fn a_failure_goes_to_the_termination_log_blockers_first_within_its_limit() {
    let (ns, account) = ready_namespace();
    ns.create_with_status(job("migrate"), job_failed("BackoffLimitExceeded"));
    let long_name = "x".repeat(200);
    let gone: String = (0..40).map(|number| format!("cm/{long_name}{number} --for=delete\n")).collect();
    let (root, gate) = in_a_pod(&ns, &account, &format!("{gone}job/migrate"));
    gate.run().assert_code(1);
    let message = root.read("/dev/termination-log");
    assert_contains(&message, &["job/migrate", "BackoffLimitExceeded"]);
    assert!(message.len() <= 4096, "{} bytes", message.len());
}

#[test]
fn no_termination_log_is_made_where_there_is_none() {
    let (ns, account) = ready_namespace();
    let (root, gate) = in_a_pod(&ns, &account, "cm/missing");
    std::fs::remove_file(root.path("/dev/termination-log")).unwrap();
    assert_contains(&gate.look().assert_code(1).stderr, &["configmap/missing"]);
    assert!(!root.path("/dev/termination-log").exists());
}
