//! The probes that need no server of their own, and peers that misbehave.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::UnixListener;
use std::time::Duration;

use crate::support::*;

const PROTOCOLS: [&str; 7] = ["postgres", "mysql", "redis", "mongodb", "amqp", "grpc", "http"];

/// Returns its address.
fn peer(behave: impl Fn(TcpStream) -> std::io::Result<()> + Copy + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let serve = move |stream| drop(std::thread::spawn(move || behave(stream)));
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    address
}

fn listen(mut stream: TcpStream) -> std::io::Result<()> {
    stream.read_to_end(&mut Vec::new()).map(drop)
}

/// Says `start`, and then `more` for ever.
fn endless(start: &'static [u8], more: &'static [u8], pause: u64) -> String {
    peer(move |mut stream| {
        stream.write_all(start)?;
        loop {
            std::thread::sleep(Duration::from_millis(pause));
            stream.write_all(more)?;
        }
    })
}

/// Each gets a reason of its own, within the bound of a try.
fn assert_none_holds(targets: Vec<String>) -> Outcome {
    let mut gate = Gate::waiting_for(&targets.join("\n")).start();
    targets.iter().for_each(|target| drop(gate.wait_for_state(target.split('?').next().unwrap(), "pending")));
    let outcome = gate.interrupt();
    assert_lacks(&outcome.stderr, &[r#""state":"ready""#]);
    outcome
}

#[test]
fn no_protocol_holds_on_a_peer_that_is_not_its_server() {
    let peers = [
        peer(|_| Ok(())),
        peer(listen),
        peer(|stream| std::io::copy(&mut &stream, &mut &stream).map(drop)),
        endless(b"SSH-2.0-OpenSSH_9.2\r\n", b"", 1000),
        endless(b"+OK POP3 ready\r\n", b"", 1000),
        endless(b"", &[0; 4096], 0),
        endless(b"", &[0xff; 4096], 0),
    ];
    assert_none_holds(peers.iter().flat_map(|peer| PROTOCOLS.map(|scheme| format!("{scheme}://{peer}/"))).collect());
}

#[test]
fn an_answer_that_drips_never_ends_or_declares_too_much_is_given_up() {
    let starts: [(&str, &[u8], &[u8]); 6] = [
        ("postgres", b"R\0\0\xff\0", b"R\x7f\xff\xff\xff"),
        ("mysql", b"\0\xff\0\0\x0a", b"\xff\xff\xff\0\x0a"),
        ("redis", b"+", b"$2000000000\r\n"),
        ("mongodb", b"\0\xff\0\0", b"\xff\xff\xff\x7f"),
        ("amqp", b"\x01\0\0\0\0\xff\0", b"\x01\0\0\xff\xff\xff\xff"),
        ("grpc", b"\0\x3f\0\x04\0\0\0\0\0", b"\xff\xff\xff\x04\0\0\0\0\0"),
    ];
    let mut targets = vec![format!("postgres://{}/?sslmode=disable", endless(b"", b"N\0\0\0\x05\0", 0))];
    for (scheme, plausible, huge) in starts {
        let peers = [endless(plausible, b"a", 100), endless(plausible, &[b'a'; 4096], 0), endless(huge, b"a", 100)];
        targets.extend(peers.map(|peer| format!("{scheme}://{peer}/?sslmode=disable")));
    }
    assert_contains(&assert_none_holds(targets).reasons(), &["no answer within 5s", "limit of 64 KiB", "is not MySQL"]);
}

#[test]
fn alive_tells_a_server_from_a_proxy_with_no_backend() {
    let look = |peer: String| Gate::waiting_for(&format!("tcp://{peer} --for=alive\ntcp://{peer}")).look();
    assert_contains(&look(peer(listen)).assert_ready().reasons(), &["stays open"]);
    assert_contains(&look(peer(|mut stream| stream.write_all(b"220"))).assert_ready().reasons(), &["speaks"]);
    assert_eq!(look(peer(|_| Ok(()))).states(), ["pending", "ready"]);
}

#[test]
fn a_file_must_exist_and_a_socket_must_accept() {
    let gate = Gate::waiting_for("file://${HOME}/my%20socket\nunix://${HOME}/my%20socket");
    let path = gate.path("my socket");
    assert_eq!(gate.clone().look().states(), ["pending", "pending"]);
    drop(UnixListener::bind(&path).unwrap());
    let mut running = gate.start();
    running.wait_for_state("file", "ready");
    assert_contains(&running.assert_waits("unix"), &["connection refused"]);
    std::fs::remove_file(&path).unwrap();
    let _listener = UnixListener::bind(&path).unwrap();
    running.assert_passes();
}

#[test]
fn a_name_must_resolve_to_enough_addresses_of_one_family() {
    if !in_a_network_namespace() {
        return run_again_in_a_network_namespace();
    }
    let gate = Gate::waiting_for("dns://db --min-objects=2").file("hosts", "").file("host.conf", "multi on");
    let mount = "mount --bind hosts /etc/hosts; mount --bind host.conf /etc/host.conf; exec \"$0\"";
    let mut running = gate.clone().under(&["sh", "-c", mount]).start();
    running.wait_for_reason("dns", "pending", "cannot resolve db");
    let gate = gate.file("hosts", "10.0.0.1 db\nfd00::1 db\n");
    running.wait_for_reason("dns", "pending", "resolves to 1 address, 2 needed");
    gate.file("hosts", "10.0.0.1 db\n10.0.0.2 db\n");
    running.assert_passes();
}

#[test]
fn the_interval_sets_the_pace_and_a_long_one_passes_on_no_old_answer() {
    let (early, late) = (HttpServer::start(200, ""), HttpServer::start(503, ""));
    let gate = Gate::waiting_for(&late.url("/")).env("WAIT_PROBE_INTERVAL", "20ms").start();
    late.wait_for_requests(100);
    gate.interrupt();

    let gate = Gate::waiting_for(&early.url("/")).args(&["--probe-interval=1h", "--stable-for=3s"]);
    let mut gate = gate.start();
    gate.wait_for_state("http", "ready");
    early.answer(503, "");
    gate.assert_waits("http");
    assert_eq!(early.requests().len(), 2);
}
