//! Redis, beside redis-cli.

use crate::server::Server;
use crate::support::*;

const URL: &str = "redis://localhost:PORT";

fn start(server: &mut Server, options: &str) {
    server.start(&format!("exec redis-server --bind 127.0.0.1 --port $PORT --enable-debug-command yes {options}"));
    server.wait_for_log("Server initialized");
}

fn running(options: &str) -> Server {
    let mut server = Server::new();
    start(&mut server, options);
    server.wait_for_log("Ready to accept connections");
    server
}

fn cli(server: &Server, command: &str) -> String {
    String::from_utf8(server.try_run(&format!("redis-cli -p $PORT {command} 2>&1")).stdout).unwrap()
}

#[test]
fn loading_is_pending_and_a_demand_for_a_login_hides_it() {
    let mut server = running("");
    cli(&server, "debug populate 100000");
    cli(&server, "save");
    start(&mut server, "--requirepass hunter2 --key-load-delay 2000 --loading-process-events-interval-bytes 1024");
    assert_contains(&cli(&server, "-a hunter2 ping"), &["LOADING"]);
    assert_contains(&cli(&server, "ping"), &["NOAUTH"]);
    server.assert_pending(URL, "it demands a login");
    cli(&server, "-a hunter2 acl setuser app on '>hunter2' '~*' +@read +@write");
    server.assert_pending("redis://app:hunter2@localhost:PORT", "LOADING");

    let mut gate = server.gate("redis://:hunter2@localhost:PORT").start();
    assert_contains(&gate.assert_waits("redis"), &["LOADING"]);
    cli(&server, "-a hunter2 config set key-load-delay 0");
    gate.assert_passes();
}

#[test]
fn a_replica_with_no_master_holds_only_if_it_serves_stale_data() {
    let server = running("--replicaof 127.0.0.1 1 --replica-serve-stale-data no");
    assert_contains(&cli(&server, "ping"), &["MASTERDOWN"]);
    server.assert_pending(URL, "MASTERDOWN");
    cli(&server, "config set replica-serve-stale-data yes");
    assert_contains(&cli(&server, "ping"), &["PONG"]);
    server.assert_ready(URL, "PONG");
}

#[test]
fn auth_takes_a_password_or_a_user_too() {
    let server = running("--requirepass hunter2");
    for credentials in [":hunter2", "hunter2", "default:hunter2"] {
        server.assert_ready(&format!("redis://{credentials}@localhost:PORT/0"), "PONG");
    }
    server.assert_pending("redis://:hunter22@localhost:PORT", "the login was refused: WRONGPASS");
    let mut gate = server.gate("redis://app:${PASSWORD}@localhost:PORT").env("PASSWORD", "a\r\nb c").start();
    gate.assert_waits("redis");
    cli(&server, "-a hunter2 acl setuser app on $'>a\\r\\nb c' +ping");
    gate.assert_passes();
    server.assert_logs_nothing("redis://:hunter2@localhost:PORT");

    // This server repeats the arguments of a command that it does not know.
    let without_auth = running("--rename-command AUTH ''");
    without_auth.assert_pending("redis://:hunter2@localhost:PORT", "unknown command");
    let long = format!("redis://{}:hunter2{}@localhost:PORT", "u".repeat(118), "x".repeat(200));
    assert_contains(&cli(&without_auth, &format!("auth {} hunter2xxxx", "u".repeat(118))), &["'hunter2'"]);
    without_auth.assert_pending(&long, "unknown command");
    without_auth.assert_is_taken_for_no_other_protocol("redis");
}

#[test]
fn tls_takes_an_authority_and_a_client_certificate() {
    let files = "--tls-cert-file server.crt --tls-key-file server.key --tls-ca-cert-file ca.crt";
    let server = running(&format!("--port 0 --tls-port $PORT {files}"));
    let target = "rediss://localhost:PORT --ca-file=DIR/ca.crt --cert-file=DIR/client.pem";
    server.assert_ready(target, "PONG");
    server.assert_logs_nothing(target);
    server.assert_ready("redis://localhost:PORT?ssl=true&ssl_ca_certs=DIR/ca.crt&ssl_certfile=DIR/client.pem", "PONG");
    server.assert_pending("rediss://localhost:PORT", "unknown authority");
    server.gate("rediss://localhost:PORT --insecure").look().assert_pending();
}

#[test]
fn a_url_holds_if_its_user_can_read_its_database() {
    side_by_side([("redis-server", "redis"), ("valkey-server", "valkey")], |(program, scheme)| {
        let mut server = Server::new();
        let users = "--user app on '>hunter2' '~*' +@read +@write --user open on nopass '~*' +@all";
        server.start(&format!("exec {program} --bind 127.0.0.1 --port $PORT --requirepass hunter2 {users}"));
        server.wait_for_log("Ready to accept connections");
        for (url, flags, works) in [
            (":hunter2@localhost:PORT/15", "-a hunter2 -n 15", true),
            (":hunter2@localhost:PORT/16", "-a hunter2 -n 16", false),
            ("localhost:PORT?password=hunter2&db=16", "-a hunter2 -n 16", false),
            ("localhost:PORT?password=hunter2", "-a hunter2", true),
            ("localhost:PORT?password=hunter22", "-a hunter22", false),
            ("app:hunter2@localhost:PORT/0", "--user app -a hunter2", true),
            ("app@localhost:PORT?password=hunter2", "--user app -a hunter2", true),
            ("app:hunter2@localhost:PORT/1", "--user app -a hunter2 -n 1", false),
            ("open:@localhost:PORT", "--user open -a ''", true),
        ] {
            // It goes on after a failed SELECT, and only says so.
            let client = format!("test \"$(redis-cli --no-auth-warning -p PORT {flags} exists a 2>&1)\" = 0");
            server.assert_agrees(&client, &format!("{scheme}://{url}"), works);
        }
    });
}

#[test]
fn a_cluster_must_be_up() {
    let server = running("--cluster-enabled yes --user app on '>hunter2' '~*' +@read +@write");
    let urls = [URL, "redis://app:hunter2@localhost:PORT"];
    assert_contains(&cli(&server, "ping"), &["PONG"]);
    for url in urls {
        assert_contains(&server.assert_agrees("redis-cli -e -p PORT get a", url, false).reasons(), &["CLUSTERDOWN"]);
    }
    cli(&server, "cluster addslotsrange 0 16383");
    server.gate(URL).run().assert_ready();
    for url in urls {
        server.assert_agrees("redis-cli -e -p PORT get a", url, true);
    }
}

#[test]
fn a_sentinels_masters_must_be_up() {
    let (master, mut sentinel) = (running(""), Server::new());
    sentinel.write("sentinel.conf", "");
    sentinel.start("exec redis-server sentinel.conf --sentinel --port $PORT");
    sentinel.wait_for_log("Sentinel ID");
    let mut gate = sentinel.gate("redis://localhost:PORT/1").start();
    gate.wait_for_reason("redis", "pending", "has no master");
    cli(&sentinel, &format!("sentinel monitor shop 127.0.0.1 {} 1", master.port));
    assert_contains(&gate.assert_passes().reasons(), &["masters are up"]);

    drop(master);
    cli(&sentinel, "sentinel set shop down-after-milliseconds 200");
    eventually("it is down", || cli(&sentinel, "sentinel master shop").contains("s_down").then_some(()));
    assert_contains(&cli(&sentinel, "ping"), &["PONG"]);
    sentinel.assert_pending(URL, "whose master shop is down");
}
