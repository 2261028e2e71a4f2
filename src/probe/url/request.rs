//! What one try asks of whom: a probe with its references expanded.

use super::libpq::{self, Host};
use super::{Connection, Secrets, dialect, parameters::Parameters, template::MARK};
use crate::model::probe::{Protocol, Reference, Scheme};
use crate::net::url::{Parts, Url, decode};
use anyhow::{Context, Result, anyhow, ensure};
use http::HeaderMap;
use std::collections::BTreeMap;

const MAX_HOSTS: usize = 10;

pub type Values = BTreeMap<Reference, String>;

pub struct Request {
    pub scheme: Scheme,
    /// One for each host, of which one must answer.
    pub urls: Vec<Url>,
    pub connection: Connection,
    pub headers: HeaderMap,
    pub secrets: Secrets,
}

impl Request {
    /// An error calls it `shown`, and repeats no part of it.
    pub(super) fn parse(text: &str, variables: &Values, shown: &str) -> Result<Self> {
        let text = dialect::as_url(text).with_context(|| shown.to_owned())?;
        let parts = Parts::of(&text).with_context(|| format!("{shown} is not a URL: it has no scheme"))?;
        let scheme = Scheme::parse(parts.scheme, None, shown)?;
        let mut query = parameters(scheme, parts, variables);
        let urls = urls(scheme, parts, &mut query, shown)?;
        let has_variables = scheme.protocol == Protocol::Postgres && variables.keys().any(libpq::is_variable);
        let source = if has_variables { ", with the PG* variables," } else { "" };
        let connection = Connection::of(scheme.protocol, &urls[0], query);
        let connection = connection.map_err(|error| anyhow!("{shown}{source} has {error}"))?;
        Ok(Request { scheme, urls, connection, headers: HeaderMap::new(), secrets: Secrets::default() })
    }

    /// Checks as much as can be with marks in place of the references. Returns the first host's URL.
    pub(super) fn check_written(scheme: Scheme, parts: Parts, shown: &str) -> Result<Url> {
        let rest = parts.rest.replace(MARK, "1");
        let (authority, rest) = match scheme.protocol {
            _ if !parts.authority.contains(MARK) => (parts.authority, rest),
            Protocol::File | Protocol::Unix => ("", format!("/x{rest}")),
            Protocol::Dns => ("x", rest),
            _ => ("x:1", rest),
        };
        let filled = Parts { authority, rest: &rest, ..parts };
        // The gate's own variables may yet give the host.
        let mut query = parameters(scheme, filled, &Values::from([(Reference::Variable("PGHOST".into()), "x".into())]));
        let first = urls(scheme, filled, &mut query, shown)?.swap_remove(0);
        if !parts.rest.contains(MARK) {
            Connection::of(scheme.protocol, &first, query).map_err(|error| anyhow!("{shown} has {error}"))?;
        }
        Ok(first)
    }
}

fn parameters(scheme: Scheme, parts: Parts, variables: &Values) -> Parameters {
    let mut query = Parameters::of(parts.rest.split('#').next().unwrap_or_default());
    if scheme.protocol == Protocol::Postgres {
        let credentials = parts.user_info.unwrap_or_default();
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let given = [
            // `:5432` is more likely a value that a chart left empty.
            ("host", !parts.authority.is_empty()),
            ("port", parts.authority.contains(',') || libpq::split_port(parts.authority).1.is_some()),
            ("user", !user.is_empty() || query.has("username")),
            ("password", !password.is_empty()),
            ("dbname", parts.rest.split('?').next().is_some_and(|path| path.len() > 1) || query.has("database")),
        ];
        let in_url: Vec<&str> = given.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)).collect();
        libpq::add_variables(&mut query, &in_url, variables);
    }
    query
}

/// There is at least one.
fn urls(scheme: Scheme, parts: Parts, query: &mut Parameters, shown: &str) -> Result<Vec<Url>> {
    let Scheme { name, protocol } = scheme;
    if scheme.is_local() {
        let is_absolute = parts.user_info.is_none() && parts.authority.is_empty() && parts.rest.len() > 1;
        ensure!(is_absolute && parts.rest.starts_with('/'), "{shown} needs an absolute path, as in {name}:///run/db");
        ensure!(!parts.rest.contains(['?', '#']), "{shown} takes only a path: write ? as %3F, and # as %23");
        return Ok(vec![Url::local(name, decode(parts.rest))]);
    }
    if protocol == Protocol::MySql
        && let Some(path) = query.take("socket unix_socket socketPath localSocket")
    {
        query.add("host", &path);
    }
    let hosts = match protocol {
        Protocol::Postgres | Protocol::MySql => {
            libpq::hosts(parts.authority, query).map_err(|error| anyhow!("{shown} has {error}"))?
        }
        _ => {
            let hosts = parts.authority.split(|c| c == ',' && scheme.is_connection_string());
            hosts.map(|host| Host { authority: host.to_owned(), path: None, address: None }).collect()
        }
    };
    ensure!(hosts.len() <= MAX_HOSTS, "{shown} has more hosts than the limit of {MAX_HOSTS}");
    let url = |Host { authority, path, address }: Host| {
        let mut url = Url::of(name, Parts { authority: &authority, ..parts }, shown)?;
        let has_no_path = matches!(url.path.as_str(), "" | "/");
        ensure!(protocol != Protocol::Tcp || has_no_path, "{shown} takes only a host and a port");
        let is_a_name = has_no_path && url.port == 0 && url.credentials.is_none();
        ensure!(protocol != Protocol::Dns || is_a_name, "{shown} takes only a name");
        url.dialled =
            address.map(|it| it.parse().ok().with_context(|| format!("{shown} has no valid hostaddr"))).transpose()?;
        url.socket = match path {
            Some(folder) if protocol == Protocol::Postgres => Some(format!("{folder}/.s.PGSQL.{}", url.port)),
            path => path,
        };
        Ok(url)
    };
    hosts.into_iter().map(url).collect()
}
