use super::*;
use crate::model::probe::Reference;

fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(name, value)| (Reference::Variable(name.to_string()), value.to_string())).collect()
}

fn expanded(url: &str, value: &str) -> Result<Request> {
    Probe::parse(url)?.expand(&values(&[("V", value)]))
}

#[test]
fn a_url_is_shown_as_written_less_its_secrets() {
    for (written, shown) in [
        ("${DATABASE_URL}", None),
        ("${BASE}/health?full=${file:/a/b}", None),
        ("postgres://app:${PW}@${HOST}:${PORT}/${DB}?sslmode=${MODE}", None),
        ("${SCHEME}://db/x", None),
        ("http://db/$${A}", None),
        ("mongodb://a:1,b:2/?replicaSet=rs0", None),
        ("postgres://db?password=${PW}", None),
        ("file://${DIR}/ready", None),
        ("postgres://${USER}:pw@${HOST}/shop", Some("postgres://${HOST}/shop")),
        ("postgres://app:p${W}@db", Some("postgres://db")),
        ("postgres://db?user=a&password=pw&a=b", Some("postgres://db?user=a&password=***&a=b")),
        ("http://db/?a=b&token=pw", Some("http://db/?a=b&token=***")),
        ("redis://pw@db", Some("redis://db")),
        ("http://me:12?pw@db/${A}", Some("http://***")),
        ("PostgreSQL+psycopg://db", Some("postgresql://db")),
        ("postgres://me:a#b?c@db/shop", Some("postgres://db/shop")),
        ("postgres://db:1?user=me@corp", None),
        ("host=${H} password='a b' user=${U}", Some("postgres://?host=${H}&password=***&user=${U}")),
        ("me:${PW}@tcp(${H}:1)/shop", Some("mysql://me:${PW}@${H}:1/shop?tls=false")),
        ("jdbc:mysql:replication://a,b/shop?password=pw", Some("mysql://a,b/shop?password=***")),
        ("valkeys://cache", Some("rediss://cache")),
        ("http://db/?a=@tcp(b)", None),
    ] {
        assert_eq!(Probe::parse(written).unwrap().to_string(), shown.unwrap_or(written));
    }
}

#[test]
fn a_value_stays_in_its_place() {
    let value = "a@evil:1/b?c=d&e#f %2F${X}\r\né";
    let url = |written| expanded(written, value).unwrap().urls.remove(0);
    assert_eq!(url("postgres://${V}:${V}@db").credentials, Some((value.into(), value.into())));
    assert_eq!(url("postgres://db/${V}?a=b").name(), value);
    assert_eq!(url("postgres://db/?user=${V}").parameter("user").unwrap(), value);
    assert_eq!(url("file:///${V}").path, format!("/{value}"));
    for written in ["http://${V}/", "http://db${V}", "http://db:${V}", "${V}://db"] {
        for value in ["me@evil", "evil/x", "evil?", "evil#", "a b", "http://evil"] {
            let error = format!("{:#}", expanded(written, value).err().unwrap());
            assert!(error.contains("${V}") && !error.contains(value), "{error}");
        }
    }
}

#[test]
fn a_host_may_come_in_any_of_its_forms() {
    for (written, value, address) in [
        ("tcp://${V}:5", "fd00::1", "tcp://[fd00::1]:5"),
        ("tcp://[${V}]:5", "fd00::1", "tcp://[fd00::1]:5"),
        ("tcp://${V}", "db:5", "tcp://db:5"),
        ("${V}/health", "http://db/api/", "http://db/api/health"),
        ("http://db/$${V}", "", "http://db/${V}"),
    ] {
        assert_eq!(expanded(written, value).unwrap().urls[0].address(), address);
    }
    assert!(expanded("postgres://db:${V}", "1,other:2").is_err());
    assert_eq!(expanded("mongodb://${V}/", "a,b:2").unwrap().urls.iter().map(|url| url.port).sum::<u16>(), 27019);
}

#[test]
fn every_part_of_a_referenced_url_is_hidden() {
    let Request { secrets, .. } = expanded("${V}", "postgres://app:pw@db/shop").unwrap();
    assert_eq!(
        secrets.hide(r#"db:5432: db has no role "app" in "shop" (pw), dbs"#),
        r#"${V}: ${V} has no role "***" in "***" (***), dbs"#
    );
    let Request { secrets, .. } = expanded("tcp://${V}", "db:5").unwrap();
    assert_eq!(secrets.hide("cannot resolve db"), "cannot resolve ${V}");
}

#[test]
fn what_could_never_hold_is_refused_without_its_password() {
    for (written, why) in [
        ("tcp://me:12?hunter2@db", "only a host and a port"),
        ("tcp://$(DB_HOST):5432", "write ${NAME}"),
        ("postgres://me:${PW:-hunter2}@db", "with no default"),
        ("http://db/${A:-hunter2}", "with no default"),
        ("http://db/${hunter2", "with no default"),
        ("http://db --header 'A: hunter2'", "one argument"),
        ("sqlserver://db;Password=hunter2", "tcp://db:PORT"),
        ("jdbc:sqlserver://db:1433;Password=hunter2", "tcp://db:1433"),
        ("sqlserver://db;Password=a@hunter2", "tcp://HOST:PORT"),
        ("nats://me:hunter2@queue:4222/a", "tcp://queue:4222"),
        ("Server=db;Password=hunter2", "is not a URL"),
        ("host=db password='hunter2", "KEY=VALUE"),
        ("host=db password=a hunter2", "KEY=VALUE"),
        ("host=db;password=hunter2", "no valid host"),
        ("me:hunter2@tcp(db/shop", "not closed"),
        ("postgres://me:hunter2@<host>/shop", "has no valid host and port"),
        ("postgres://me:hunter2@:5432/shop", "has no host"),
        ("postgres://me:hunter2@a,b?port=1,2,3", "number of ports"),
        ("postgres://me:hunter2@db?sslcrl=/a", "parameter sslcrl"),
        ("postgres://me:hunter2@db?service=a", "parameter service"),
        ("postgres://me:hunter2@db?gssencmode=require", "unknown gssencmode"),
        ("postgres://me:hunter2@db?require_auth=md5,!none", "unknown require_auth"),
        ("mysql://me:hunter2@db?tls=custom", "unknown tls"),
        ("jdbc:mysql://db?password=hunter2&trustCertificateKeyStoreUrl=a", "trustCertificateKeyStoreUrl"),
        ("mongodb://me:hunter2@db/?authMechanism=GSSAPI", "unknown authMechanism"),
        ("amqp://me:hunter2@db?auth_mechanism=external", "unknown auth_mechanism"),
        ("redis://:hunter2@db/cache", "not a number"),
        ("${HOST}:5432", "start it with a scheme"),
        ("postgres://db?password=hunter2&sslmode=on", "unknown sslmode"),
        ("mongodb+srv://me:hunter2@db", "SRV"),
        ("postgress://db", "did you mean postgres?"),
        ("grpc://db", "needs a port"),
        ("dns://db:53", "only a name"),
        ("file://run/db", "absolute path"),
        ("unix://", "absolute path"),
    ] {
        let error = format!("{:#}", Probe::parse(written).unwrap_err());
        assert!(error.contains(why) && !error.contains("hunter2") && !error.contains("in a password"), "{error}");
    }
}

#[test]
fn a_connection_string_is_read_as_its_driver_reads_it() {
    use Mode::*;
    for (text, place, password, mode) in [
        ("jdbc:postgresql://db/shop?user=me&password=a#b&currentSchema=x", "db:5432", "a#b", None),
        ("jdbc:postgresql://db/shop?password=a&ssl=true", "db:5432", "a", Some(VerifyFull)),
        ("pgsql://me:a?b#c@db:1/shop?ssl=true&pgbouncer=true", "db:1", "a?b#c", Some(Require)),
        ("postgres://me:a@/shop?host=/cloudsql/p:r:i&sslmode=", "/cloudsql/p:r:i/.s.PGSQL.5432", "a", None),
        ("postgres://me:a@%2Frun%2Fdb:1/shop", "/run/db/.s.PGSQL.1", "a", None),
        ("postgresql+asyncpg://me:a@db/shop?host=::1&port=2&ssl=verify-ca", "::1:2", "a", Some(VerifyCa)),
        ("dbname=shop host=db password='a \\'@b' TimeZone=UTC sslmode=disable", "db:5432", "a '@b", Some(Disable)),
        ("me:p@:/%41@tcp(db)/shop?tls=true", "db:3306", "p@:/%41", Some(VerifyFull)),
        ("mysql://me:%41@tcp([::1]:1)/shop?x-migrations-table=a", "::1:1", "A", Some(Disable)),
        ("jdbc:mysql://db/shop?password=a&useSSL=false&verifyServerCertificate=true", "db:3306", "a", Some(Disable)),
        ("jdbc:mysql://db/shop?password=a&useSSL=true&enabledTLSProtocols=TLSv1.2", "db:3306", "a", Some(Require)),
        ("jdbc:mariadb://db/shop?password=a&useSsl=true", "db:3306", "a", Some(VerifyFull)),
        ("mysql://me:a@db/shop?sslaccept=strict", "db:3306", "a", Some(VerifyFull)),
    ] {
        for Request { urls, connection, .. } in [expanded(text, "").unwrap(), expanded("${V}", text).unwrap()] {
            assert_eq!(urls[0].socket.clone().unwrap_or(format!("{}:{}", urls[0].host, urls[0].port)), place);
            assert_eq!(
                (connection.password.as_deref(), connection.database.as_deref()),
                (Some(password), Some("shop"))
            );
            assert!(connection.security.mode == mode, "{text}");
        }
    }
    let value = "a' host=evil @tcp(evil)/&host=evil";
    for text in ["host=db password=${V}", "me:${V}@tcp(db)/"] {
        let Request { urls, connection, .. } = expanded(text, value).unwrap();
        assert_eq!((urls[0].host.as_str(), connection.password.as_deref()), ("db", Some(value)));
    }
}

#[test]
fn a_secret_is_hidden_though_it_comes_back_escaped_or_cut_short() {
    for (secret, repeated) in [
        ("p@ss", "p%2540ss"),
        ("p\"s\\", r#"p\\\"s\\\\"#),
        ("<é>&", "&amp;lt;\\u00e9&#62;&#x26;"),
        ("a b/%41", "a+b%252F%252541"),
        ("correct horse\nbattery", "correct horse bat"),
        ("correct-horse battery", "horse%20battery"),
    ] {
        let Request { secrets, .. } = expanded("redis://:${V}@db", secret).unwrap();
        let text = format!("é said '{repeated}' twice: {repeated}");
        assert_eq!(secrets.hide(&text), "é said '***' twice: ***", "{secret}");
        assert!(secrets.are_in(&text) && !secrets.are_in("pass 100% &#; \\u12 correct"));
    }
}

#[test]
fn no_text_makes_the_readers_panic() {
    let pieces =
        "postgres:// mysql:// jdbc: host= port= tcp( unix( ) @ : / ? # & = , ' \\ % %2F [ ] é a 1 ${V} &#x ; \\u";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "]).collect();
    let (mut dice, mut read) = (fastrand::Rng::with_seed(23), 0);
    for _ in 0..30_000 {
        let mut any = |first: usize| {
            pieces[dice.usize(..first)].to_owned()
                + &(0..dice.usize(..8)).map(|_| pieces[dice.usize(..pieces.len())]).collect::<String>()
        };
        let (text, value, said) = (any(6), any(pieces.len()), any(pieces.len()));
        if let Ok(request) = expanded(&text, &value) {
            read += 1;
            request.secrets.hide(&format!("{said}{text}{value}"));
        }
    }
    assert!(read > 300, "only {read} were read");
}
