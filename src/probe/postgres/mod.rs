//! `postgres://`: holds when the server accepts connections, as `pg_isready` has it. With a password, the login must
//! succeed too. No query is sent.

mod login;

pub use login::parse_message;

use super::attempt::{self, Attempt};
use super::wire::{self, Wire};
use crate::model::{probe::TlsOptions, verdict::Verdict};
use crate::net::{self, tls::Trust};
use anyhow::{Result, bail};
use bytes::BytesMut;
use login::{Login, Reply};
use postgres_protocol::message::frontend;

/// SQLSTATEs. The first is for starting up, recovering and shutting down, and the second for `pg_hba.conf`.
const CANNOT_CONNECT_NOW: &str = "57P03";
const NOT_AUTHORIZED: &str = "28000";
const WRONG_PASSWORD: &str = "28P01";

#[derive(Clone, Copy, PartialEq)]
enum Encryption {
    None,
    IfOffered,
    Required,
}

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let login = Login::of(attempt.url);
    let usual_mode = if attempt.options.tls.ca_file.is_some() { "verify-full" } else { "prefer" };
    // Anyone can get a certificate from a public authority, so libpq allows these roots no weaker mode.
    let trusts_system = attempt.url.parameter("sslrootcert").as_deref() == Some("system");
    let mode = if trusts_system { Some("verify-full".into()) } else { attempt.url.parameter("sslmode") };
    let mode = mode.unwrap_or(usual_mode.into());
    let first = match mode.as_str() {
        "disable" | "allow" => Encryption::None,
        "prefer" => Encryption::IfOffered,
        _ => Encryption::Required,
    };
    let (mut reply, is_encrypted) = match open(attempt, &mode, first).await {
        Ok((wire, is_encrypted)) => (login.begin(wire).await, is_encrypted),
        Err(error) => (Err(error), false),
    };
    // As in libpq, `prefer` and `allow` try the other way if TLS fails, or `pg_hba.conf` has no line for this one.
    let is_unlisted = matches!(&reply, Ok(Reply::Refused { code, .. }) if code == NOT_AUTHORIZED);
    let has_tls_failed = reply.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(net::Error::Tls(_))));
    let second = match mode.as_str() {
        "prefer" if has_tls_failed || is_unlisted && is_encrypted => Some(Encryption::None),
        "allow" if is_unlisted => Some(Encryption::Required),
        _ => None,
    };
    if let Some(second) = second
        && let Ok((wire, _)) = open(attempt, &mode, second).await
    {
        reply = login.begin(wire).await;
    }
    Ok(judge(attempt, reply?, login.password.is_some()))
}

/// fe-connect.c, internal_ping: any error but one shows a server that is up.
fn judge(attempt: &Attempt, reply: Reply, has_password: bool) -> Verdict {
    let role = |is_standby: bool| if is_standby { ", as a read-only standby" } else { "" };
    match reply {
        Reply::Admitted { was_asked: true, is_standby } => Verdict::ready(format!("logged in{}", role(is_standby))),
        Reply::Admitted { is_standby, .. } => {
            let unchecked = if has_password { "; it did not check the credentials" } else { "" };
            Verdict::ready(format!("accepting connections{}{unchecked}", role(is_standby)))
        }
        Reply::Challenged => Verdict::ready("accepting connections; it demands a login, which was not tried"),
        Reply::Refused { code, message } if code == CANNOT_CONNECT_NOW => Verdict::pending(message),
        Reply::Refused { code, message } => {
            attempt.is_logged.set(true);
            match code.as_str() {
                // The server's own words would give away a password that is one of them.
                WRONG_PASSWORD => {
                    Verdict::pending("the login was refused: the credentials are wrong, or there is no such role")
                }
                _ if has_password => Verdict::pending(format!("the login was refused: {message}")),
                _ => Verdict::ready(format!("accepting connections, though not this login: {message}")),
            }
        }
    }
}

/// Also returns whether it is encrypted.
async fn open(attempt: &Attempt<'_>, mode: &str, encryption: Encryption) -> Result<(Wire, bool)> {
    let mut wire = attempt::connect(attempt.url, None).await?;
    if encryption == Encryption::None {
        return Ok((wire, false));
    }
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    wire.send(&request).await?;
    match wire.receive(parse_offer).await? {
        true => Ok((wire.secured(tls(attempt, mode).await?, &attempt.url.host).await?, true)),
        false if encryption == Encryption::IfOffered => Ok((wire, false)),
        false => bail!("the server has no TLS, which sslmode={mode} demands"),
    }
}

/// Whether the server offers TLS. It says so in one byte, and waits.
pub fn parse_offer(bytes: &mut BytesMut) -> Result<Option<bool>> {
    match &bytes.split()[..] {
        [] => Ok(None),
        [answer @ (b'S' | b'N')] => Ok(Some(*answer == b'S')),
        [b'E', ..] => bail!("the server cannot take a connection, or is not PostgreSQL"),
        _ => bail!(wire::not("PostgreSQL")),
    }
}

/// As in libpq, only `verify-full` checks the name, and the modes below `verify-ca` check the issuer only if one is given.
async fn tls(attempt: &Attempt<'_>, mode: &str) -> Result<rustls::ClientConfig> {
    let (given, parameter) = (&attempt.options.tls, |name: &str| attempt.url.parameter(name));
    let ca_file = given.ca_file.clone().or(parameter("sslrootcert").filter(|path| path != "system"));
    let options = TlsOptions {
        insecure: given.insecure || ca_file.is_none() && !mode.starts_with("verify-"),
        ca_file,
        cert_file: given.cert_file.clone().or(parameter("sslcert")),
        key_file: given.key_file.clone().or(parameter("sslkey")),
    };
    attempt.tls_with(&options, if mode == "verify-full" { Trust::Roots } else { Trust::Issuers }).await
}
