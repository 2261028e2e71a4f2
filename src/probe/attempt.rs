//! One try at one host: what a protocol is given, and the connections that it can open.

use super::url::{Mode, Request, Secrets, Security};
use super::{CONNECT_TIMEOUT, Network, wire::Wire};
use crate::input::files;
use crate::model::probe::{Options, TlsOptions};
use crate::model::verdict::Verdict;
use crate::net::tls::{self, Certificate, Identity, Objection, Trust};
use crate::net::{dial, url::Url};
use anyhow::{Context, Result, ensure};
use rustls::{ClientConfig, ProtocolVersion};
use std::{cell::Cell, time::Duration};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};

/// Of the end of a try, for saying which step it was that took too long.
const LAST_MOMENT: Duration = Duration::from_millis(100);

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
    /// For a protocol whose TLS, if it has any, begins at once.
    pub async fn connect(&self) -> Result<Wire> {
        let Security { mode, files, .. } = self.security();
        let trust = match mode {
            Some(Mode::Disable) => return connect(self.url, None).await,
            None if !files.is_set() => return connect(self.url, None).await,
            Some(Mode::VerifyCa) => Trust::Issuers,
            _ => Trust::Database,
        };
        connect(self.url, Some(self.tls_with(&files, trust, None).await?)).await
    }

    /// Connects, lets a protocol `talk`, and hangs up in good order.
    pub async fn converse(&self, talk: impl AsyncFnOnce(&mut Wire, &Attempt) -> Result<Verdict>) -> Result<Verdict> {
        let mut wire = self.connect().await?;
        let verdict = talk(&mut wire, self).await;
        wire.close().await;
        verdict
    }

    pub fn security(&self) -> Security {
        self.request.connection.security.under(&self.options.tls)
    }

    /// `None` if the try is about to end.
    pub async fn before_the_end<T>(&self, step: impl Future<Output = T>) -> Option<T> {
        timeout_at(self.deadline - LAST_MOMENT, step).await.ok()
    }

    /// For the server's own limit on a statement, so that none outlives the try.
    pub fn milliseconds_left(&self) -> u128 {
        self.deadline.saturating_duration_since(Instant::now() + 5 * LAST_MOMENT).as_millis().max(1)
    }

    /// What to keep out of a server's own words, which may repeat the request, headers and all.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = self.request.secrets.clone();
        self.request.headers.values().for_each(|value| secrets.add_header(&String::from_utf8_lossy(value.as_bytes())));
        secrets
    }

    pub async fn tls(&self, options: &TlsOptions) -> Result<ClientConfig> {
        if options.is_set() {
            self.tls_with(options, Trust::Roots, None).await
        } else {
            Ok(self.network.usual_tls.clone())
        }
    }

    /// As in libpq, only `verify-full` checks the name, and the modes below `verify-ca` check the issuer only if one is
    /// given. With `is_bound`, a login will be bound to the certificate, so the server must have its key in any mode.
    pub async fn tls_by_mode(&self, is_bound: bool, objection: Option<Objection>) -> Result<ClientConfig> {
        let Security { mode, files, .. } = self.security();
        let verifies = !files.insecure && (files.ca_file.is_some() || mode >= Some(Mode::VerifyCa));
        let trust: fn(Vec<Certificate>) -> Trust = match mode {
            Some(Mode::VerifyFull) if verifies => Trust::Database,
            _ if verifies => Trust::Issuers,
            _ if is_bound => |_| Trust::KeyHolder,
            _ => |_| Trust::Anyone,
        };
        let files = TlsOptions { insecure: false, ca_file: files.ca_file.filter(|_| verifies), ..files };
        self.tls_with(&files, trust, objection).await
    }

    pub fn check_tls_version(&self, wire: &Wire) -> Result<()> {
        let is_older = wire.tls().is_some_and(|tls| tls.protocol_version() != Some(ProtocolVersion::TLSv1_3));
        ensure!(!is_older || !self.security().needs_tls_1_3, "the server has no TLS 1.3, which the URL demands");
        Ok(())
    }

    /// The files are read for each try, since a certificate may be issued or renewed while we wait.
    async fn tls_with(
        &self,
        options: &TlsOptions,
        trust: fn(Vec<Certificate>) -> Trust,
        objection: Option<Objection>,
    ) -> Result<ClientConfig> {
        let trust = match &options.ca_file {
            _ if options.insecure => Trust::Anyone,
            Some(path) => trust(tls::certificates(&read(path).await?).with_context(|| path.clone())?),
            None => trust(self.network.roots.clone()),
        };
        let Some(path) = &options.cert_file else { return tls::client_with(trust, None, objection) };
        let key = read(options.key_file.as_ref().unwrap_or(path)).await?;
        tls::client_with(trust, Some(&Identity { certificate: read(path).await?, key }), objection)
    }
}

pub async fn connect(url: &Url, tls: Option<ClientConfig>) -> Result<Wire> {
    if let Some(path) = &url.socket {
        return Wire::to_socket(path).await;
    }
    let wire = Wire::new(dial::connect(url.uri(), CONNECT_TIMEOUT).await?);
    match tls {
        Some(tls) => wire.secured(tls, &url.host).await,
        None => Ok(wire),
    }
}

pub async fn read(path: &str) -> Result<Vec<u8>> {
    let path = path.to_owned();
    spawn_blocking(|| files::read(path)).await?
}
