//! RabbitMQ.

use crate::server::Server;
use crate::support::*;

#[test]
fn a_broker_holds_once_it_has_booted_and_logs_no_error() {
    let mut server = Server::new();
    let (port, folder) = (server.port, server.path(""));
    let settings = format!(
        "listeners.tcp.default = {port}\nlisteners.ssl.default = {}\nlog.console = true\nlog.file = false\n\
         default_user = app\ndefault_pass = hunter2\n\
         ssl_options.certfile = {folder}server.crt\nssl_options.keyfile = {folder}server.key\n",
        port + 1
    );
    server.write("rabbitmq.conf", &settings);
    let mut gate = server.gate("amqp://app:hunter2@localhost:PORT/%2F").start();
    gate.assert_waits("amqp");
    server.start(
        "export RABBITMQ_CONFIG_FILE=$PWD/rabbitmq.conf RABBITMQ_MNESIA_BASE=$PWD RABBITMQ_LOG_BASE=$PWD \
         RABBITMQ_ENABLED_PLUGINS_FILE=$PWD/plugins RABBITMQ_NODENAME=rabbit@localhost \
         RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='+sbwt none +sbwtdcpu none +sbwtdio none'; exec rabbitmq-server",
    );
    server.wait_for_log("Server startup complete");
    let outcome = gate.assert_passes();
    assert_contains(&outcome.reasons(), &["opened the virtual host"]);
    assert_lacks(&outcome.everything(), &["hunter2"]);

    server.assert_ready(&format!("amqps://localhost:{} --ca-file=DIR/ca.crt", port + 1), "negotiation");
    let logged = server.logged_while_probing("amqp://localhost:PORT");
    assert!(logged.iter().filter(|line| line.contains("accepting AMQP")).count() <= 17, "{logged:#?}");
    assert_lacks(&logged.join("\n"), &["[error]"]);
    let logged = server.logged_while_probing("amqp://app:hunter2@localhost:PORT");
    assert_lacks(&logged.join("\n"), &["[error]", "[warning]"]);

    for (url, works, reason) in [
        ("app:hunter2@localhost:PORT", true, "logged in"),
        ("app:hunter2@localhost:PORT/", true, "logged in"),
        ("app:hunter2@localhost:PORT/%2f?heartbeat=30", true, "logged in"),
        ("app:hunter22@localhost:PORT", false, "ACCESS_REFUSED"),
        ("nobody:hunter2@localhost:PORT", false, "ACCESS_REFUSED"),
        ("app:hunter2@localhost:PORT/shop", false, "vhost shop not found"),
    ] {
        let client = "import pika, sys; pika.BlockingConnection(pika.URLParameters(sys.argv[1])).close()";
        let client = format!("/usr/bin/python3 -c '{client}' 'amqp://{url}'");
        assert_contains(&server.assert_agrees(&client, &format!("amqp://{url}"), works).reasons(), &[reason]);
    }
    server.assert_ready(&format!("amqps://app:hunter2@localhost:{}?cacertfile=DIR/ca.crt", port + 1), "logged in");
    server.assert_is_taken_for_no_other_protocol("amqp");
}
