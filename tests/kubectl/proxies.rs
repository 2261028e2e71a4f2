//! Which proxy is used, and when none is.

use std::os::unix::process::parent_id;
use std::process::Command;
use std::sync::Once;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpStream, UnixListener, UnixStream};

use crate::front::*;
use crate::*;

/// These exist only inside `with_remote_addresses`.
const NAME: &str = "api.corp.example:6443";
const IPV4: &str = "192.0.2.10:6443";
const IPV6: &str = "[2001:db8::10]:6443";

/// Loopback is never proxied, so `test` runs in a network namespace where other addresses lead to the API server.
fn with_remote_addresses(test: impl FnOnce(&Namespace)) {
    let cluster = Cluster::shared();
    let socket_of = |pid| cluster.file(&format!("{pid}.sock"));
    if !in_a_network_namespace() {
        static WAY_BACK: Once = Once::new();
        WAY_BACK.call_once(|| {
            let (path, server) = (socket_of(std::process::id()), cluster.address());
            let listener = RUNTIME.block_on(async { UnixListener::bind(path) }).unwrap();
            RUNTIME.spawn(async move {
                while let Ok((mut near, _)) = listener.accept().await {
                    tokio::spawn(
                        async move { copy_bidirectional(&mut near, &mut TcpStream::connect(server).await?).await },
                    );
                }
            });
        });
        return run_again_in_a_network_namespace();
    }
    let hosts = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&hosts, "127.0.0.1 localhost\n192.0.2.10 api.corp.example\n").unwrap();
    let setup =
        r#"ip addr add 192.0.2.10 dev lo && ip addr add 2001:db8::10 dev lo nodad && mount --bind "$0" /etc/hosts"#;
    assert!(Command::new("sh").args(["-c", setup]).arg(hosts.path()).status().unwrap().success());
    for address in [&cluster.address().to_string(), IPV4, IPV6, "192.0.2.10:443"] {
        let socket = socket_of(parent_id());
        listen(address, move |mut near| {
            let far = UnixStream::connect(socket.clone());
            async move { copy_bidirectional(&mut near, &mut far.await?).await }
        });
    }
    test(&ready_namespace());
}

/// The API server's certificate names only loopback.
fn remote(ns: &Namespace, server: &str) -> Kubeconfig {
    ns.kubeconfig().server(&format!("https://{server}")).cluster_field("tls-server-name", "localhost")
}

/// `gate` gets the URL of a proxy. Both programs must reach the server, through it or not.
#[track_caller]
fn assert_both_proxied(expected: bool, gate: impl Fn(&str) -> Gate) {
    let (url, heads) = start_tunnel(Cluster::shared().address(), 0);
    assert_kubectl_gets(&gate(&url), TARGET);
    assert_eq!(heads.try_recv().is_ok(), expected, "whether kubectl used the proxy");
    let (url, heads) = start_tunnel(Cluster::shared().address(), 0);
    gate(&url).look().assert_code(0);
    assert_eq!(heads.try_recv().is_ok(), expected, "whether we used the proxy");
}

/// Each case is a server and a value of NO_PROXY.
fn assert_proxied_despite(expected: bool, cases: &[(&str, &str)]) {
    with_remote_addresses(|ns| {
        each(cases.iter().map(|case| (case, case)), |(server, no_proxy)| {
            assert_both_proxied(expected, |url| {
                gate(&remote(ns, server)).env("HTTPS_PROXY", url).env("NO_PROXY", no_proxy)
            });
        });
    });
}

#[test]
fn no_proxy_forms_that_match() {
    let cases = [
        (IPV4, "*"),
        (IPV6, "other.example, *"),
        (IPV4, "192.0.2.10"),
        (IPV4, "192.0.2.10:6443"),
        (IPV4, "192.0.2.0/24"),
        (IPV4, "192.0.2.99/24"),
        (IPV4, "::ffff:192.0.2.10"),
        (IPV6, "2001:DB8:0::10"),
        (IPV6, "[2001:db8::10]:6443"),
        (IPV6, "2001:db8::/32"),
        (NAME, "api.corp.example"),
        (NAME, "corp.example"),
        (NAME, ".corp.example"),
        (NAME, "*.corp.example"),
        (NAME, "corp.example:6443"),
        (NAME, "*.corp.example:6443"),
        (NAME, "CORP.Example"),
        (NAME, ",:80,10.0.0.0/99, corp.example ,"),
        ("API.Corp.Example:6443", "corp.example"),
        ("api.corp.example", "corp.example:443"),
    ];
    assert_proxied_despite(false, &cases);
}

#[test]
fn no_proxy_forms_that_do_not_match() {
    let cases = [
        (IPV4, ""),
        (IPV4, "192.0.2.1,192.0.3.0/24,::/0"),
        (IPV4, "192.0.2.10:443"),
        (IPV4, "192.0.2.*,192.0.2."),
        (IPV4, ".2.10"),
        (IPV4, "*:6443"),
        (IPV6, "[2001:db8::10]:443,2001:db9::/32,0.0.0.0/0"),
        (IPV6, "[2001:db8::10]"),
        (NAME, "192.0.2.10,192.0.2.0/24"),
        (NAME, "orp.example,api.corp,api"),
        (NAME, ".api.corp.example"),
        (NAME, "*.api.corp.example"),
        (NAME, "*corp.example,api.*.example"),
        (NAME, "corp.example:443,*.corp.example:644"),
        (NAME, "other.example corp.example"),
        (NAME, "corp.example.,https://api.corp.example"),
    ];
    assert_proxied_despite(true, &cases);
}

#[test]
fn the_proxy_comes_from_the_same_variables() {
    let cases = [
        ("https_proxy=http://PROXY", true),
        ("HTTPS_PROXY=PROXY", true),
        ("HTTPS_PROXY= https_proxy=http://PROXY/", true),
        ("HTTPS_PROXY=http://PROXY https_proxy=http://127.0.0.1:1", true),
        ("HTTPS_PROXY=http://PROXY NO_PROXY=other.example no_proxy=*", true),
        ("HTTPS_PROXY=http://PROXY NO_PROXY= no_proxy=*", false),
        ("HTTPS_PROXY=http://PROXY REQUEST_METHOD=GET", true),
        ("HTTP_PROXY=http://PROXY", false),
        ("ALL_PROXY=http://PROXY", false),
    ];
    with_remote_addresses(|ns| {
        each(cases.map(|case| (case.0, case)), |(variables, proxied)| {
            assert_both_proxied(proxied, |url| {
                variables
                    .split(' ')
                    .filter_map(|pair| pair.split_once('='))
                    .fold(gate(&remote(ns, NAME)), |gate, (name, value)| {
                        gate.env(name, value.replace("PROXY", url.trim_start_matches("http://")))
                    })
            });
        });
    });
}

#[test]
fn the_kubeconfigs_proxy_is_used_whatever_no_proxy_says() {
    let ns = ready_namespace();
    assert_both_proxied(true, |url| gate(&ns.kubeconfig().cluster_field("proxy-url", url)).env("NO_PROXY", "*"));
}

#[test]
fn an_https_proxy_is_verified_as_the_server_is() {
    with_remote_addresses(|ns| {
        let (trusted, stranger) =
            (Front::new(&clusters_identity("server")), Front::new(&Authority::new().issue("127.0.0.1")));
        let through = |url: String| ns.kubeconfig().cluster_field("proxy-url", url);
        type GateBehind<'a> = &'a dyn Fn(&str) -> Gate;
        let cases: [(_, GateBehind); 3] = [
            ("proxy-url", &|url| gate(&through(trusted.start_before(url)))),
            ("HTTPS_PROXY", &|url| gate(&remote(ns, NAME)).env("HTTPS_PROXY", trusted.start_before(url))),
            ("insecure-skip-tls-verify", &|url| {
                let kubeconfig =
                    through(stranger.start_before(url)).cluster_field("certificate-authority", Value::Null);
                gate(&kubeconfig.cluster_field("insecure-skip-tls-verify", true))
            }),
        ];
        each(cases, |gate| assert_both_proxied(true, gate));
    });
}

#[test]
fn an_https_proxy_under_another_authority_is_sent_nothing() {
    let ns = ready_namespace();
    let (url, heads) = start_tunnel(ns.cluster.address(), 0);
    let url = Front::new(&Authority::new().issue("127.0.0.1")).start_before(&url);
    let outcome = assert_both_fail(gate(&ns.kubeconfig().cluster_field("proxy-url", url)), "unknown authority");
    assert_contains(&outcome.stderr, &["proxy", "certificate"]);
    assert!(heads.try_recv().is_err());
}
