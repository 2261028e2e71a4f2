//! Nothing that a gate does keeps the application out.

use super::*;

const CONTROL: &str = "--plugin-load-add=connection_control.so --connection-control-failed-connections-threshold=1 \
    --connection-control-min-connection-delay=60000";

fn number(server: &Server, statement: &str) -> u32 {
    sql(server, statement).split_whitespace().last().unwrap().parse().unwrap()
}

fn broken_handshakes(server: &Server) -> u32 {
    number(server, "select sum(count_handshake_errors) from performance_schema.host_cache")
}

fn assert_is_never_blocked_by_us(server: &Server) {
    for _ in 0..60 {
        server.assert_ready(URL, "greeted by version");
    }
    for _ in 0..10 {
        server.assert_ready("tcp://app.test:PORT --for=alive", "the peer speaks");
        for url in ["nobody:hunter2@app.test:PORT", "app:hunter22@app.test:PORT?tls=false", "app:@app.test:PORT"] {
            server.assert_pending(&format!("mysql://{url}"), "");
        }
        server.assert_pending("mysql://app:hunter2@app.test:PORT/shop?ssl-mode=VERIFY_IDENTITY", "TLS");
        server.assert_pending("mysql://app:hunter2@app.test:PORT?ssl-ca=DIR/absent.crt", "absent.crt");
    }
    assert_eq!(broken_handshakes(server), 0);
    let logged = server.logged_while_probing(URL);
    assert!(logged.len() <= 17, "{logged:#?}");

    // That the server does block shows that the above could have failed.
    eventually("hanging up has got us blocked", || {
        server.run("head -c 1 </dev/tcp/app.test/$PORT");
        server.gate(URL).look().reasons().contains("error 1129").then_some(())
    });
}

#[test]
fn mysql_never_blocks_us() {
    side_by_side(["", "--require-secure-transport=on"], |options| assert_is_never_blocked_by_us(&mysql(options, SHOP)));
}

#[test]
fn mariadb_never_blocks_us() {
    // For a user that it does not know, it plays the part of one that it does.
    let by_key = "install soname 'auth_ed25519';\n".to_owned()
        + &(0..30)
            .map(|it| format!("create user u{it} identified via ed25519 using password('a');\n"))
            .collect::<String>();
    let only_tls = format!("--require-secure-transport=on {TLS}");
    side_by_side([("", SHOP), ("", &by_key), (&only_tls, SHOP)], |(options, users)| {
        assert_is_never_blocked_by_us(&mariadb(options, users));
    });
}

#[test]
fn tcp_is_not_blocked_while_it_must_stay_stable() {
    side_by_side([mysql, mariadb], |running| {
        let server = running("--max-connect-errors=6", SHOP);
        let connections = || number(&server, "show global status like 'Aborted_connects'");
        let gate = server.gate("tcp://app.test:PORT").env("WAIT_PROBE_INTERVAL", "10ms");
        let gate = gate.env("WAIT_STABLE_FOR", "200s").start();
        eventually("many tries", || (connections() > 30).then_some(()));
        gate.interrupt();
        server.run("mariadb --no-defaults -h app.test -P $PORT -u app -phunter2 -e 'select 1' shop");
    });
}

#[test]
fn connection_control_keeps_none_of_our_connections_without_credentials_and_one_with_wrong_ones() {
    let server = mysql(CONTROL, SHOP);
    let delayed = || {
        number(&server, "select count(*) from information_schema.processlist where state like '%connection_control%'")
    };
    side_by_side(0..40, |_| server.assert_ready(URL, "greeted"));
    assert_eq!(delayed(), 0);

    let mut gate = server.gate("mysql://nobody:hunter2@app.test:PORT/shop").start();
    gate.wait_for_reason("mysql", "pending", "holds back its reply");
    // This one's tries are as long, so it shows when the first has made two more.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let _clock = Gate::waiting_for(&format!("mysql://{}", silent.local_addr().unwrap())).start();
    let _tries: Vec<_> = silent.incoming().take(3).collect();
    assert_eq!(delayed(), 1);
    server.assert_agrees(&client("mysql", "-u app -phunter2 shop"), "mysql://app:hunter2@app.test:PORT/shop", true);
}
