//! What only PostgreSQL's URLs have: libpq's variables, its hosts in the query, and its demands on a login.

use super::parameters::Parameters;
use crate::model::probe::Reference;
use crate::net::url::decode;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;

/// Each stands in for its parameter where the URL is silent.
pub const VARIABLES: [(&str, &str); 26] = [
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGPASSFILE", "passfile"),
    ("PGOPTIONS", "options"),
    ("PGSERVICE", "service"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGMINPROTOCOLVERSION", "min_protocol_version"),
    ("PGSSLMODE", "sslmode"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLCERTMODE", "sslcertmode"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    ("PGSSLMAXPROTOCOLVERSION", "ssl_max_protocol_version"),
];
const METHODS: [&str; 7] = ["password", "md5", "scram-sha-256", "none", "gss", "sspi", "oauth"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Session {
    #[default]
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Binding {
    Disable,
    #[default]
    Prefer,
    Require,
}

#[derive(Default)]
pub struct Demands {
    pub session: Session,
    pub binding: Binding,
    /// The ways to log in that `require_auth` rules out.
    pub banned_methods: Vec<&'static str>,
    /// TLS begins at once, without being asked for.
    pub is_direct: bool,
    pub options: Option<String>,
    pub password_file: Option<String>,
}

/// One host of a URL.
pub struct Host {
    /// As in a URL.
    pub authority: String,
    /// The socket that is used instead. PostgreSQL's is named by its folder.
    pub path: Option<String>,
    /// The address that is dialled instead.
    pub address: Option<String>,
}

pub fn is_variable(reference: &Reference) -> bool {
    matches!(reference, Reference::Variable(name) if VARIABLES.iter().any(|(variable, _)| variable == name))
}

/// `in_url` are the parameters that the URL gives outside its query.
pub fn add_variables(query: &mut Parameters, in_url: &[&str], variables: &BTreeMap<Reference, String>) {
    for (variable, name) in VARIABLES {
        let has_mode = ["sslmode", "ssl", "requiressl"].iter().any(|name| query.has(name));
        let is_given =
            query.has(name) || in_url.contains(&name) || has_mode && matches!(name, "sslmode" | "requiressl");
        if let Some(value) = variables.get(&Reference::Variable(variable.into())).filter(|_| !is_given) {
            query.add(name, value);
        }
    }
}

/// The host and the port of `db:5432` or `[::1]:5432`.
pub fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains([':', '/']) => (host, Some(port)),
        _ => (authority, None),
    }
}

/// As in libpq, the query wins over `authority`. MySQL's drivers have these parameters too.
pub fn hosts(authority: &str, query: &mut Parameters) -> Result<Vec<Host>> {
    let list = |text: Option<String>| Vec::from_iter(text.iter().flat_map(|it| it.split(',')).map(str::to_owned));
    let written: Vec<(&str, Option<&str>)> = authority.split(',').map(split_port).collect();
    let (mut names, addresses, ports) =
        (list(query.take("host")), list(query.take("hostaddr")), list(query.take("port")));
    if names.is_empty() {
        names = written.iter().map(|(host, _)| decode(host)).collect();
    }
    if names == [""] && !addresses.is_empty() {
        names.clone_from(&addresses);
    }
    ensure!(ports.len() <= 1 || ports.len() == names.len(), "another number of ports than of hosts");
    ensure!(addresses.is_empty() || addresses.len() == names.len(), "another number of hostaddr values than of hosts");
    let mut hosts = Vec::new();
    for (at, name) in names.iter().enumerate() {
        let (name, own_port) = split_port(name);
        let in_authority = written.get(at).or(written.first()).and_then(|(_, port)| *port);
        let port = own_port.or(ports.get(at).or(ports.first()).map(String::as_str)).or(in_authority);
        let address = addresses.get(at).cloned();
        let folder = Some(name.to_owned()).filter(|name| name.starts_with('/'));
        let name = match name {
            _ if folder.is_some() => "localhost".to_owned(),
            _ if name.contains(':') && !name.starts_with('[') => format!("[{name}]"),
            _ => name.to_owned(),
        };
        let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]%".contains(c));
        ensure!(is_plain(&name) && port.is_none_or(is_plain), "no valid host and port");
        let authority = port.map_or(name.clone(), |port| format!("{name}:{port}"));
        hosts.push(Host { authority, path: folder.filter(|_| address.is_none()), address });
    }
    Ok(hosts)
}

impl Demands {
    pub fn of(query: &mut Parameters) -> Result<Self> {
        let sessions = [
            ("any", Session::Any),
            ("read-write", Session::ReadWrite),
            ("read-only", Session::ReadOnly),
            ("primary", Session::Primary),
            ("standby", Session::Standby),
            ("prefer-standby", Session::Any),
        ];
        let in_jdbc = [
            ("any preferPrimary preferSecondary preferSlave", Session::Any),
            ("primary master", Session::ReadWrite),
            ("secondary slave", Session::ReadOnly),
        ];
        let bindings = [("disable", Binding::Disable), ("prefer", Binding::Prefer), ("require", Binding::Require)];
        query.choice("gssencmode", &[("disable", ()), ("prefer allow", ())])?;
        query.choice("min_protocol_version", &[("3.0", ())])?;
        query.take("krbsrvname gsslib gssdelegation");
        let session = query.choice("target_session_attrs", &sessions)?.or(query.choice("targetServerType", &in_jdbc)?);
        Ok(Demands {
            session: session.unwrap_or_default(),
            binding: query.choice("channel_binding", &bindings)?.unwrap_or_default(),
            banned_methods: query.take("require_auth").map_or(Ok(Vec::new()), |list| banned_methods(&list))?,
            is_direct: query.choice("sslnegotiation", &[("postgres", false), ("direct", true)])? == Some(true),
            options: query.take("options"),
            password_file: query.take("passfile"),
        })
    }
}

fn banned_methods(list: &str) -> Result<Vec<&'static str>> {
    let is_negated = list.starts_with('!');
    let named: Vec<&str> =
        list.split(',').map(|it| if is_negated { it.strip_prefix('!').unwrap_or("") } else { it }).collect();
    ensure!(
        named.iter().all(|method| METHODS.contains(method)),
        "an unknown require_auth: list some of {}, with a ! before each or before none",
        METHODS.join(", ")
    );
    Ok(METHODS.into_iter().filter(|method| named.contains(method) == is_negated).collect())
}
