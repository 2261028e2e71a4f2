//! `${NAME}` and `${file:PATH}` in URLs and headers.

use crate::support::*;

#[test]
fn only_a_wait_expands_them_and_it_needs_each_variable() {
    let targets = "${URL}\npostgres://app:${PASSWORD}@${HOST}/shop\n";
    let expected = "'${URL}'\n'postgres://app:${PASSWORD}@${HOST}/shop'\n";
    assert_eq!(crate::validate(targets).env("PASSWORD", "hunter2").run().assert_code(0).stdout, expected);
    Gate::command(&["rbac", "--service-account=a/b"]).env("WAIT_FOR", targets).run().assert_code(0);

    let gate = Gate::waiting_for(targets).env("URL", "tcp://127.0.0.1:1").env("HOST", "localhost");
    assert_contains(&gate.clone().run().assert_outcome("error").stderr, &["the variable PASSWORD is not set"]);
    assert_contains(
        &gate.env("PASSWORD", "").run().assert_outcome("error").stderr,
        &["PASSWORD is not set, or is empty"],
    );
}

#[test]
fn a_value_that_makes_no_url_is_refused_at_once_and_not_printed() {
    for value in
        ["hunter2", "hunter2://db", "tcp://hunter2", "postgres://me:hunter2/x@db", "postgres://a?sslmode=hunter2"]
    {
        let outcome = Gate::waiting_for("${URL}").env("URL", value).run().assert_outcome("error");
        assert_contains(&outcome.stderr, &["${URL}"]);
        assert_lacks(&outcome.everything(), &["hunter2"]);
    }
    let outcome = Gate::waiting_for("${URL} --for=status=200").env("URL", "redis://localhost").run();
    assert_contains(&outcome.assert_outcome("error").stderr, &["only for http"]);
}

#[test]
fn a_referenced_address_is_not_printed() {
    let port = ClosedPort::new();
    let address = format!("127.0.0.1:{}", port.number());
    for (target, value) in [("${V}", format!("http://{address}/a")), ("tcp://${V}", address.clone())] {
        let outcome = Gate::waiting_for(target).env("V", value).env("WAIT_LOG_LEVEL", "trace").look().assert_pending();
        assert_contains(&outcome.reasons(), &["cannot connect to ${V}: connection refused"]);
        assert_lacks(&outcome.everything(), &["127.0.0.1"]);
    }
}

#[test]
fn a_file_is_waited_for_and_read_again() {
    let server = HttpServer::start(401, "");
    let gate = Gate::waiting_for(&format!("{} --header='Authorization: Bearer ${{file:token}}'", server.url("/")));
    let mut running = gate.clone().start();
    running.wait_for_reason("http", "pending", "cannot read token");
    let gate = gate.file("token", "hunter2\r\nX-Admin: yes\n");
    running.wait_for_reason("http", "pending", "must be one line");
    assert_eq!(server.requests(), [""; 0]);
    let gate = gate.file("token", "\u{feff}hunter2\r\n");
    running.wait_for_reason("http", "pending", "HTTP 401");
    gate.file("token", "hunter3");
    eventually("the new token", || server.requests().pop().filter(|request| request.contains("Bearer hunter3\r\n")));
    assert_contains(&server.requests()[0], &["Bearer hunter2\r\n"]);
    server.answer(200, "");
    assert_lacks(&running.assert_passes().everything(), &["hunter"]);
}

#[test]
fn an_unset_or_malformed_one_is_an_error_wherever_it_stands() {
    let server = HttpServer::start(200, "");
    for (url, cause) in [
        ("http://HOST/${UNSET}/ready", "UNSET is not set"),
        ("http://HOST/?a=${UNSET}", "UNSET is not set"),
        ("http://me:${UNSET}@HOST", "UNSET is not set"),
        ("http://HOST/${SET:-b}", "with no default"),
        ("http://me:${SET@HOST", "with no default"),
    ] {
        let gate = Gate::waiting_for(&url.replace("HOST", &format!("127.0.0.1:{}", server.port))).env("SET", "a");
        assert_contains(&gate.run().assert_outcome("error").stderr, &[cause]);
    }
    assert_eq!(server.requests(), [""; 0]);
    Gate::waiting_for(&server.url("/${SET}/$${SET}")).env("SET", "a b?\n").look().assert_ready();
    assert_contains(&server.requests()[0], &["GET /a%20b%3F/${SET} "]);
}
