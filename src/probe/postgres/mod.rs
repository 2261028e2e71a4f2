//! `postgres://`: with credentials, holds when the login succeeds and a query is answered. Without, it holds when the
//! server accepts connections, as `pg_isready` has it.

mod login;
mod message;
mod open;
mod password_file;
mod session;

pub use message::{parse_message, parse_offer};

use super::{attempt::Attempt, query, url::Session};
use crate::model::criteria::Criteria;
use crate::model::verdict::{Caveat, Verdict};
use anyhow::{Context, Result};
use login::{Login, Reply};

/// SQLSTATEs. The first is for starting up, recovering and shutting down.
const CANNOT_CONNECT_NOW: &str = "57P03";
const WRONG_PASSWORD: &str = "28P01";

pub async fn probe(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    let (login, statements) = (Login::of(attempt).await?, query::statements(criteria));
    let (mut wire, reply) = open::log_in(attempt, &login).await?;
    let mut results = query::Results::new();
    let is_certified = attempt.request.connection.user.is_some() && attempt.security().files.cert_file.is_some();
    let has_credentials = login.password.is_some() || is_certified;
    let needs_session = !statements.is_empty() || attempt.request.connection.postgres.session != Session::Any;
    let verdict = match reply {
        Reply::Admitted { was_asked, is_standby } => {
            // A pooler may have let us in from its cache, and only now look for the server.
            let checked = attempt.before_the_end(session::check(&mut wire, attempt)).await;
            checked.context("logged in, but a query is not answered, as by a pooler that has no server")??;
            for statement in statements {
                results.insert(statement, session::run(&mut wire, attempt, statement).await?);
            }
            session::end(&mut wire).await;
            let role = if is_standby { ", as a read-only standby" } else { "" };
            let unchecked = if login.password.is_some() { "; it did not check the credentials" } else { "" };
            Verdict::ready(if was_asked {
                format!("logged in{role}")
            } else {
                format!("accepting connections{role}{unchecked}")
            })
        }
        Reply::Challenged if needs_session => {
            Verdict::pending("it demands a password, and the URL has none").with(Caveat::Warning)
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
                _ if has_credentials || needs_session => Verdict::pending(format!("the login was refused: {message}")),
                // fe-connect.c, internal_ping: any other error shows a server that is up.
                _ => Verdict::ready(format!("accepting connections, though not this login: {message}")),
            }
        }
    };
    wire.close().await;
    Ok(query::judge(criteria, &verdict, &results))
}
