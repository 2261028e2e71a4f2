//! MongoDB, alone and as a replica set.

use crate::server::Server;
use crate::support::*;

const URL: &str = "mongodb://localhost:PORT";

fn running(options: &str) -> Server {
    running_as("mongod", options)
}

fn running_as(program: &str, options: &str) -> Server {
    let mut server = Server::new();
    server.start(&format!("mkdir data; exec {program} --dbpath data --port $PORT --nounixsocket {options}"));
    server.wait_for_log("aiting for connections");
    server
}

/// `statement` has PyMongo's client as `client`.
fn pymongo(url: &str, statement: &str) -> String {
    let client = "import pymongo, sys; client = pymongo.MongoClient(sys.argv[1], serverSelectionTimeoutMS=3000)";
    format!("/usr/bin/python3 -c '{client}; {statement}' \"{url}\"")
}

#[track_caller]
fn assert_agrees(server: &Server, url: &str, works: bool) -> String {
    server.assert_agrees(&pymongo(url, "client.shop.command(\"ping\")"), url, works).reasons()
}

#[test]
fn the_login_must_succeed_from_4_2_on() {
    side_by_side(["mongod", "$OLD_MONGOD"], |program| {
        let server = running_as(program, "--auth");
        let create = |url: &str, database: &str, user: &str, more: &str| {
            server.run(&pymongo(
                url,
                &format!(r#"client.{database}.command("createUser", "{user}", pwd="hunter2", {more})"#),
            ))
        };
        create("mongodb://localhost:$PORT", "admin", "root", r#"roles=["root"]"#);
        let as_root = "mongodb://root:hunter2@localhost:$PORT";
        create(as_root, "shop", "app", "roles=[]");
        create(as_root, "shop", "o,l=d", r#"roles=[], mechanisms=["SCRAM-SHA-1"]"#);
        for (url, works) in [
            ("root:hunter2@localhost:PORT", true),
            ("app:hunter2@localhost:PORT/shop", true),
            ("app:hunter2@localhost:PORT/other?authSource=shop", true),
            ("app:hunter2@localhost:PORT/shop?authMechanism=SCRAM-SHA-1", true),
            ("o%2Cl%3Dd:hunter2@localhost:PORT/shop", true),
            ("o%2Cl%3Dd:hunter2@localhost:PORT/shop?authMechanism=SCRAM-SHA-256", false),
            ("app:hunter22@localhost:PORT/shop", false),
            ("app:hunter2@localhost:PORT", false),
            ("nobody:hunter2@localhost:PORT/shop", false),
        ] {
            let reason = assert_agrees(&server, &format!("mongodb://{url}"), works);
            assert_contains(&reason, &[if works { "logged in" } else { "the login was refused" }]);
        }
    });
}

#[test]
fn a_lone_server_holds_with_no_login_and_logs_no_error() {
    let server = running("--auth");
    server.assert_ready("mongodb://app@localhost:PORT/shop", "a primary; with no password");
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
    let members = serde_json::json!({
        "_id": "rs0",
        "members": [{"_id": 0, "host": host}, {"_id": 1, "host": other, "priority": 0}],
        "settings": {"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 300},
    });
    first.run(&pymongo("mongodb://localhost:$PORT", &format!(r#"client.admin.command("replSetInitiate", {members})"#)));
    assert_contains(&gate.assert_passes().reasons(), &["it knows of a primary"]);
    first.gate(&format!("mongodb://localhost:1,{host}/?replicaSet=rs0")).run().assert_ready();
    second.assert_pending("mongodb://localhost:PORT/?directConnection=true", "not the primary");
    second
        .assert_ready("mongodb://localhost:PORT/?directConnection=true&readPreference=secondary", "knows of a primary");

    drop(first);
    eventually("no primary", || second.gate(URL).look().reasons().contains("has no primary").then_some(()));
}

#[test]
fn tls_is_asked_for_in_the_query_or_by_a_key() {
    let server = running("--tlsMode requireTLS --tlsCertificateKeyFile server.pem --tlsCAFile ca.crt");
    server.assert_ready("mongodb://localhost:PORT --ca-file=DIR/ca.crt --cert-file=DIR/client.pem", "a primary");
    let query = "tls=true&tlsCAFile=DIR/ca.crt&tlsCertificateKeyFile=DIR/client.pem";
    server.assert_ready(&format!("mongodb://localhost:PORT/?{query}"), "a primary");
    let by_address = format!("mongodb://127.0.0.1:PORT/?{query}");
    assert_contains(&assert_agrees(&server, &by_address, false), &["is not for 127.0.0.1"]);
    assert_agrees(&server, &format!("{by_address}&tlsAllowInvalidHostnames=true"), true);
    server.assert_pending("mongodb://localhost:PORT/?tls=true&tlsAllowInvalidHostnames=true", "unknown authority");
    server.assert_pending("mongodb://localhost:PORT/?tls=true", "unknown authority");
    server.gate(URL).timeout("1s").run().assert_outcome("timeout");
}
