//! What comes after the login: behind a pooler, and with `query=`.

use super::*;

const URL: &str = "postgres://app:hunter2@localhost:PORT/postgres";

#[test]
fn a_pooler_holds_only_while_its_server_does() {
    let (mut server, mut pooler) = (running(""), Server::new());
    pooler.write("users", "\"app\" \"hunter2\"\n");
    let settings = format!(
        "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {}\n\
         unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n\
         default_pool_size = 1\nserver_login_retry = 1\n",
        server.port, pooler.port
    );
    pooler.write("pgbouncer.ini", &settings);
    pooler.start(&format!("{AS_ANOTHER_USER} pgbouncer pgbouncer.ini"));
    pooler.wait_for_log("process up");
    let client = format!("timeout 3 psql {URL} -c 'select 1'");
    pooler.assert_agrees(&client, &format!("{URL} --for='query=select 1'"), true);
    // The application gets the same session after us.
    let settings = "psql postgres://app:hunter2@localhost:$PORT/postgres -Atc 'show statement_timeout' -c 'show transaction_read_only'";
    assert_eq!(pooler.run(settings), "0\noff\n");

    server.run(&format!("{AS_ANOTHER_USER} pg_ctl -D data stop"));
    let mut gate = pooler.gate(URL).start();
    gate.wait_for_reason("postgres", "pending", "logged in, but a query");
    assert!(!pooler.try_run(&client.replace("PORT", "$PORT")).status.success());
    start(&mut server, "");
    gate.assert_passes();
}

#[test]
fn a_query_waits_for_a_schema_and_its_result_is_not_printed() {
    let server = running("");
    let mut gate = server.gate(&format!("{URL} --for='query=select name from versions where number >= 42'")).start();
    gate.wait_for_reason("postgres", "pending", "relation \"versions\" does not exist");
    sql(&server, "create table versions (number int, name text); grant all on versions to app");
    gate.wait_for_reason("postgres", "pending", "no row");
    sql(&server, "insert into versions values (42, 'classified')");
    assert_lacks(&gate.assert_passes().everything(), &["classified"]);

    let look = |statement: &str| server.gate(URL).env("WAIT_FOR", target(&server, statement)).look();
    for statement in
        ["select true", "select 'f'", "select -1, 0", "values (0.5), (0)", "select generate_series(1, 1000000000)"]
    {
        look(statement).assert_ready();
    }
    for statement in ["select false", "select 0.00, 1", "select ''", "select null", "values (0), (1)", "select"] {
        assert_contains(&look(statement).assert_pending().reasons(), &["the query gives"]);
    }
    assert_lacks(&look("select name::int from versions").assert_pending().everything(), &["classified"]);
    server.assert_ready(&format!("{URL} --for-any='query=select absent' --for-any='query=select 2'"), "holds");
    server.assert_pending("postgres://app@localhost:PORT/postgres --for='query=select 1'", "demands a password");
}

fn target(server: &Server, statement: &str) -> String {
    let url = format!("postgres://postgres@/?host={}&port={}", server.path(""), server.port);
    serde_json::json!([{"url": url, "for": format!("query={statement}")}]).to_string()
}

#[test]
fn a_superusers_query_cannot_write_or_outlive_its_try() {
    let server = running("");
    sql(&server, "create table kept as select 1 a; create sequence counter");
    sql(&server, "create function wipe() returns int language sql as 'delete from kept returning 1'");
    for statement in [
        "with gone as (delete from kept returning 1) select * from gone",
        "select 1; commit; delete from kept",
        "select wipe()",
        "select nextval('counter')",
        "select 1 into made",
        "select set_config('transaction_read_only', 'off', true), wipe()",
    ] {
        let outcome = Gate::waiting_for(&target(&server, statement)).look().assert_pending();
        assert_contains(&outcome.reasons(), &["the query failed"]);
    }
    let state = "select (select count(*) from kept), nextval('counter'), to_regclass('made')";
    assert_eq!(server.run(&format!("psql -h $PWD -p $PORT -U postgres -Atc \"{state}\"")), "1|1|\n");
    let mut gate = Gate::waiting_for(&target(&server, "select pg_sleep(600)")).start();
    gate.wait_for_reason("postgres", "pending", "statement timeout");
}
