//! The queries after a login: ours, and those of `query=`.

use super::packet::{Channel, EOF, Greeting, OK, Refusal};
use crate::model::verdict::Verdict;
use crate::probe::query::{self, First};
use crate::probe::{attempt::Attempt, wire};
use anyhow::{Context, Result, bail};
use tokio::time::Instant;

const QUERY: u8 = 0x03;
const NULL: u8 = 0xfb;
/// What a Galera node says while it is not in a primary component.
const NOT_PREPARED: u16 = 1047;

pub async fn check(channel: &mut Channel) -> Result<()> {
    must(channel, "SELECT 1").await?;
    // Galera lets through a SELECT of no table, but not this. Other errors come from servers that lack the statement.
    match ask(channel, "DO 1").await? {
        Err(refusal) if refusal.code == NOT_PREPARED => bail!("logged in, but a query failed: {refusal}"),
        _ => Ok(()),
    }
}

pub async fn run(
    channel: &mut Channel,
    attempt: &Attempt<'_>,
    greeting: &Greeting,
    statement: &str,
) -> Result<Verdict> {
    let limit = attempt.milliseconds_left();
    let mut limits = [format!("max_execution_time = {limit}"), format!("max_statement_time = {limit} / 1000")];
    // A proxy may give another version than its server's, so the other name is tried too.
    limits.rotate_left(usize::from(greeting.version.contains("MariaDB")));
    let set = |limit: &str| format!("SET SESSION sql_select_limit = 1, lock_wait_timeout = 4, {limit}");
    if ask(channel, &set(&limits[0])).await?.is_err() {
        must(channel, &set(&limits[1])).await?;
    }
    must(channel, "START TRANSACTION READ ONLY").await?;
    let began = Instant::now();
    let answer = ask(channel, statement).await?;
    // MySQL may give a value for a query that it has cut off.
    let was_cut_off = began.elapsed().as_millis() >= limit;
    must(channel, "ROLLBACK").await?;
    Ok(match answer {
        Ok(_) if was_cut_off => Verdict::pending("the query takes longer than a try"),
        Ok(first) => first.verdict(),
        Err(refusal) => query::failure(&refusal.state, &refusal.to_string()),
    })
}

async fn must(channel: &mut Channel, statement: &str) -> Result<()> {
    match ask(channel, statement).await? {
        Ok(_) => Ok(()),
        Err(refusal) => bail!("logged in, but a query failed: {refusal}"),
    }
}

/// A result is the number of columns, the columns, an EOF, the rows and an EOF.
async fn ask(channel: &mut Channel, statement: &str) -> Result<Result<First, Refusal>> {
    channel.command(QUERY, statement).await?;
    match channel.receive().await? {
        Ok(payload) if payload[0] == OK => return Ok(Ok(First::NoRow)),
        Ok(_) => {}
        Err(refusal) => return Ok(Err(refusal)),
    }
    let (mut first, mut is_at_rows) = (First::NoRow, false);
    loop {
        match channel.receive().await? {
            Err(refusal) => return Ok(Err(refusal)),
            Ok(payload) if payload[0] == EOF && is_at_rows => return Ok(Ok(first)),
            Ok(payload) if payload[0] == EOF => is_at_rows = true,
            Ok(row) if is_at_rows && matches!(first, First::NoRow) => {
                first = first_value(&row).with_context(|| wire::not("MySQL"))?
            }
            Ok(_) => {}
        }
    }
}

/// No packet that we take is long enough for a length of more than two bytes.
fn first_value(row: &[u8]) -> Option<First> {
    let value = match row {
        [NULL, ..] => return Some(First::Null),
        [0xfc, low, high, rest @ ..] => rest.get(..u16::from_le_bytes([*low, *high]).into()),
        [length @ ..NULL, rest @ ..] => rest.get(..(*length).into()),
        _ => None,
    };
    Some(First::Value(value?.into()))
}
