//! Connects with or without TLS, in the order that libpq tries for each `sslmode`.

use super::login::{Login, Reply};
use super::message::parse_offer;
use crate::net;
use crate::probe::attempt::{self, Attempt};
use crate::probe::url::{Binding, Mode};
use crate::probe::wire::Wire;
use anyhow::{Result, ensure};
use bytes::BytesMut;
use postgres_protocol::message::frontend;

/// The SQLSTATE for a connection that `pg_hba.conf` has no line for.
const NOT_AUTHORIZED: &str = "28000";

pub async fn log_in(attempt: &Attempt<'_>, login: &Login<'_>) -> Result<(Wire, Reply)> {
    let mode = match attempt.security().mode.unwrap_or(Mode::Prefer) {
        _ if attempt.url.socket.is_some() => Mode::Disable,
        mode if login.demands.is_direct => mode.max(Mode::Require),
        mode => mode,
    };
    let first = once(attempt, login, mode).await;
    // `prefer` and `allow` try the other way if TLS fails, or `pg_hba.conf` has no line for this one.
    let other = match &first {
        Ok((wire, Reply::Refused { code, .. })) if code == NOT_AUTHORIZED => match mode {
            Mode::Prefer if wire.tls().is_some() => Mode::Disable,
            Mode::Allow => Mode::Require,
            _ => return first,
        },
        Err(error) if mode == Mode::Prefer && matches!(error.downcast_ref(), Some(net::Error::Tls(_))) => Mode::Disable,
        _ => return first,
    };
    once(attempt, login, other).await.or(first)
}

async fn once(attempt: &Attempt<'_>, login: &Login<'_>, mode: Mode) -> Result<(Wire, Reply)> {
    let mut wire = attempt::connect(attempt.url, None).await?;
    if mode >= Mode::Prefer {
        let has_tls = login.demands.is_direct || offers_tls(&mut wire).await?;
        ensure!(has_tls || mode == Mode::Prefer, "the server has no TLS, which sslmode demands");
        if has_tls {
            let mut tls = attempt.tls_by_mode(login.demands.binding == Binding::Require, None).await?;
            tls.alpn_protocols = vec![b"postgresql".into()];
            wire = wire.secured(tls, &attempt.url.host).await?;
            attempt.check_tls_version(&wire)?;
        }
    }
    match login.exchange(&mut wire).await {
        Ok(reply) => Ok((wire, reply)),
        Err(error) => {
            wire.close().await;
            Err(error)
        }
    }
}

async fn offers_tls(wire: &mut Wire) -> Result<bool> {
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    wire.send(&request).await?;
    wire.receive(parse_offer).await
}
