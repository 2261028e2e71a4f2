//! One try at one host: what a protocol is given, and the connections that it can open.

use super::url::{Request, Secrets, is_tls};
use super::{CONNECT_TIMEOUT, Network, wire::Wire};
use crate::input::files;
use crate::model::probe::{Options, TlsOptions};
use crate::net::tls::{self, Certificate, Identity, Trust};
use crate::net::{dial, url::Url};
use anyhow::{Context, Result};
use rustls::ClientConfig;
use std::cell::Cell;
use tokio::{task::spawn_blocking, time::Instant};

pub struct Attempt<'a> {
    pub network: &'a Network,
    pub request: &'a Request,
    pub url: &'a Url,
    pub options: &'a Options,
    pub deadline: Instant,
    /// A protocol sets this where the server will have logged the try.
    pub is_logged: &'a Cell<bool>,
}

impl Attempt<'_> {
    /// With TLS if the scheme asks for it.
    pub async fn connect(&self) -> Result<Wire> {
        let tls = if is_tls(self.url.scheme) { Some(self.tls(&self.options.tls).await?) } else { None };
        connect(self.url, tls).await
    }

    /// What to keep out of a server's own words, which may repeat the request, headers and all.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = self.request.secrets.clone();
        self.request.headers.values().for_each(|value| secrets.add_header(&String::from_utf8_lossy(value.as_bytes())));
        secrets
    }

    pub async fn tls(&self, options: &TlsOptions) -> Result<ClientConfig> {
        if options.is_set() { self.tls_with(options, Trust::Roots).await } else { Ok(self.network.usual_tls.clone()) }
    }

    /// The files are read for each try, since a certificate may be issued or renewed while we wait.
    pub async fn tls_with(&self, options: &TlsOptions, trust: fn(Vec<Certificate>) -> Trust) -> Result<ClientConfig> {
        let trust = match &options.ca_file {
            _ if options.insecure => Trust::Anyone,
            Some(path) => trust(tls::certificates(&read(path).await?).with_context(|| path.clone())?),
            None => trust(self.network.roots.clone()),
        };
        let Some(path) = &options.cert_file else { return tls::client(trust, None) };
        let key = read(options.key_file.as_ref().unwrap_or(path)).await?;
        tls::client(trust, Some(&Identity { certificate: read(path).await?, key }))
    }
}

pub async fn connect(url: &Url, tls: Option<ClientConfig>) -> Result<Wire> {
    let wire = Wire::new(dial::connect(url.uri(), CONNECT_TIMEOUT).await?);
    match tls {
        Some(tls) => wire.secured(tls, &url.host).await,
        None => Ok(wire),
    }
}

async fn read(path: &str) -> Result<Vec<u8>> {
    let path = path.to_owned();
    spawn_blocking(|| files::read(path)).await?
}
