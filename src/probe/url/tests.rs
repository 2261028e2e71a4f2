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
        ("sqlserver://db;Password=hunter2", "unknown scheme"),
        ("host=db password=hunter2", "is not a URL"),
        ("${HOST}:5432", "start it with a scheme"),
        ("postgres://db?password=hunter2&sslmode=on", "unknown sslmode"),
        ("postgres://me:hunter2@db?host=other", "in its query"),
        ("mongodb+srv://me:hunter2@db", "SRV"),
        ("postgress://db", "did you mean postgres?"),
        ("grpc://db", "needs a port"),
        ("dns://db:53", "only a name"),
        ("file://run/db", "absolute path"),
        ("unix://", "absolute path"),
    ] {
        let error = format!("{:#}", Probe::parse(written).unwrap_err());
        assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
    }
}
