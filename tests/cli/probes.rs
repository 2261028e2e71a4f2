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

#[test]
fn a_url_that_holds_is_left_in_peace_until_it_is_needed() {
    for stable_for in ["0", "1s"] {
        let [early, guarded, late] = [200, 200, 503].map(|status| HttpServer::start(status, ""));
        let targets = format!("{}\n{} --fail-on=status=410\n{}", early.url("/early"), guarded.url("/"), late.url("/"));
        let gate = Gate::waiting_for(&targets).env("WAIT_PROBE_INTERVAL", "20ms").env("WAIT_STABLE_FOR", stable_for);
        let mut gate = gate.start();
        late.wait_for_requests(100);
        guarded.wait_for_requests(50);
        assert_eq!(early.requests().len(), 1);

        early.answer(503, "");
        late.answer(200, "");
        gate.wait_for_state("/early", "pending");
        gate.assert_still_running();
        early.answer(200, "");
        gate.assert_passes();
    }
}

#[test]
fn a_body_is_decoded_before_it_is_searched() {
    let gzip = |text: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        encoder.write_all(text).unwrap();
        encoder.finish().unwrap()
    };
    let look = |encoding: &str, body: &[u8], checks: &str| {
        let head = format!("HTTP/1.1 200 OK\r\nContent-Encoding: {encoding}\r\nContent-Length: {}\r\n\r\n", body.len());
        let answer: &'static [u8] = [head.as_bytes(), body].concat().leak();
        let address = peer(move |mut stream| {
            read_request_head(&mut std::io::BufReader::new(&stream))?;
            stream.write_all(answer)
        });
        Gate::waiting_for(&format!("http://{address} {checks}")).look()
    };
    let down = format!(r#"{{"status": "DOWN", "padding": "{}"}}"#, "a".repeat(1000));
    let utf_16: Vec<u8> = format!("\u{feff}{down}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (encoding, body) in
        [("gzip", gzip(down.as_bytes())), ("identity", format!("\u{feff}{down}").into()), ("GZIP", gzip(&utf_16))]
    {
        look(encoding, &body, "--fail-on=body=DOWN").assert_failed();
        look(encoding, &body, "--for=jsonpath={.status}=DOWN").assert_ready();
    }
    for (encoding, body, why) in [
        ("br", b"?".to_vec(), "other than gzip"),
        ("gzip", gzip(down.as_bytes())[..20].to_vec(), "cannot be inflated"),
        ("gzip", gzip(&vec![0; 5 << 20]), "limit of 4 MiB"),
    ] {
        assert_contains(&look(encoding, &body, "--fail-on=body=DOWN").assert_pending().reasons(), &[why]);
    }
}

#[test]
fn a_server_that_skips_the_end_of_scram_is_not_believed() {
    let address = peer(|mut stream| {
        stream.write_all(b"R\0\0\0\x17\0\0\0\x0aSCRAM-SHA-256\0\0R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I")?;
        listen(stream)
    });
    let gate = Gate::waiting_for(&format!("postgres://app:pw@{address}?sslmode=disable"));
    assert_contains(&gate.look().assert_pending().reasons(), &["broke off SCRAM"]);
}

#[test]
fn a_query_that_could_write_or_take_a_value_is_refused() {
    for (target, why) in [
        ("postgres://db --for='query=delete from a'", "begins with SELECT"),
        ("postgres://db --for-any='query=copy a to program b'", "begins with SELECT"),
        ("mysql://db --for='query=select 1 INTO/**/OUTFILE \"a\"'", "only reads"),
        ("mysql://db --for='query=select ${VERSION}'", "no ${reference}"),
        ("mysql://db --for=query=", "needs an SQL statement"),
        ("redis://db --for='query=select 1'", "only for postgres:// and mysql://"),
        ("deploy/db --for='query=select 1'", "only for a url"),
    ] {
        assert_contains(&crate::validate(target).run().assert_code(1).stderr, &[why]);
    }
    Gate::waiting_for("mysql://localhost:1 --for='query=select 1'").run().assert_failed();
    let written = "postgres://db '--for=query=select max(v) >= 4 from a'";
    let canonical = crate::validate(written).run().assert_code(0).stdout;
    assert_contains(&canonical, &["query=select max(v) >= 4 from a"]);
    assert_eq!(crate::validate(&canonical).run().assert_code(0).stdout, canonical);
}
