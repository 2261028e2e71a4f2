//! A peer that closes, says nothing or speaks another protocol is described in the words of docs/troubleshooting.md.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::support::*;

/// A server that reads what it is sent, gives `answer` and closes.
fn answering(answer: &'static str) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 8192]).and_then(|_| stream.write_all(answer.as_bytes()));
        }
    });
    port
}

#[test]
fn a_peer_that_closes_or_speaks_another_protocol() {
    for (scheme, answer, words) in [
        ("https", "", "the connection was closed during the TLS handshake"),
        ("http", "", "the connection was closed with no answer"),
        ("http", "SSH-2.0-OpenSSH\r\n", "the answer is not HTTP"),
        ("https", "HTTP/1.1 400 Bad Request\r\n\r\n", "TLS: the answer is not TLS"),
    ] {
        let url = format!("{scheme}://127.0.0.1:{}", answering(answer));
        Gate::waiting_for(&url).start().wait_for_reason(&url, "pending", words);
    }
}

#[test]
fn an_api_server_or_a_proxy_that_says_nothing() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let (server, proxy) = ["https", "http"].map(|scheme| format!("{scheme}://{}", silent.local_addr().unwrap())).into();
    let cases = [
        (json!({"server": server}), "no TLS handshake within 10s".to_owned()),
        (
            json!({"server": server, "proxy-url": proxy}),
            format!("no TLS handshake through the proxy {proxy} within 10s"),
        ),
    ];
    side_by_side(cases, |(cluster, words)| {
        let contexts = [json!({"name": "a", "context": {"cluster": "a"}})];
        let config =
            json!({"current-context": "a", "contexts": contexts, "clusters": [{"name": "a", "cluster": cluster}]});
        let gate = Gate::waiting_for("job/a").env_file("KUBECONFIG", config.to_string());
        gate.start().wait_for_reason("job/a", "unknown", &words);
    });
}
