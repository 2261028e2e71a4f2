//! `mysql://`, for MySQL and MariaDB: with a password, holds when the login succeeds and a query is answered. Without, it
//! holds when the server greets without an error.

mod held;
mod login;
mod packet;
mod proof;
mod session;

pub use held::Held;
pub use packet::parse_greeting;

use super::attempt::{self, Attempt};
use super::{query, url::Mode, wire::Wire};
use crate::model::{criteria::Criteria, verdict::Verdict};
use crate::net::{self, tls::Objection};
use anyhow::{Context, Result, anyhow, bail};
use login::Login;
use packet::{Channel, Greeting};
use std::time::Duration;
use tokio::time::Instant;

const ACCESS_DENIED: u16 = 1045;
const HELD_BACK: &str = "the server holds back its reply to the login, as connection_control does after refusals";
/// With less left of a try, a handshake might be cut off.
const TIME_FOR_A_LOGIN: Duration = Duration::from_secs(2);

pub async fn probe(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    let (given, statements) = (&attempt.request.connection, query::statements(criteria));
    if given.user.is_none() && !statements.is_empty() {
        return Ok(vec![Verdict::failed("query= needs a user in the URL"); criteria.len()]);
    }
    // The application may have its password from elsewhere, and logins without it could lock the account.
    let Some(user) = given.user.as_deref().filter(|_| given.password.is_some() || !statements.is_empty()) else {
        let (channel, greeting) = open(attempt, false).await?;
        attempt.is_logged.set(true);
        login::leave(channel, &greeting, false).await;
        let unchecked = if given.user.is_some() { "; with no password, the login was not tried" } else { "" };
        return Ok(vec![Verdict::ready(format!("greeted by version {}{unchecked}", greeting.version)); criteria.len()]);
    };
    let (mut channel, greeting) = log_in(attempt, user).await?;
    let mut results = query::Results::new();
    let worked = async {
        session::check(&mut channel).await?;
        for statement in statements {
            results.insert(statement, session::run(&mut channel, attempt, &greeting, statement).await?);
        }
        anyhow::Ok(())
    };
    let worked = attempt.before_the_end(worked).await.context("logged in, but a query is not answered")?;
    login::quit(channel).await;
    worked?;
    Ok(query::judge(criteria, &Verdict::ready(format!("logged in to version {}", greeting.version)), &results))
}

/// For `tcp://`, which has met a server that may be MySQL. Returns whether it is.
pub async fn leave_if_greeted(mut wire: Wire) -> bool {
    let Ok(Some(greeting)) = wire.parse_unread(parse_greeting) else { return false };
    login::leave(login::channel(wire), &greeting, false).await;
    true
}

async fn log_in(attempt: &Attempt<'_>, user: &str) -> Result<(Channel, Greeting)> {
    let (given, held) = (&attempt.request.connection, &attempt.network.held_logins);
    let key = format!("{user}@{}", attempt.url.address());
    if let Some((mut wire, since)) = held.take(&key)
        && tokio::time::timeout_at(attempt.deadline - TIME_FOR_A_LOGIN, wire.hear_anything()).await.is_err()
    {
        held.keep(&key, wire, since);
        bail!(HELD_BACK);
    }
    let (mut channel, greeting) = open(attempt, given.database.is_some()).await?;
    let login = Login {
        user,
        password: given.password.as_deref().unwrap_or_default().as_bytes(),
        database: given.database.as_deref(),
        is_private: channel.wire.tls().is_some() || attempt.url.socket.is_some(),
        may_fetch_key: given.may_fetch_key,
    };
    let error = match attempt.before_the_end(login.exchange(&mut channel, &greeting)).await {
        Some(Ok(Ok(()))) => return Ok((channel, greeting)),
        // The server's own words would give away a password that is one of them.
        Some(Ok(Err(refusal))) if refusal.code == ACCESS_DENIED => {
            anyhow!(
                "the login was refused: the credentials are wrong, or no such user may connect from here in this way"
            )
        }
        Some(Ok(Err(refusal))) => anyhow!("the login was refused: {refusal}"),
        Some(Err(error)) => error,
        None => {
            held.keep(&key, channel.wire, Instant::now());
            anyhow!(HELD_BACK)
        }
    };
    attempt.is_logged.set(true);
    Err(error)
}

/// A connection that has been greeted, with TLS as the URL asks.
async fn open(attempt: &Attempt<'_>, has_database: bool) -> Result<(Channel, Greeting)> {
    let security = attempt.security();
    let wants_tls = security.mode.is_some() || security.files.is_set() || attempt.request.connection.user.is_some();
    let mode = security.mode.unwrap_or(Mode::Prefer);
    if !wants_tls || mode == Mode::Disable || attempt.url.socket.is_some() && mode <= Mode::Require {
        return greeted(attempt).await;
    }
    // Its files are read first, and its verdict comes last, so that neither breaks off a handshake.
    let objection = Objection::default();
    let tls = attempt.tls_by_mode(false, Some(objection.clone())).await?;
    let (channel, greeting) = greeted(attempt).await?;
    if !greeting.has_tls || attempt.url.socket.is_some() {
        if mode <= Mode::Prefer {
            return Ok((channel, greeting));
        }
        attempt.is_logged.set(true);
        login::leave(channel, &greeting, false).await;
        bail!("the server has no TLS, which the URL demands");
    }
    let channel = match login::secure(channel, tls, &attempt.url.host, has_database).await {
        Ok(channel) => channel,
        Err(_) if mode <= Mode::Prefer => return greeted(attempt).await,
        Err(error) => {
            attempt.is_logged.set(true);
            return Err(error);
        }
    };
    let trusted = match objection.get() {
        Some(error) => Err(net::Error::Tls(error.clone()).into()),
        None => attempt.check_tls_version(&channel.wire),
    };
    if let Err(error) = trusted {
        attempt.is_logged.set(true);
        login::leave(channel, &greeting, has_database).await;
        return Err(error);
    }
    Ok((channel, greeting))
}

async fn greeted(attempt: &Attempt<'_>) -> Result<(Channel, Greeting)> {
    let mut wire = attempt::connect(attempt.url, None).await?;
    let greeting = wire.receive(parse_greeting).await?;
    Ok((login::channel(wire), greeting))
}
