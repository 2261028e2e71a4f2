//! MySQL and MariaDB, beside their clients.

mod harm;

use crate::server::Server;
use crate::support::*;

/// It is reached as app.test, since 127.0.0.1 is never blocked.
const OPTIONS: &str = "--no-defaults --user=root --datadir=$PWD/data --socket=$PWD/socket --port=$PORT \
    --max-connect-errors=3 --innodb-flush-method=fsync --innodb-buffer-pool-size=16M --performance-schema=on";
const URL: &str = "mysql://app.test:PORT";
const SHOP: &str = "create database shop;\ncreate user app identified by 'hunter2';\ngrant all on shop.* to app;\n";
const TLS: &str = "--ssl-cert=$PWD/server.crt --ssl-key=$PWD/server.key";

fn running(initialise: &str, program: &str, options: &str, users: &str) -> Server {
    let mut server = Server::new();
    server.run(initialise);
    server.write("users.sql", users);
    server.start(&format!("exec {program} {OPTIONS} --init-file=$PWD/users.sql {options}"));
    server.wait_for_log("ready for connections");
    server
}

fn mariadb(options: &str, users: &str) -> Server {
    let initialise = "PATH=/usr/bin:/usr/sbin mariadb-install-db --no-defaults --datadir=$PWD/data --skip-test-db";
    running(initialise, "mariadbd", &format!("--plugin-dir=$MARIADB_FILES/usr/lib/mysql/plugin {options}"), users)
}

fn mysql(options: &str, users: &str) -> Server {
    let initialise = "mysqld --no-defaults --user=root --initialize-insecure --datadir=$PWD/data";
    running(initialise, "mysqld", &format!("--mysqlx=off {options}"), users)
}

/// As root. Returns the result.
fn sql(server: &Server, statement: &str) -> String {
    server.write("statement", statement);
    server.run("mariadb --no-defaults --socket=$PWD/socket -u root -N <statement")
}

fn client(program: &str, flags: &str) -> String {
    format!("{program} --no-defaults --protocol=tcp -h localhost -P PORT {flags} -e 'do 1'")
}

#[test]
fn the_user_and_the_database_must_be_there() {
    side_by_side([("mysql", mysql as fn(&str, &str) -> Server), ("mariadb", mariadb)], |(program, running)| {
        let more = "create database other;\ncreate user open;\ncreate user locked identified by 'hunter2' account lock;\n\
                    create user expired identified by 'hunter2' password expire;\n";
        let server = running("", &format!("{SHOP}{more}"));
        for (url, flags, works) in [
            ("mysql://app:hunter2@localhost:PORT/shop", "-u app -phunter2 shop", true),
            ("mysql2://app:hunter2@localhost:PORT", "-u app -phunter2", true),
            ("mysql://app:hunter22@localhost:PORT/shop", "-u app -phunter22 shop", false),
            ("mysql://nobody:hunter2@localhost:PORT/shop", "-u nobody -phunter2 shop", false),
            ("mysql://app:hunter2@localhost:PORT/absent", "-u app -phunter2 absent", false),
            ("mariadb://app:hunter2@localhost:PORT/other", "-u app -phunter2 other", false),
            ("mysql://locked:hunter2@localhost:PORT", "-u locked -phunter2", false),
            ("mysql://expired:hunter2@localhost:PORT", "-u expired -phunter2", false),
            ("mysql://open:@localhost:PORT", "-u open", true),
            ("jdbc:mysql://localhost:1,localhost:PORT/shop?user=app&password=hunter2", "-u app -phunter2 shop", true),
            ("jdbc:mariadb://localhost:PORT/shop?user=app&password=hunter22", "-u app -phunter22 shop", false),
            ("app:hunter2@tcp(localhost:PORT)/shop?parseTime=true", "-u app -phunter2 shop", true),
            ("app:hunter22@tcp(localhost:PORT)/shop", "-u app -phunter22 shop", false),
            ("app:hunter2@unix(DIR/socket)/shop", "--protocol=socket -S socket -u app -phunter2 shop", true),
            (
                "mysql://app:hunter2@/shop?unix_socket=DIR/socket",
                "--protocol=socket -S socket -u app -phunter2 shop",
                true,
            ),
        ] {
            let reason = server.assert_agrees(&client(program, flags), url, works).reasons();
            assert_contains(&reason, &[if works { "logged in" } else { "log" }]);
        }
        server.assert_ready("mysql://app@localhost:PORT/shop", "the login was not tried");
        server.assert_logs_nothing("mysql://app:hunter2@localhost:PORT/shop");
    });
}

#[test]
fn mysql_has_tls_as_the_url_asks_and_needs_none_for_a_password() {
    let users = "create user older identified with sha256_password by 'hunter2';\n\
                 create user certified identified by 'hunter2' require x509;\n";
    let server = mysql(&format!("{TLS} --ssl-ca=$PWD/ca.crt"), &format!("{SHOP}{users}"));
    server.write("other.crt", &Authority::new().pem());
    for (user, query, flags, works) in [
        ("app", "", "", true),
        ("app", "ssl-mode=DISABLED", "--ssl-mode=DISABLED --get-server-public-key", true),
        ("app", "useSSL=false&allowPublicKeyRetrieval=false", "--ssl-mode=DISABLED", false),
        ("older", "", "", true),
        ("older", "tls=false", "--ssl-mode=DISABLED", true),
        ("app", "sslMode=REQUIRED", "--ssl-mode=REQUIRED", true),
        ("app", "ssl-ca=DIR/other.crt", "--ssl-ca=other.crt", false),
        ("app", "ssl-mode=VERIFY_CA&ssl-ca=DIR/ca.crt", "--ssl-mode=VERIFY_CA --ssl-ca=ca.crt", true),
        ("app", "ssl-mode=VERIFY_IDENTITY&ssl-ca=DIR/ca.crt", "--ssl-mode=VERIFY_IDENTITY --ssl-ca=ca.crt", true),
        (
            "app",
            "tls=true&host=app.test&ssl-ca=DIR/ca.crt",
            "-h app.test --ssl-mode=VERIFY_IDENTITY --ssl-ca=ca.crt",
            false,
        ),
        ("certified", "", "", false),
        (
            "certified",
            "ssl-cert=DIR/client.crt&ssl-key=DIR/client.key",
            "--ssl-cert=client.crt --ssl-key=client.key",
            true,
        ),
    ] {
        // This empties the cache of passwords.
        sql(&server, "flush privileges");
        let url = format!("mysql://{user}:hunter2@localhost:PORT?{query}");
        server.assert_agrees(&client("mysql", &format!("-u {user} -phunter2 {flags}")), &url, works);
    }
    server.assert_ready("mysql://app:hunter2@localhost:PORT/shop --ca-file=DIR/ca.crt", "logged in");
}

#[test]
fn mariadb_takes_a_key_and_a_demand_for_tls_is_kept() {
    let server = mariadb(
        "",
        "install soname 'auth_ed25519';\ncreate user app identified via ed25519 using password('hunter2');\n",
    );
    for (password, works) in [("hunter2", true), ("hunter22", false)] {
        let url = format!("mysql://app:{password}@localhost:PORT");
        server.assert_agrees(&client("mariadb", &format!("-u app -p{password}")), &url, works);
    }
    for query in ["ssl-mode=REQUIRED", "tls=skip-verify", "useSSL=true&requireSSL=true", "ssl=true"] {
        let url = format!("mysql://app:hunter2@localhost:PORT?{query}");
        let outcome =
            server.assert_agrees(&client("mariadb", "-u app -phunter2 --ssl-verify-server-cert"), &url, false);
        assert_contains(&outcome.reasons(), &["has no TLS"]);
    }
}

#[test]
fn a_galera_node_holds_only_with_a_quorum() {
    let options = "--wsrep-on=on --wsrep-provider=$GALERA --binlog-format=row --wsrep-node-address=127.0.0.1:$((PORT + 1)) \
         --wsrep-provider-options=\"gmcast.listen_addr=tcp://127.0.0.1:$((PORT + 1));gcache.size=8M\"";
    let node = mariadb(&format!("{options} --wsrep-cluster-address=gcomm://"), "");
    sql(&node, SHOP);
    let (client, url) = (client("mariadb", "-u app -phunter2 shop"), "mysql://app:hunter2@localhost:PORT/shop");
    node.gate(url).run().assert_ready();
    node.assert_agrees(&client, url, true);

    // It now looks for peers that are not there, as after a split.
    sql(&node, "set global wsrep_cluster_address = 'gcomm://127.0.0.1:1?pc.wait_prim=no'");
    eventually("no quorum", || {
        sql(&node, "show status like 'wsrep_cluster_status'").contains("non-Primary").then_some(())
    });
    assert_eq!(sql(&node, "select 1"), "1\n");
    assert_contains(&node.assert_agrees(&client, url, false).reasons(), &["error 1047"]);
    sql(&node, "set global wsrep_provider_options = 'pc.bootstrap=yes'");
    node.gate(url).run().assert_ready();
}

#[test]
fn a_query_waits_for_a_schema_and_cannot_write_or_outlive_its_try() {
    side_by_side([mysql, mariadb], |running| {
        let server = running("--log-bin-trust-function-creators=on", SHOP);
        let gate = |statement: &str| {
            let url = format!("mysql://app:hunter2@localhost:{}/shop", server.port);
            Gate::waiting_for(&serde_json::json!([{"url": url, "for": format!("query={statement}")}]).to_string())
        };
        let mut waiting = gate("select name from versions where number >= 42").start();
        waiting.wait_for_reason("mysql", "pending", "versions' doesn't exist");
        sql(&server, "create table shop.versions (number int, name text)");
        waiting.wait_for_reason("mysql", "pending", "no row");
        sql(&server, "insert into shop.versions values (42, 'classified')");
        assert_lacks(&waiting.assert_passes().everything(), &["classified"]);

        for statement in [
            "select true",
            "select -1, 0",
            "select repeat('a', 300)",
            "show tables",
            "select * from information_schema.columns",
        ] {
            gate(statement).look().assert_ready();
        }
        for statement in
            ["select false", "select 0.00, 1", "select ''", "select null", "select b'0'", "select 0 union select 1"]
        {
            assert_contains(&gate(statement).look().assert_pending().reasons(), &["the query gives"]);
        }
        sql(
            &server,
            "delimiter //\ncreate function shop.wipe() returns int begin delete from shop.versions; return 1; end//",
        );
        for statement in
            ["select wipe()", "select 1; commit; delete from versions", "with a as (select 1) delete from versions"]
        {
            assert_contains(&gate(statement).look().assert_pending().reasons(), &["the query failed"]);
        }
        assert_eq!(sql(&server, "select count(*) from shop.versions"), "1\n");
        assert_contains(&gate("select sleep(600)").start().wait_for_state("mysql", "pending"), &["the query "]);
    });
}

#[test]
fn a_greeting_that_is_an_error_is_pending() {
    let server = mariadb("--max-connect-errors=1000", "");
    let mut gate = server.gate(URL).start();
    assert_contains(&gate.assert_waits("mysql"), &["error 1130", "not allowed to connect"]);
    server.run("mariadb --no-defaults --socket=$PWD/socket -u root -e 'create user app'");
    gate.assert_passes();
    server.assert_is_taken_for_no_other_protocol("mysql");
}
