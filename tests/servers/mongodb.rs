//! MongoDB, alone and as a replica set.

use std::io::{Read, Write};

use bson::{RawDocument, RawDocumentBuf, rawdoc};

use crate::server::Server;
use crate::support::*;

const URL: &str = "mongodb://localhost:PORT";

fn running(options: &str) -> Server {
    let mut server = Server::new();
    server.start(&format!("mkdir data; exec mongod --dbpath data --port $PORT --nounixsocket {options}"));
    server.wait_for_log("Waiting for connections");
    server
}

/// The package has no shell.
fn command(server: &Server, command: RawDocumentBuf) {
    let mut stream = std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let head = [21 + command.as_bytes().len() as u32, 1, 0, 2013, 0].map(u32::to_le_bytes).concat();
    stream.write_all(&[&head[..], &[0], command.as_bytes()].concat()).unwrap();
    let mut length = [0; 4];
    stream.read_exact(&mut length).unwrap();
    let mut rest = vec![0; u32::from_le_bytes(length) as usize - 4];
    stream.read_exact(&mut rest).unwrap();
    let reply = RawDocument::from_bytes(&rest[17..]).unwrap();
    assert_eq!(reply.get_f64("ok").unwrap(), 1.0, "{:?}", reply.get_str("errmsg"));
}

#[test]
fn a_lone_server_holds_with_no_login_and_logs_no_error() {
    let server = running("--auth");
    server.assert_ready("mongodb://app:hunter2@localhost:PORT/shop", "a primary; the credentials were not checked");
    server.assert_pending("mongodb://localhost:PORT/?replicaSet=rs0", "not in the replica set rs0");
    let logged = server.logged_while_probing(URL).join("\n");
    assert_lacks(&logged, &[r#""s":"E""#, r#""s":"W""#]);
    server.assert_is_taken_for_no_other_protocol("mongodb");
}

#[test]
fn a_replica_set_holds_only_while_it_has_a_primary() {
    let (first, second) = (running("--replSet rs0"), running("--replSet rs0"));
    let mut gate = second.gate(URL).start();
    assert_contains(&gate.assert_waits("mongodb"), &["has not been initiated"]);

    let [host, other] = [&first, &second].map(|server| format!("localhost:{}", server.port));
    let members = rawdoc! {
        "_id": "rs0",
        "members": [{"_id": 0, "host": host.as_str()}, {"_id": 1, "host": other.as_str(), "priority": 0}],
        "settings": {"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 300},
    };
    command(&first, rawdoc! {"replSetInitiate": members, "$db": "admin"});
    assert_contains(&gate.assert_passes().reasons(), &["it knows of a primary"]);
    first.gate(&format!("mongodb://localhost:1,{host}/?replicaSet=rs0")).run().assert_ready();

    drop(first);
    eventually("no primary", || second.gate(URL).look().reasons().contains("has no primary").then_some(()));
}

#[test]
fn tls_is_asked_for_in_the_query_or_by_a_key() {
    let server = running("--tlsMode requireTLS --tlsCertificateKeyFile server.pem --tlsCAFile ca.crt");
    server.assert_ready("mongodb://localhost:PORT --ca-file=DIR/ca.crt --cert-file=DIR/client.pem", "a primary");
    let query = "tls=true&tlsCAFile=DIR/ca.crt&tlsCertificateKeyFile=DIR/client.pem";
    server.assert_ready(&format!("mongodb://localhost:PORT/?{query}"), "a primary");
    server.assert_pending("mongodb://localhost:PORT/?tls=true", "unknown authority");
    server.gate(URL).look().assert_pending();
}
