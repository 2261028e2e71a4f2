//! MySQL and MariaDB. Both block a host that breaks off too many handshakes.

use crate::server::Server;
use crate::support::*;

/// It is reached as app.test, since 127.0.0.1 is never blocked.
const OPTIONS: &str = "--no-defaults --user=root --datadir=$PWD/data --socket=$PWD/socket --port=$PORT \
    --max-connect-errors=3 --innodb-flush-method=fsync --innodb-buffer-pool-size=16M";
const URL: &str = "mysql://app.test:PORT";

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

fn assert_is_never_blocked_by_us(server: &Server) {
    for _ in 0..120 {
        server.assert_ready(URL, "greeted by version");
    }
    server.assert_ready("mysql://app:hunter2@app.test:PORT/shop", "the credentials were not checked");
    let logged = server.logged_while_probing(URL);
    assert!(logged.len() <= 17, "{logged:#?}");

    // That the server does block shows that the above could have failed.
    eventually("tcp:// has got us blocked", || {
        for _ in 0..4 {
            server.assert_ready("tcp://app.test:PORT --for=alive", "the peer speaks");
        }
        server.gate(URL).look().reasons().contains("error 1129").then_some(())
    });
}

#[test]
fn mysql_never_blocks_us() {
    side_by_side(["", "--require-secure-transport=on"], |options| {
        assert_is_never_blocked_by_us(&mysql(options, "create user app identified by 'hunter2';"));
    });
}

#[test]
fn mariadb_never_blocks_us() {
    let by_password = "create user app identified by 'hunter2';";
    // For a user that it does not know, it plays the part of one that it does.
    let by_key = "install soname 'auth_ed25519';\n".to_owned()
        + &(0..30)
            .map(|it| format!("create user u{it} identified via ed25519 using password('a');\n"))
            .collect::<String>();
    let only_tls = "--require-secure-transport=on --ssl-cert=$PWD/server.crt --ssl-key=$PWD/server.key";
    side_by_side([("", by_password), ("", &by_key), (only_tls, by_password)], |(options, users)| {
        assert_is_never_blocked_by_us(&mariadb(options, users));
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
