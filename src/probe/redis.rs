//! `redis://` and `rediss://`: hold when the server answers PING with PONG, after AUTH if there is a password.

use super::{attempt::Attempt, wire};
use crate::model::verdict::{Caveat, Verdict};
use anyhow::{Result, ensure};
use bytes::BytesMut;

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let auth = match (attempt.url.user(), attempt.url.password()) {
        (Some("default") | None, None) => None,
        // As in redis-cli, one word before the @ is the password.
        (Some(password), None) | (None, Some(password)) => Some(vec!["AUTH", password]),
        (Some(user), Some(password)) => Some(vec!["AUTH", user, password]),
    };
    let mut wire = attempt.connect().await?;
    let mut reply = "+OK".to_owned();
    if let Some(auth) = &auth {
        wire.send(&command(auth)).await?;
        reply = wire.receive(parse_line).await?;
    }
    let is_refused = reply != "+OK";
    if !is_refused {
        wire.send(&command(&["PING"])).await?;
        reply = wire.receive(parse_line).await?;
    }
    wire.close().await;
    Ok(match reply.strip_prefix('-') {
        Some(error) if is_refused => Verdict::pending(format!("the login was refused: {error}")),
        // The server checks this first, so it would say the same while it loads.
        Some(error) if error.starts_with("NOAUTH") => {
            Verdict::pending("it demands a login, and the URL has no credentials").with(Caveat::Warning)
        }
        Some(error) => Verdict::pending(error.to_owned()),
        None if reply == "+PONG" && !is_refused => Verdict::ready("PONG"),
        None => Verdict::pending(wire::not("Redis")),
    })
}

/// Each word has its length before it, so a password can hold anything.
fn command(words: &[&str]) -> Vec<u8> {
    let each: String = words.iter().map(|word| format!("${}\r\n{word}\r\n", word.len())).collect();
    format!("*{}\r\n{each}", words.len()).into_bytes()
}

/// A simple string or an error, with its sign. AUTH and PING have no other replies.
pub fn parse_line(bytes: &mut BytesMut) -> Result<Option<String>> {
    ensure!(matches!(bytes.first(), None | Some(b'+' | b'-')), wire::not("Redis"));
    let Some(end) = memchr::memchr(b'\n', bytes) else { return Ok(None) };
    Ok(Some(String::from_utf8_lossy(&bytes.split_to(end + 1)).trim_end().to_owned()))
}
