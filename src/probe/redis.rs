//! `redis://` and `rediss://`, for Redis and Valkey: hold when the server takes the login and the database, and serves
//! data. A cluster must be up, and so must a Sentinel's masters.

use super::attempt::Attempt;
use super::wire::{self, Wire};
use crate::model::verdict::{Caveat, Verdict};
use anyhow::{Context, Result, bail, ensure};
use bytes::{Buf, BytesMut};

/// The errors that say that it serves no data for now.
const NOT_SERVING: [&str; 4] = ["LOADING", "MASTERDOWN", "CLUSTERDOWN", "BUSY"];

/// The strings and numbers of a reply, in order, or its error.
pub type Reply = Result<Vec<String>, String>;

pub async fn converse(wire: &mut Wire, attempt: &Attempt<'_>) -> Result<Verdict> {
    let given = &attempt.request.connection;
    let auth = match (given.user.as_deref(), given.password.as_deref()) {
        (_, None) | (None | Some("default"), Some("")) => Vec::new(),
        (None, Some(password)) => vec!["AUTH", password],
        (Some(user), Some(password)) => vec!["AUTH", user, password],
    };
    if !auth.is_empty() {
        match ask(wire, &auth).await? {
            Ok(reply) => ensure!(reply == ["OK"], wire::not("Redis")),
            // It would go on to repeat the first bytes of the arguments.
            Err(error) => {
                bail!("the login was refused: {}", error.split(['\'', '`']).next().unwrap_or_default().trim())
            }
        }
    }
    let reason = match ask(wire, &["PING"]).await? {
        Ok(reply) if reply == ["PONG"] => "PONG",
        Ok(_) => bail!(wire::not("Redis")),
        // The server checks this first, so it would say the same while it loads.
        Err(error) if error.starts_with("NOAUTH") => {
            return Ok(Verdict::pending("it demands a login, and the URL has no credentials").with(Caveat::Warning));
        }
        Err(error) if error.starts_with("NOPERM") => {
            check_by_a_read(wire).await?;
            "logged in, as a user who may not PING"
        }
        Err(error) => bail!(error),
    };
    let selected = match given.database.as_deref().filter(|number| *number != "0") {
        Some(number) => ask(wire, &["SELECT", number]).await?,
        None => Ok(Vec::new()),
    };
    // A proxy may hang up on a command that it does not know. It has answered for its servers already.
    match ask(wire, &["CLUSTER", "INFO"]).await {
        Ok(Ok(info)) => ensure!(!info.concat().contains("cluster_state:fail"), "CLUSTERDOWN: its cluster is down"),
        Ok(Err(error)) if error.starts_with("NOPERM") => check_by_a_read(wire).await?,
        Ok(Err(error)) if error.contains("unknown command") => {
            // The database is then the master's.
            if let Ok(Ok(masters)) = ask(wire, &["SENTINEL", "MASTERS"]).await {
                return judge_masters(&masters);
            }
        }
        _ => {}
    }
    match selected {
        Ok(_) => Ok(Verdict::ready(reason)),
        Err(error) => bail!("the database cannot be selected: {error}"),
    }
}

/// Permissions are checked first, so only a command that the user may run shows the server's state.
async fn check_by_a_read(wire: &mut Wire) -> Result<()> {
    match ask(wire, &["EXISTS", "readygate"]).await? {
        Err(error) if NOT_SERVING.iter().any(|word| error.starts_with(word)) => bail!(error),
        _ => Ok(()),
    }
}

/// `fields` has each master's keys and values in turn, its name before its flags.
fn judge_masters(fields: &[String]) -> Result<Verdict> {
    let mut name = None;
    for [key, value] in fields.as_chunks().0 {
        let is_down = value.contains("_down") || value.contains("disconnected");
        match key.as_str() {
            "name" => name = Some(value.as_str()),
            "flags" if is_down => bail!("it is a Sentinel whose master {} is down", name.unwrap_or_default()),
            _ => {}
        }
    }
    name.context("it is a Sentinel that has no master")?;
    Ok(Verdict::ready("it is a Sentinel whose masters are up"))
}

/// Each word has its length before it, so a password can hold anything.
async fn ask(wire: &mut Wire, words: &[&str]) -> Result<Reply> {
    let each: String = words.iter().map(|word| format!("${}\r\n{word}\r\n", word.len())).collect();
    wire.send(format!("*{}\r\n{each}", words.len()).as_bytes()).await?;
    wire.receive(parse_reply).await
}

pub fn parse_reply(bytes: &mut BytesMut) -> Result<Option<Reply>> {
    let (mut rest, mut awaited, mut strings) = (&bytes[..], 1, Vec::new());
    let mut error = None;
    while awaited > 0 {
        ensure!(matches!(rest.first(), None | Some(b'+' | b'-' | b':' | b'$' | b'*')), wire::not("Redis"));
        let Some(end) = memchr::memchr(b'\n', rest) else { return Ok(None) };
        let (kind, line) = (rest[0], String::from_utf8_lossy(&rest[1..end]).trim_end().to_owned());
        (rest, awaited) = (&rest[end + 1..], awaited - 1);
        let length = || line.parse::<u16>().map(usize::from).ok().with_context(|| wire::not("Redis"));
        match kind {
            b'$' | b'*' if line == "-1" => strings.push(String::new()),
            b'*' => awaited += length()?,
            b'$' => {
                let Some((text, after)) = rest.split_at_checked(length()? + 2) else { return Ok(None) };
                strings.push(String::from_utf8_lossy(text).trim_end().to_owned());
                rest = after;
            }
            b'-' => error = Some(line),
            _ => strings.push(line),
        }
    }
    bytes.advance(bytes.len() - rest.len());
    Ok(Some(error.map_or(Ok(strings), Err)))
}
