//! `mysql://`: holds when the server greets without an error. MariaDB speaks the same protocol.

use super::attempt::Attempt;
use super::wire::{self, Wire};
use crate::model::verdict::Verdict;
use anyhow::{Result, bail, ensure};
use bytes::{Buf, BytesMut};
use std::time::Duration;

const PROTOCOL_VERSION: u8 = 10;
/// The first byte of a packet.
const OK: u8 = 0x00;
const ERROR: u8 = 0xff;
const QUIT: u8 = 0x01;
/// CLIENT_LONG_PASSWORD, CLIENT_PROTOCOL_41, CLIENT_SECURE_CONNECTION and CLIENT_PLUGIN_AUTH.
const CAPABILITIES: u32 = 0x1 | 0x200 | 0x8000 | 0x8_0000;
const UTF8: u8 = 33;
const LEAVE_WITHIN: Duration = Duration::from_secs(1);

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let mut wire = attempt.connect().await?;
    let version = wire.receive(parse_greeting).await?;
    attempt.is_logged.set(true);
    let _ = tokio::time::timeout(LEAVE_WITHIN, leave(wire)).await;
    let unchecked = if attempt.url.credentials.is_some() { "; the credentials were not checked" } else { "" };
    Ok(Verdict::ready(format!("greeted by version {version}{unchecked}")))
}

/// Hanging up now would be a broken handshake, and after `max_connect_errors` of those the server blocks the host,
/// and with it the application in our Pod. A login that is refused does not count. It is in a name of our own, since
/// refusals can lock a real account.
async fn leave(mut wire: Wire) -> Result<()> {
    let mut login = [CAPABILITIES.to_le_bytes(), (1u32 << 24).to_le_bytes()].concat();
    login.push(UTF8);
    login.extend([0; 23]);
    // The user, an empty password and the plugin.
    login.extend(b"readygate\0\0mysql_native_password\0");
    wire.send(&packet(1, &login)).await?;
    loop {
        match wire.receive(parse_packet).await? {
            (_, reply) if reply[0] == ERROR => return Ok(()),
            (_, reply) if reply[0] == OK => return wire.send(&packet(0, &[QUIT])).await,
            (number, switch) => wire.send(&packet(number.wrapping_add(1), wrong_proof(&switch[1..]))).await?,
        }
    }
}

/// The server may ask again, for the plugin that `switch` begins with. MariaDB does so for a user that it does not know,
/// if others have that plugin. Most plugins take an empty password for a wrong one, but these two for a broken handshake.
fn wrong_proof(switch: &[u8]) -> &'static [u8] {
    if switch.starts_with(b"client_ed25519\0") || switch.starts_with(b"parsec\0") { &[1; 64] } else { &[] }
}

fn packet(number: u8, payload: &[u8]) -> Vec<u8> {
    [&payload.len().to_le_bytes()[..3], &[number], payload].concat()
}

/// Its sequence number and its payload, which is not empty.
fn parse_packet(bytes: &mut BytesMut) -> Result<Option<(u8, BytesMut)>> {
    let Some(&[a, b, c, number]) = bytes.first_chunk() else { return Ok(None) };
    let length = u32::from_le_bytes([a, b, c, 0]) as usize;
    ensure!((1..wire::MAX_BYTES).contains(&length), wire::not("MySQL"));
    if bytes.len() < 4 + length {
        return Ok(None);
    }
    bytes.advance(4);
    Ok(Some((number, bytes.split_to(length))))
}

/// The server's version.
pub fn parse_greeting(bytes: &mut BytesMut) -> Result<Option<String>> {
    let Some((number, payload)) = parse_packet(bytes)? else { return Ok(None) };
    match (number, &payload[..]) {
        (0, [ERROR, low, high, text @ ..]) => {
            bail!("error {}: {}", u16::from_le_bytes([*low, *high]), String::from_utf8_lossy(text))
        }
        // After the version come a connection id, eight bytes of salt, a zero and the capabilities.
        (0, [PROTOCOL_VERSION, rest @ ..])
            if let Some(end) = memchr::memchr(0, rest)
                && rest.len() >= end + 16
                && rest[end + 13] == 0 =>
        {
            Ok(Some(String::from_utf8_lossy(&rest[..end]).trim_start_matches("5.5.5-").to_owned()))
        }
        _ => bail!(wire::not("MySQL")),
    }
}
