//! PostgreSQL, beside pg_isready.

mod libpq;
mod queries;

use crate::server::Server;
use crate::support::*;

/// PostgreSQL refuses to run as root.
const AS_ANOTHER_USER: &str = "exec unshare --map-user=1000 --map-group=1000";
const HBA: &str = "\
local all all trust
hostssl all tls all scram-sha-256
hostnossl all plain all scram-sha-256
hostssl all certified all trust clientcert=verify-ca
host all tls,plain,certified all reject
host all trusted all trust
host all old all md5
host all clear all password
host all all all scram-sha-256
";
const TLS: &str = "-c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key -c ssl_ca_file=../ca.crt";

fn created() -> Server {
    let server = Server::new();
    server.run(&format!("{AS_ANOTHER_USER} initdb --no-sync --username postgres data"));
    server.write("data/pg_hba.conf", HBA);
    server
}

fn start(server: &mut Server, options: &str) {
    server.start(&format!("{AS_ANOTHER_USER} postgres -D data -p $PORT -k $PWD -c fsync=off {options}"));
}

fn running(options: &str) -> Server {
    let mut server = created();
    start(&mut server, options);
    server.wait_for_log("ready to accept connections");
    for role in ["app", "tls", "plain", "certified", "trusted", "clear"] {
        sql(&server, &format!("create role {role} login password 'hunter2'"));
    }
    sql(&server, "set password_encryption = md5; create role old login password 'hunter2'");
    server
}

fn sql(server: &Server, statement: &str) {
    server.write("statement", statement);
    server.run("psql -h $PWD -p $PORT -U postgres -v ON_ERROR_STOP=1 -f statement");
}

#[track_caller]
fn assert_agrees_with_pg_isready(server: &Server, url: &str, is_ready: bool, reason: &str) {
    let theirs = server.try_run(&format!("pg_isready -d {}", url.replace("PORT", "$PORT")));
    assert_eq!(theirs.status.success(), is_ready, "{theirs:?}");
    if is_ready { server.assert_ready(url, reason) } else { server.assert_pending(url, reason) }
}

#[test]
fn an_open_port_does_not_hold_while_it_starts_up_and_recovers() {
    let (mut server, url) = (created(), "postgres://postgres@localhost:PORT");
    assert_agrees_with_pg_isready(&server, url, false, "connection refused");
    server.write("data/standby.signal", "");
    start(&mut server, "-c hot_standby=off -c restore_command='until test -e ../go; do sleep 0.1; done; false'");
    server.wait_for_log("database system was shut down");
    server.assert_ready("tcp://localhost:PORT", "connected");
    assert_agrees_with_pg_isready(&server, url, false, "the database system is starting up");

    let mut gate = server.gate(url).start();
    server.write("go", "");
    gate.wait_for_reason("postgres", "pending", "not accepting connections");
    assert_agrees_with_pg_isready(&server, url, false, "not accepting connections");
    server.run(&format!("{AS_ANOTHER_USER} pg_ctl -D data promote"));
    gate.assert_passes();
    assert_agrees_with_pg_isready(&server, url, true, "it demands a login, which was not tried");
}

fn hot_standby() -> Server {
    let mut server = running("");
    server.run(&format!("{AS_ANOTHER_USER} pg_ctl -D data stop"));
    server.write("data/standby.signal", "");
    start(&mut server, "");
    server.wait_for_log("ready to accept read-only connections");
    server
}

#[test]
fn a_hot_standby_holds_and_is_named() {
    let server = hot_standby();
    assert_agrees_with_pg_isready(&server, "postgres://app:hunter2@localhost:PORT/postgres", true, "read-only standby");
}

#[test]
fn with_a_password_the_login_must_succeed() {
    let server = running("");
    for role in ["app", "old", "clear"] {
        server.assert_ready(&format!("postgres://{role}:hunter2@localhost:PORT/postgres"), "logged in");
        server.assert_pending(&format!("postgres://{role}:hunter22@localhost:PORT/postgres"), "the login was refused");
    }
    server.assert_ready("postgresql://localhost:PORT?user=app&password=hunter2&dbname=postgres", "logged in");
    server.assert_ready("postgres://app:hunter2@localhost:1,localhost:PORT/postgres", "logged in");
    server.assert_ready("postgres://trusted:hunter2@localhost:PORT/postgres", "did not check the credentials");
    assert_agrees_with_pg_isready(&server, "postgres://trusted@localhost:PORT/absent", true, "does not exist");
    server.assert_is_taken_for_no_other_protocol("postgres");
}

#[test]
fn the_role_and_the_database_may_come_later() {
    const PASSWORD: &str = "hunter2 @:/?#%41é";
    let server = running("");
    let gate = server.gate("postgres://late:${PASSWORD}@localhost:PORT/shop").env("PASSWORD", PASSWORD);
    let mut gate = gate.start();
    gate.wait_for_reason("late:${PASSWORD}@", "pending", "the login was refused");
    sql(&server, &format!("create role late login password '{PASSWORD}'"));
    gate.wait_for_reason("late", "pending", "database \"shop\" does not exist");
    sql(&server, "create database shop");
    assert_lacks(&gate.assert_passes().everything(), &["hunter2"]);

    let url = format!("postgres://app:hunter2@localhost:{}/orders", server.port);
    let outcome = server.gate("${DATABASE_URL}").env("DATABASE_URL", url).look().assert_pending();
    assert_contains(&outcome.reasons(), &["database \"***\" does not exist"]);
    assert_lacks(&outcome.everything(), &["hunter2", "orders", "localhost"]);
}

#[test]
fn sslmode_is_as_in_libpq() {
    let server = running(TLS);
    server.write("other.crt", &Authority::new().pem());
    for (role, host, query, logs_in) in [
        ("tls", "localhost", "", true),
        ("tls", "localhost", "sslmode=disable", false),
        ("tls", "localhost", "sslmode=allow", true),
        ("plain", "localhost", "sslmode=prefer", true),
        ("plain", "localhost", "sslmode=require", false),
        ("plain", "localhost", "sslrootcert=DIR/other.crt", true),
        ("tls", "127.0.0.1", "sslmode=require", true),
        ("tls", "localhost", "sslmode=require&sslrootcert=DIR/other.crt", false),
        ("tls", "localhost", "sslmode=verify-ca", false),
        ("tls", "localhost", "sslrootcert=system", false),
        ("tls", "127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/ca.crt", true),
        ("tls", "127.0.0.1", "sslmode=verify-full&sslrootcert=DIR/ca.crt", false),
        ("tls", "localhost", "sslmode=verify-full&sslrootcert=DIR/ca.crt", true),
        ("certified", "localhost", "sslmode=require", false),
        ("certified", "localhost", "sslcert=DIR/client.crt&sslkey=DIR/client.key", true),
    ] {
        let url = format!("postgres://{role}:hunter2@{host}:PORT/postgres?{query}");
        let theirs = server.try_run(&format!("psql \"{}\" -c ''", url.replace("PORT", "$PORT").replace("DIR", "$PWD")));
        assert_eq!(theirs.status.success(), logs_in, "{url}: {theirs:?}");
        server.gate(&format!("'{url}'")).look().assert_code(i32::from(!logs_in));
    }
    server.assert_ready("postgres://tls:hunter2@localhost:PORT/postgres --ca-file=DIR/ca.crt", "logged in");
    server.assert_pending("postgres://127.0.0.1:PORT --ca-file=DIR/ca.crt", "is not for 127.0.0.1");
    running("").assert_pending("postgres://localhost:PORT?sslmode=require", "the server has no TLS");
}

#[test]
fn a_healthy_server_logs_nothing_and_refusals_thin_out() {
    let server = running(TLS);
    for url in ["localhost:PORT", "localhost:PORT?sslmode=disable", "app:hunter2@localhost:PORT/postgres"] {
        server.assert_logs_nothing(&format!("postgres://{url}"));
    }
    let logged = server.logged_while_probing("postgres://app:wrong@localhost:PORT/postgres");
    assert!((1..=17).contains(&logged.iter().filter(|line| line.contains("FATAL")).count()), "{logged:#?}");
}
