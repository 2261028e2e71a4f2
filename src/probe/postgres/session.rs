//! The queries after a login: ours, and those of `query=`.

use super::message::{parse_message, read_error};
use crate::model::verdict::Verdict;
use crate::probe::query::{self, First};
use crate::probe::{attempt::Attempt, url::Session, wire::Wire};
use anyhow::{Result, anyhow, bail, ensure};
use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::{IsNull, message::backend::Message, message::frontend};

const BOOLEAN: u32 = 16;

/// An error has its SQLSTATE and its text.
type Answer = Result<First, (String, String)>;

/// That it answers, and is the kind of server that the URL asks for.
pub async fn check(wire: &mut Wire, attempt: &Attempt<'_>) -> Result<()> {
    let (statement, otherwise) = match attempt.request.connection.postgres.session {
        Session::Any => ("SELECT 1", "it does not answer SELECT 1 with 1"),
        Session::ReadWrite => (
            "SELECT pg_catalog.current_setting('transaction_read_only') = 'off'",
            "it is read-only, and the URL asks for a server that takes writes",
        ),
        Session::ReadOnly => (
            "SELECT pg_catalog.current_setting('transaction_read_only') = 'on'",
            "it takes writes, and the URL asks for a server that is read-only",
        ),
        Session::Primary => {
            ("SELECT NOT pg_catalog.pg_is_in_recovery()", "it is a standby, and the URL asks for a primary")
        }
        Session::Standby => {
            ("SELECT pg_catalog.pg_is_in_recovery()", "it is a primary, and the URL asks for a standby")
        }
    };
    let holds = simple(wire, statement).await?.verdict().is_ready();
    if !holds {
        end(wire).await;
    }
    ensure!(holds, otherwise);
    Ok(())
}

/// Nothing is set outside the transaction, since a pooler hands the session on to the application.
pub async fn run(wire: &mut Wire, attempt: &Attempt<'_>, statement: &str) -> Result<Verdict> {
    let limit = attempt.milliseconds_left();
    // After a first query, the transaction can no longer be made to write.
    simple(wire, &format!("BEGIN READ ONLY; SET LOCAL statement_timeout = {limit}; SELECT 1")).await?;
    // Sent so, it must be one statement, and only one row of it is made.
    let mut out = BytesMut::new();
    frontend::parse("", statement, [], &mut out)?;
    let bound = frontend::bind("", "", [], [(); 0], |(), _| Ok(IsNull::Yes), [], &mut out);
    bound.map_err(|_| anyhow!("the query cannot be sent"))?;
    frontend::describe(b'P', "", &mut out)?;
    frontend::execute("", 1, &mut out)?;
    frontend::sync(&mut out);
    let answer = ask(wire, &out).await?;
    simple(wire, "ROLLBACK").await?;
    Ok(match answer {
        Ok(first) => first.verdict(),
        Err((code, message)) => {
            attempt.is_logged.set(true);
            query::failure(&code, &message)
        }
    })
}

pub async fn end(wire: &mut Wire) {
    let mut out = BytesMut::new();
    frontend::terminate(&mut out);
    let _ = wire.send(&out).await;
}

async fn simple(wire: &mut Wire, statement: &str) -> Result<First> {
    let mut out = BytesMut::new();
    frontend::query(statement, &mut out)?;
    ask(wire, &out).await?.map_err(|(_, message)| anyhow!("logged in, but a query failed: {message}"))
}

async fn ask(wire: &mut Wire, request: &[u8]) -> Result<Answer> {
    wire.send(request).await?;
    let (mut answer, mut is_boolean) = (Ok(First::NoRow), false);
    loop {
        let message = match (wire.receive(parse_message).await, &answer) {
            // After a fatal error, the server hangs up.
            (Err(_), Err((_, message))) => bail!("logged in, but a query failed: {message}"),
            (message, _) => message?,
        };
        match message {
            Message::RowDescription(row) => {
                is_boolean = row.fields().next()?.is_some_and(|it| it.type_oid() == BOOLEAN)
            }
            Message::DataRow(row) if matches!(answer, Ok(First::NoRow)) => {
                answer = Ok(match row.ranges().next()?.flatten().and_then(|range| row.buffer().get(range)) {
                    Some(b"f") if is_boolean => First::Value("false".into()),
                    Some(value) => First::Value(value.into()),
                    None => First::Null,
                })
            }
            Message::ErrorResponse(error) => answer = Err(read_error(&error)?),
            Message::ReadyForQuery(_) => return Ok(answer),
            _ => {}
        }
    }
}
