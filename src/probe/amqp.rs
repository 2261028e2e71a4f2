//! `amqp://` and `amqps://`: hold when the broker answers AMQP 0-9-1's header with Connection.Start.

use super::{attempt::Attempt, wire};
use crate::model::verdict::Verdict;
use anyhow::{Result, bail, ensure};
use bytes::BytesMut;

const HEADER: &[u8] = b"AMQP\x00\x00\x09\x01";
/// A method frame on channel 0. The payload's length follows, then the payload and `FRAME_END`.
const METHOD_FRAME: [u8; 3] = [1, 0, 0];
const FRAME_END: u8 = 0xce;
/// The class and the method.
const CONNECTION_START: [u8; 4] = [0, 10, 0, 10];

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let mut wire = attempt.connect().await?;
    wire.send(HEADER).await?;
    wire.receive(parse_start).await?;
    wire.close().await;
    // The protocol has no way to leave before the login.
    attempt.is_logged.set(true);
    let unchecked = if attempt.url.credentials.is_some() { "; the credentials were not checked" } else { "" };
    Ok(Verdict::ready(format!("the broker begins the negotiation{unchecked}")))
}

pub fn parse_start(bytes: &mut BytesMut) -> Result<Option<()>> {
    let Some((head, rest)) = bytes.split_first_chunk::<7>() else { return Ok(None) };
    if head.starts_with(b"AMQP") && !HEADER.starts_with(head) {
        bail!("the broker does not speak AMQP 0-9-1; use tcp:// with --for=alive");
    }
    let [kind @ .., a, b, c, d] = *head;
    let length = u32::from_be_bytes([a, b, c, d]) as usize;
    ensure!(kind == METHOD_FRAME && length < wire::MAX_BYTES, wire::not("AMQP"));
    let Some(end) = rest.get(length) else { return Ok(None) };
    ensure!(*end == FRAME_END && rest[..length].starts_with(&CONNECTION_START), wire::not("AMQP"));
    Ok(Some(()))
}
