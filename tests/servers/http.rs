//! nghttp2's server, which speaks only HTTP/2, beside curl.

use crate::server::Server;

#[test]
fn a_server_that_speaks_only_http_2_is_judged_like_any_other() {
    let mut server = Server::new();
    server.write("health", &format!(r#"{{"padding": "{}", "status": "UP"}}"#, "a".repeat(300_000)));
    server.start("exec /usr/sbin/nghttpd --verbose --htdocs . $PORT server.key server.crt");
    server.wait_for_log("listen");
    assert!(!server.try_run("curl --http1.1 --cacert ca.crt https://localhost:$PORT/health").status.success());
    for (path, works) in [("health", true), ("absent", false)] {
        let url = format!("https://localhost:PORT/{path}");
        server.assert_agrees(&format!("curl -f --cacert ca.crt {url}"), &format!("{url} --ca-file=DIR/ca.crt"), works);
    }
    let target =
        "https://localhost:PORT/health --ca-file=DIR/ca.crt --header='Host: shop.test' --header='Connection: close'";
    server.assert_ready(&format!("{target} --for=jsonpath={{.status}}=UP"), "UP");
    server.wait_for_log(":authority: shop.test");
    server.gate(&format!("{target} --fail-on=body=UP")).look().assert_failed();
}
