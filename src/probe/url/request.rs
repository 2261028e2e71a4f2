//! What one try asks of whom: a probe with its references expanded.

use super::{Secrets, template::MARK};
use crate::model::probe::{Protocol, Scheme};
use crate::net::url::{Parts, Url, decode};
use anyhow::{Context, Result, ensure};
use http::HeaderMap;

const MAX_HOSTS: usize = 10;
const SSL_MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

pub struct Request {
    pub scheme: Scheme,
    /// One for each host, of which one must answer.
    pub urls: Vec<Url>,
    pub headers: HeaderMap,
    pub secrets: Secrets,
}

impl Request {
    /// An error calls it `shown`, and repeats no part of it.
    pub(super) fn parse(text: &str, shown: &str) -> Result<Self> {
        let parts = Parts::of(text).with_context(|| format!("{shown} is not a URL: it has no scheme"))?;
        let scheme = Scheme::parse(parts.scheme, shown)?;
        let urls = urls(scheme, parts, shown)?;
        urls.iter().try_for_each(|url| check_parameters(scheme, url, shown))?;
        Ok(Request { scheme, urls, headers: HeaderMap::new(), secrets: Secrets::default() })
    }

    /// Checks as much as can be with marks in place of the references. Returns the first host's URL.
    pub(super) fn check_written(scheme: Scheme, parts: Parts, shown: &str) -> Result<Url> {
        let rest = parts.rest.replace(MARK, "x");
        let (authority, rest) = match scheme.protocol {
            _ if !parts.authority.contains(MARK) => (parts.authority, rest),
            Protocol::File | Protocol::Unix => ("", format!("/x{rest}")),
            Protocol::Dns => ("x", rest),
            _ => ("x:1", rest),
        };
        let first = urls(scheme, Parts { authority, rest: &rest, ..parts }, shown)?.swap_remove(0);
        if !parts.rest.contains(MARK) {
            check_parameters(scheme, &first, shown)?;
        }
        Ok(first)
    }
}

/// There is at least one.
fn urls(scheme: Scheme, parts: Parts, shown: &str) -> Result<Vec<Url>> {
    let Scheme { name, protocol } = scheme;
    if scheme.is_local() {
        let is_absolute = parts.user_info.is_none() && parts.authority.is_empty() && parts.rest.len() > 1;
        ensure!(is_absolute && parts.rest.starts_with('/'), "{shown} needs an absolute path, as in {name}:///run/db");
        ensure!(!parts.rest.contains(['?', '#']), "{shown} takes only a path: write ? as %3F, and # as %23");
        return Ok(vec![Url::local(name, decode(parts.rest))]);
    }
    let hosts: Vec<&str> = parts.authority.split(|c| c == ',' && scheme.is_connection_string()).collect();
    ensure!(hosts.len() <= MAX_HOSTS, "{shown} has more hosts than the limit of {MAX_HOSTS}");
    let url = |authority: &str| {
        let url = Url::of(name, Parts { authority, ..parts }, shown)?;
        let has_no_path = matches!(url.path.as_str(), "" | "/");
        ensure!(protocol != Protocol::Tcp || has_no_path, "{shown} takes only a host and a port");
        let is_a_name = has_no_path && url.port == 0 && url.credentials.is_none();
        ensure!(protocol != Protocol::Dns || is_a_name, "{shown} takes only a name");
        Ok(url)
    };
    hosts.into_iter().map(url).collect()
}

/// Parameters that we do not know are an application's own, and are passed over.
fn check_parameters(scheme: Scheme, url: &Url, shown: &str) -> Result<()> {
    if scheme.protocol == Protocol::Postgres {
        let is_known = url.parameter("sslmode").is_none_or(|mode| SSL_MODES.contains(&mode.as_str()));
        ensure!(is_known, "{shown} has an unknown sslmode: use one of {}", SSL_MODES.join(", "));
        // libpq would go there instead.
        let names_another = ["host", "hostaddr", "port"].iter().any(|name| url.parameter(name).is_some());
        ensure!(!names_another, "{shown} has a host or a port in its query: put them before the path");
    }
    Ok(())
}
