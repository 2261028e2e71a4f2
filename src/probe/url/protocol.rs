//! The protocols of URL targets, and which keys and checks each takes.

use crate::model::probe::{Options, Protocol, Scheme};
use crate::model::{check::Check, criteria::Criteria};
use crate::text::suggest;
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
    /// An error calls the URL `shown`.
    pub fn parse(text: &str, shown: &str) -> Result<Self> {
        let text = text.to_lowercase();
        // An application's own DATABASE_URL often names its driver.
        let name = match text.split_once('+').map_or(text.as_str(), |(name, _)| name) {
            "mysql" | "mysql2" | "mariadb" => "mysql",
            name @ ("postgres" | "postgresql") => name,
            _ => &text,
        };
        match SCHEMES.into_iter().find(|(known, _)| *known == name) {
            Some((name, protocol)) => Ok(Scheme { name, protocol }),
            None if text == "mongodb+srv" => bail!("{shown} needs SRV records, which are not read: name the hosts"),
            None => bail!("{shown} has an unknown scheme: {}", suggest(name, &SCHEMES.map(|(name, _)| name))),
        }
    }

    pub fn is_local(self) -> bool {
        matches!(self.protocol, Protocol::File | Protocol::Unix)
    }

    /// Whether its URL may list several hosts, and say in its query whether to use TLS.
    pub fn is_connection_string(self) -> bool {
        matches!(self.protocol, Protocol::Postgres | Protocol::MongoDb)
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
