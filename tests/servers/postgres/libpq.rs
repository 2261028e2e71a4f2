//! Connection strings, variables and certificates, with psql as the judge.

use super::*;

/// `variables` are such as `A=b C=d`.
#[track_caller]
fn assert_agrees(server: &Server, variables: &str, text: &str, works: bool) -> String {
    let filled = |text: &str| text.replace("PORT", &server.port.to_string()).replace("DIR/", &server.path(""));
    let mut gate = server.gate("${DSN}").env("DSN", filled(text));
    let mut client = "env".to_owned();
    for (name, value) in variables.split(' ').filter_map(|pair| pair.split_once('=')) {
        gate = gate.env(name, filled(value));
        client += &format!(" '{name}={}'", filled(value));
    }
    server.write("dsn", &filled(text));
    let theirs = server.try_run(&format!("{client} psql -w \"$(cat dsn)\" -c 'select 1'"));
    assert_eq!(theirs.status.success(), works, "{variables} {text}: {theirs:?}");
    let ours = gate.look();
    assert_eq!(ours.states(), [if works { "ready" } else { "pending" }], "{variables} {text}: {ours}");
    assert_lacks(&ours.everything(), &["hunter2"]);
    ours.reasons()
}

#[test]
fn what_restricts_a_login_is_kept() {
    let (plain, secured) = (running(""), running(TLS));
    let url = |role: &str, query: &str| format!("postgres://{role}:hunter2@localhost:PORT/postgres?{query}");
    for (role, query, without_tls, with_tls) in [
        ("app", "ssl=true", false, true),
        ("app", "sslnegotiation=direct&sslmode=require", false, true),
        ("app", "channel_binding=require", false, true),
        ("app", "channel_binding=disable", true, true),
        ("old", "channel_binding=require", false, false),
        ("trusted", "channel_binding=require", false, false),
        ("app", "require_auth=scram-sha-256", true, true),
        ("old", "require_auth=scram-sha-256", false, false),
        ("old", "require_auth=md5,scram-sha-256", true, true),
        ("old", "require_auth=!md5", false, false),
        ("trusted", "require_auth=scram-sha-256", false, false),
        ("trusted", "require_auth=!password", true, true),
        ("app", "options=-c%20no_such_setting%3D1", false, false),
    ] {
        assert_agrees(&plain, "", &url(role, query), without_tls);
        assert_agrees(&secured, "", &url(role, query), with_tls);
    }
    // Had the password been sent, the server would have logged that it is wrong.
    let wrong = "postgres://clear:hunter22@localhost:PORT/postgres";
    for query in ["ssl=true", "channel_binding=require", "require_auth=scram-sha-256"] {
        assert_agrees(&plain, "", &format!("{wrong}?{query}"), false);
    }
    assert_agrees(&plain, "PGSSLMODE=require", wrong, false);
    assert_lacks(&plain.log(), &["authentication failed for user \"clear\""]);
    assert_agrees(&plain, "", wrong, false);
    plain.wait_for_log("authentication failed for user \"clear\"");

    // These are other drivers' words, which psql refuses.
    secured.write("other.crt", &Authority::new().pem());
    secured.assert_pending(&url("app", "ssl=verify-ca&sslrootcert=DIR/other.crt"), "unknown authority");
    secured.assert_pending(&url("app", "ssl=verify-ca"), "unknown authority");
    secured.assert_ready(&url("app", "ssl=verify-ca&sslrootcert=DIR/ca.crt"), "logged in");
    secured.assert_ready(&url("tls", "sslmode=no-verify"), "logged in");
    plain.assert_pending(&url("app", "sslmode=no-verify"), "has no TLS");
    plain.assert_ready(&url("app", "sslmode="), "logged in");
    let jdbc = "jdbc:postgresql://localhost:PORT/postgres?user=app&password=hunter2";
    plain.assert_ready(jdbc, "logged in");
    secured.assert_pending(&format!("{jdbc}&ssl=true"), "unknown authority");
    let by_variables = secured.gate(&url("app", "")).env("PGSSLMODE", "verify-full");
    by_variables.env("SSL_CERT_FILE", secured.path("ca.crt")).look().assert_ready();
}

#[test]
fn hosts_and_credentials_are_found_where_libpq_finds_them() {
    let server = running("");
    sql(&server, "create role marks login password 'hunter2#a?b'; create role spaced login password 'hunter2 ''x'");
    server.write("passwords", "other:*:*:*:no\nlocalhost:*:postgres:app:hunter2\n*:*:*:old:hunter22\n");
    let socket = format!("postgres://app@{}:PORT/postgres", server.path("").replace('/', "%2F"));
    for (variables, text, works) in [
        ("", "host=localhost port=PORT user=app password=hunter2 dbname=postgres", true),
        ("", "host=localhost port=PORT user=app password=hunter22 dbname=postgres", false),
        ("", r"host = localhost port=PORT user=spaced password='hunter2 \'x' dbname=postgres", true),
        ("", "host=localhost,localhost port=1,PORT user=app password=hunter2 dbname=postgres", true),
        ("", "host=absent.test hostaddr=127.0.0.1 port=PORT user=app password=hunter2 dbname=postgres", true),
        ("", "postgres://marks:hunter2#a?b@localhost:PORT/postgres", true),
        ("", "postgres://app:hunter2@localhost/postgres?port=PORT", true),
        ("", "postgres://app:hunter2@localhost:PORT/postgres?port=1", false),
        ("", "postgres://app@/postgres?host=DIR/&port=PORT&sslmode=require", true),
        ("", "postgres://app@/postgres?host=DIR/absent&port=PORT", false),
        ("", &socket, true),
        ("PGPASSWORD=hunter2", "postgres://app@localhost:PORT/postgres", true),
        ("PGPASSWORD=hunter22", "postgres://app@localhost:PORT/postgres", false),
        ("PGPASSWORD=hunter22 PGUSER=x PGPORT=1 PGDATABASE=x", "postgres://app:hunter2@localhost:PORT/postgres", true),
        ("PGHOST=localhost PGPORT=PORT PGUSER=app PGPASSWORD=hunter2 PGDATABASE=postgres", "postgres://", true),
        ("PGPORT=PORT PGUSER=app PGPASSWORD=hunter2 PGDATABASE=absent", "postgres://localhost", false),
        ("PGSSLMODE=require", "postgres://app:hunter2@localhost:PORT/postgres?sslmode=disable", true),
        ("PGREQUIREAUTH=md5", "postgres://app:hunter2@localhost:PORT/postgres", false),
        ("PGPASSFILE=DIR/passwords", "postgres://app@localhost:PORT/postgres", true),
        ("PGPASSFILE=DIR/passwords", "postgres://old@localhost:PORT/postgres", false),
    ] {
        assert_agrees(&server, variables, text, works);
    }
    server.assert_ready("'host=localhost port=PORT user=app password=hunter2 dbname=postgres'", "logged in");
    server.assert_ready(
        "host=localhost port=PORT user=spaced password=\"hunter2 'x\" dbname=postgres --for=ready",
        "logged in",
    );
    server.assert_ready("postgis://marks:hunter2#a?b@localhost:PORT/postgres", "logged in");
}

#[test]
fn target_session_attrs_tells_a_standby_from_a_primary() {
    let (primary, standby) = (running(""), hot_standby());
    let url =
        |hosts: &str, wanted: &str| format!("postgres://app:hunter2@{hosts}/postgres?target_session_attrs={wanted}");
    for (wanted, on_primary, on_standby) in [
        ("any", true, true),
        ("read-write", true, false),
        ("primary", true, false),
        ("read-only", false, true),
        ("standby", false, true),
        ("prefer-standby", true, true),
    ] {
        assert_agrees(&primary, "", &url("localhost:PORT", wanted), on_primary);
        assert_agrees(&standby, "", &url("localhost:PORT", wanted), on_standby);
    }
    assert_agrees(&standby, "", &url(&format!("localhost:PORT,localhost:{}", primary.port), "read-write"), true);
    assert_agrees(&standby, "", "postgres://app@localhost:PORT/postgres?target_session_attrs=read-write", false);
    sql(&primary, "alter role app set default_transaction_read_only = on");
    assert_contains(&assert_agrees(&primary, "", &url("localhost:PORT", "read-write"), false), &["it is read-only"]);
    assert_agrees(&primary, "", &url("localhost:PORT", "primary"), true);
}

#[test]
fn a_certificate_is_taken_if_libpq_takes_it() {
    let mut server = running("");
    server.run(
        "for name in root forged; do
           openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=root -keyout $name.key -out $name.crt
         done
         openssl req -new -newkey rsa:2048 -nodes -subj /O=shop/CN=localhost -keyout leaf.key -out leaf.csr
         chmod 600 leaf.key
         echo basicConstraints=CA:false >v3; echo subjectAltName=DNS:other >named; echo subjectAltName=IP:10.0.0.1 >ip",
    );
    for (signing, version, tls, by_issuer, by_name) in [
        ("", 1, "TLSv1.3", true, true),
        ("-sha384", 1, "TLSv1.2", true, true),
        ("-days -1", 1, "TLSv1.3", false, false),
        ("-CA forged.crt -CAkey forged.key", 1, "TLSv1.3", false, false),
        ("-extfile v3", 3, "TLSv1.3", true, true),
        ("-extfile ip", 3, "TLSv1.3", true, true),
        ("-extfile named", 3, "TLSv1.3", true, false),
    ] {
        // Later versions of OpenSSL than the system's make no v1 certificates.
        let sign = "/usr/bin/openssl x509 -req -in leaf.csr -CA root.crt -CAkey root.key -set_serial 2 -out leaf.crt";
        let made = server.run(&format!("{sign} {signing}; openssl x509 -in leaf.crt -text"));
        assert_contains(&made, &[&format!("Version: {version}")]);
        server.run(&format!("{AS_ANOTHER_USER} pg_ctl -D data stop"));
        let files = "-c ssl=on -c ssl_cert_file=../leaf.crt -c ssl_key_file=../leaf.key";
        start(&mut server, &format!("{files} -c ssl_max_protocol_version={tls}"));
        server.wait_for_log("ready to accept connections");
        let url = |host: &str, query: &str| format!("postgres://app:hunter2@{host}:PORT/postgres?{query}");
        let verified = |host: &str, mode: &str| url(host, &format!("sslrootcert=DIR/root.crt&sslmode={mode}"));
        assert_agrees(&server, "", &verified("127.0.0.1", "verify-ca"), by_issuer);
        assert_agrees(&server, "", &verified("localhost", "verify-full"), by_name);
        assert_agrees(&server, "", &verified("127.0.0.1", "verify-full"), false);
        assert_agrees(&server, "", &url("localhost", "channel_binding=require"), true);
        assert_agrees(
            &server,
            "",
            &url("localhost", "sslmode=require&ssl_min_protocol_version=TLSv1.3"),
            tls == "TLSv1.3",
        );
    }
}
