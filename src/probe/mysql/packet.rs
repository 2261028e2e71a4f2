//! MySQL's packets, which MariaDB shares.

use crate::probe::wire::{self, Wire};
use anyhow::{Result, bail, ensure};
use bytes::{Buf, BytesMut};
use std::fmt;

const PROTOCOL_VERSION: u8 = 10;
/// The first byte of a packet.
pub const OK: u8 = 0x00;
pub const EOF: u8 = 0xfe;
const ERROR: u8 = 0xff;
const CLIENT_SSL: u16 = 0x800;

pub struct Greeting {
    pub version: String,
    pub has_tls: bool,
    pub salt: Vec<u8>,
    pub plugin: String,
}

pub struct Refusal {
    pub code: u16,
    pub state: String,
    pub text: String,
}

/// Numbers the packets of an exchange.
pub struct Channel {
    pub wire: Wire,
    pub next: u8,
}

impl Channel {
    pub async fn send(&mut self, payload: &[u8]) -> Result<()> {
        let packet = [&payload.len().to_le_bytes()[..3], &[self.next], payload].concat();
        self.next = self.next.wrapping_add(1);
        self.wire.send(&packet).await
    }

    /// Begins an exchange.
    pub async fn command(&mut self, command: u8, text: &str) -> Result<()> {
        self.next = 0;
        self.send(&[&[command], text.as_bytes()].concat()).await
    }

    /// The payload is not empty.
    pub async fn receive(&mut self) -> Result<Result<BytesMut, Refusal>> {
        let (number, payload) = self.wire.receive(parse_packet).await?;
        self.next = number.wrapping_add(1);
        Ok(Refusal::of(&payload).map_or(Ok(payload), Err))
    }
}

impl Refusal {
    fn of(payload: &[u8]) -> Option<Self> {
        let [ERROR, low, high, rest @ ..] = payload else { return None };
        let (state, text) = rest.strip_prefix(b"#").and_then(|rest| rest.split_at_checked(5)).unwrap_or((b"", rest));
        let [state, text] = [state, text].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Some(Refusal { code: u16::from_le_bytes([*low, *high]), state, text })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "error {}: {}", self.code, self.text)
    }
}

/// Its sequence number and its payload, which is not empty.
fn parse_packet(bytes: &mut BytesMut) -> Result<Option<(u8, BytesMut)>> {
    let Some(&[a, b, c, number]) = bytes.first_chunk() else { return Ok(None) };
    let length = u32::from_le_bytes([a, b, c, 0]) as usize;
    // Only a row comes so late in an exchange.
    ensure!(length < wire::MAX_BYTES || !(4..8).contains(&number), "the row is longer than the limit of 64 KiB");
    ensure!((1..wire::MAX_BYTES).contains(&length), wire::not("MySQL"));
    if bytes.len() < 4 + length {
        return Ok(None);
    }
    bytes.advance(4);
    Ok(Some((number, bytes.split_to(length))))
}

pub fn parse_greeting(bytes: &mut BytesMut) -> Result<Option<Greeting>> {
    let Some((number, payload)) = parse_packet(bytes)? else { return Ok(None) };
    ensure!(number == 0, wire::not("MySQL"));
    if let Some(refusal) = Refusal::of(&payload) {
        bail!("{refusal}");
    }
    let (version, rest) = until_zero(&payload[1..]);
    // A connection id, eight bytes of salt, a zero and the capabilities.
    ensure!(payload[0] == PROTOCOL_VERSION && rest.len() >= 15 && rest[12] == 0, wire::not("MySQL"));
    // The rest of the salt comes after 16 bytes more, and the plugin after that.
    let more_salt = rest.get(31..43).unwrap_or_default();
    Ok(Some(Greeting {
        version: version.trim_start_matches("5.5.5-").to_owned(),
        has_tls: u16::from_le_bytes([rest[13], rest[14]]) & CLIENT_SSL != 0,
        salt: [&rest[4..12], more_salt].concat(),
        plugin: until_zero(rest.get(44..).unwrap_or_default()).0,
    }))
}

/// The text before the first zero, and the bytes after it.
pub fn until_zero(bytes: &[u8]) -> (String, &[u8]) {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    (String::from_utf8_lossy(&bytes[..end]).into_owned(), bytes.get(end + 1..).unwrap_or_default())
}
