//! Reads what PostgreSQL says.

use crate::probe::wire;
use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{ErrorResponseBody, Header, Message};

/// Whether the server offers TLS. It says so in one byte, and waits.
pub fn parse_offer(bytes: &mut BytesMut) -> Result<Option<bool>> {
    match &bytes.split()[..] {
        [] => Ok(None),
        [answer @ (b'S' | b'N')] => Ok(Some(*answer == b'S')),
        [b'E', ..] => bail!("the server cannot take a connection, or is not PostgreSQL"),
        _ => bail!(wire::not("PostgreSQL")),
    }
}

pub fn parse_message(bytes: &mut BytesMut) -> Result<Option<Message>> {
    let other = || wire::not("PostgreSQL");
    // The crate would reserve whatever length is declared.
    let Some(header) = Header::parse(bytes).ok().with_context(other)? else { return Ok(None) };
    let fits = (header.len() as usize) < wire::MAX_BYTES;
    ensure!(fits || header.tag() != b'D', "the row is longer than the limit of {} KiB", wire::MAX_BYTES >> 10);
    ensure!(fits, other());
    Message::parse(bytes).ok().with_context(other)
}

/// Its SQLSTATE and its text.
pub fn read_error(error: &ErrorResponseBody) -> Result<(String, String)> {
    let field = |kind: u8| {
        let found = error.fields().find(|field| Ok(field.type_() == kind)).ok().flatten();
        found.map(|field| String::from_utf8_lossy(field.value_bytes()).into_owned())
    };
    let code = field(b'C').filter(|code| code.len() == 5).with_context(|| wire::not("PostgreSQL"))?;
    Ok((code, field(b'M').unwrap_or_default()))
}
