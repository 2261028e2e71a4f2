//! The protocols of URL targets, and which keys and checks each takes.

use super::dialect;
use crate::model::probe::{Options, Protocol, Scheme};
use crate::model::{check::Check, criteria::Criteria};
use crate::{net::url::Parts, text::nearest};
use anyhow::{Result, bail, ensure};

const SCHEMES: [(&str, Protocol); 16] = [
    ("tcp", Protocol::Tcp),
    ("http", Protocol::Http),
    ("https", Protocol::Http),
    ("postgres", Protocol::Postgres),
    ("postgresql", Protocol::Postgres),
    ("mysql", Protocol::MySql),
    ("redis", Protocol::Redis),
    ("rediss", Protocol::Redis),
    ("mongodb", Protocol::MongoDb),
    ("amqp", Protocol::Amqp),
    ("amqps", Protocol::Amqp),
    ("grpc", Protocol::Grpc),
    ("grpcs", Protocol::Grpc),
    ("dns", Protocol::Dns),
    ("file", Protocol::File),
    ("unix", Protocol::Unix),
];

pub fn is_tls(scheme: &str) -> bool {
    matches!(scheme, "https" | "rediss" | "amqps" | "grpcs")
}

impl Scheme {
    /// An error calls the URL `shown`. It names the host only if that is `written` out.
    pub fn parse(text: &str, written: Option<Parts>, shown: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let name = dialect::usual_scheme(&text);
        match SCHEMES.into_iter().find(|(known, _)| *known == name) {
            Some((name, protocol)) => Ok(Scheme { name, protocol }),
            None if text == "mongodb+srv" => bail!("{shown} needs SRV records, which are not read: name the hosts"),
            None => {
                let known = SCHEMES.map(|(name, _)| name);
                let hint = nearest(name, known).map_or_else(
                    || format!("use one of {}.", known.join(", ")),
                    |meant| format!("did you mean {meant}?"),
                );
                let address = written.and_then(plain_address).unwrap_or("HOST:PORT".into());
                bail!("{shown} has an unknown scheme: {hint} For another protocol, wait for its port: tcp://{address}")
            }
        }
    }

    pub fn is_local(self) -> bool {
        matches!(self.protocol, Protocol::File | Protocol::Unix)
    }

    /// Whether its URL may list several hosts, and say in its query whether to use TLS.
    pub fn is_connection_string(self) -> bool {
        matches!(self.protocol, Protocol::Postgres | Protocol::MySql | Protocol::MongoDb)
    }

    /// Whether its query is for us to read, and not for the server.
    pub fn has_parameters(self) -> bool {
        self.is_connection_string() || matches!(self.protocol, Protocol::Redis | Protocol::Amqp)
    }

    /// Refuses what would have no effect.
    pub fn check_suits(self, options: &Options, criteria: &Criteria) -> Result<()> {
        let Scheme { name, protocol } = self;
        let is_http = protocol == Protocol::Http;
        for check in criteria.all_checks() {
            match check {
                Check::JsonPath { .. } => ensure!(is_http, "a {name}:// url has no body for jsonpath= to test"),
                Check::Http(_) => ensure!(is_http, "status=, body= and header= are only for http:// and https://"),
                Check::Alive => ensure!(protocol == Protocol::Tcp, "alive is only for tcp://"),
                Check::Query(_) => ensure!(
                    matches!(protocol, Protocol::Postgres | Protocol::MySql),
                    "query= is only for postgres:// and mysql://"
                ),
                _ => {}
            }
        }
        let takes_headers = is_http || protocol == Protocol::Grpc;
        ensure!(takes_headers || options.headers.is_empty(), "headers are only for HTTP and gRPC, not {name}://");
        ensure!(is_http || !options.follow_redirects, "followRedirects is only for HTTP, not {name}://");
        ensure!(protocol == Protocol::Dns || options.min_addresses.is_none(), "of URLs, only dns:// takes minObjects");
        ensure!(
            !options.tls.is_set() || is_tls(name) || self.is_connection_string() || options.follow_redirects,
            "{name}:// is probed without TLS, so it takes no caFile, certFile, keyFile or insecure"
        );
        Ok(())
    }
}

/// The first host and its port, unless they may be pieces of a password.
fn plain_address(parts: Parts) -> Option<String> {
    let (first, more) = parts.authority.split_once([',', ';']).unwrap_or((parts.authority, ""));
    let (host, port) = first.split_once(':').unwrap_or((first, "PORT"));
    let is_doubtful =
        parts.rest.contains('@') || parts.user_info.is_some_and(|info| info.contains(';') || !more.is_empty());
    let is_name = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    (!is_doubtful && is_name && (port == "PORT" || port.parse::<u16>().is_ok())).then(|| format!("{host}:{port}"))
}
