//! gRPC's C core, by its Python package, and grpc-go's own health service, in etcd.

use crate::server::Server;

const SERVING: &str = "1";
const NOT_SERVING: &str = "2";

fn running(arguments: &str) -> Server {
    let mut server = Server::new();
    server.write("health.py", include_str!("health.py"));
    server.write("status-", SERVING);
    server.start(&format!("exec /usr/bin/python3 health.py {arguments}"));
    server.wait_for_log("listening");
    server
}

#[test]
fn a_service_holds_once_it_is_known_and_serving() {
    let server = running("");
    server.assert_ready("grpc://localhost:PORT", "SERVING");
    let mut gate = server.gate("grpc://localhost:PORT/shop.v1.Orders").start();
    gate.wait_for_reason("grpc", "pending", "no such service");
    server.write("status-shop.v1.Orders", NOT_SERVING);
    gate.wait_for_reason("grpc", "pending", "NOT_SERVING");
    gate.assert_still_running();
    server.write("status-shop.v1.Orders", SERVING);
    gate.assert_passes();
    server.assert_logs_nothing("grpc://localhost:PORT");
    server.assert_is_taken_for_no_other_protocol("grpc");
}

#[test]
fn a_server_with_no_health_service_is_pending() {
    running("bare").assert_pending("grpc://localhost:PORT", "has no health service");
}

#[test]
fn tls_and_headers() {
    let server = running("tls");
    server.write("status-private", SERVING);
    server.assert_pending("grpcs://localhost:PORT", "unknown authority");
    server.gate("grpc://localhost:PORT").look().assert_pending();
    server.assert_pending(
        "grpcs://localhost:PORT/private --insecure --header='Authorization: Bearer hunter22'",
        "demands other credentials",
    );
    let target = "grpcs://localhost:PORT/private --ca-file=DIR/ca.crt --header='Authorization: Bearer hunter2'";
    server.assert_ready(target, "SERVING");
}

#[test]
fn etcd_is_serving() {
    let mut server = Server::new();
    server.start(
        "url=http://127.0.0.1:$PORT; exec etcd --listen-client-urls $url --advertise-client-urls $url \
         --listen-peer-urls http://127.0.0.1:$((PORT + 1))",
    );
    server.gate("grpc://localhost:PORT").run().assert_ready();
    server.assert_pending(&format!("grpc://localhost:PORT/{}", "long".repeat(50)), "no such service");
}
