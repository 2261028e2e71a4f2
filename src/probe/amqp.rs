//! `amqp://` and `amqps://`, for AMQP 0-9-1: with a password, hold when the broker opens the virtual host. Without, they
//! hold when it begins to negotiate.

use super::attempt::Attempt;
use super::wire::{self, Wire};
use crate::model::verdict::Verdict;
use anyhow::{Context, Result, bail, ensure};
use bytes::{Buf, BytesMut};

const HEADER: &[u8] = b"AMQP\x00\x00\x09\x01";
/// A method frame on channel 0. The payload's length follows, then the payload and `FRAME_END`.
const METHOD_FRAME: [u8; 3] = [1, 0, 0];
const FRAME_END: u8 = 0xce;
/// The class, and its methods. The answer to each is the next number.
const CONNECTION: u8 = 10;
const START: u8 = 10;
const TUNE: u8 = 30;
const OPEN: u8 = 40;
const CLOSE: u8 = 50;

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let given = &attempt.request.connection;
    let mut wire = attempt.connect().await?;
    wire.send(HEADER).await?;
    expect(&mut wire, START).await?;
    // The broker logs every connection.
    attempt.is_logged.set(true);
    let verdict = match (&given.user, &given.password) {
        (Some(user), Some(password)) => {
            let opened = open(&mut wire, user, password, given.database.as_deref().unwrap_or("/")).await;
            opened.context("the login was refused").map(|()| Verdict::ready("logged in, and opened the virtual host"))
        }
        (Some(_), None) => {
            Ok(Verdict::ready("the broker begins the negotiation; with no password, the login was not tried"))
        }
        (None, _) => Ok(Verdict::ready("the broker begins the negotiation")),
    };
    wire.close().await;
    verdict
}

async fn open(wire: &mut Wire, user: &str, password: &str, host: &str) -> Result<()> {
    // Without this, RabbitMQ hangs up on a wrong password and does not say why.
    let capabilities = [short("authentication_failure_close")?, vec![b't', 1]].concat();
    let properties =
        [short("product")?, vec![b'S'], long(b"readygate"), short("capabilities")?, vec![b'F'], long(&capabilities)];
    let response = format!("\0{user}\0{password}");
    send(wire, START + 1, &[long(&properties.concat()), short("PLAIN")?, long(response.as_bytes()), short("en_US")?])
        .await?;
    let tune = expect(wire, TUNE).await?;
    // Its own limits on channels and frames, and no heartbeats.
    send(wire, TUNE + 1, &[tune.get(..6).with_context(|| wire::not("AMQP"))?.into(), vec![0, 0]]).await?;
    send(wire, OPEN, &[short(host)?, vec![0, 0]]).await?;
    expect(wire, OPEN + 1).await?;
    send(wire, CLOSE, &[vec![0, 200], short("")?, vec![0; 4]]).await?;
    let _ = expect(wire, CLOSE + 1).await;
    Ok(())
}

fn short(text: &str) -> Result<Vec<u8>> {
    let length = u8::try_from(text.len()).ok().context("the virtual host's name is over 255 bytes")?;
    Ok([&[length], text.as_bytes()].concat())
}

fn long(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

async fn send(wire: &mut Wire, method: u8, arguments: &[Vec<u8>]) -> Result<()> {
    let payload = [vec![0, CONNECTION, 0, method], arguments.concat()].concat();
    wire.send(&[&METHOD_FRAME[..], &long(&payload), &[FRAME_END]].concat()).await
}

/// Returns the method's arguments.
async fn expect(wire: &mut Wire, wanted: u8) -> Result<Vec<u8>> {
    match wire.receive(parse_method).await? {
        (method, arguments) if method == wanted => Ok(arguments),
        (CLOSE, arguments) => {
            let [_, _, length, rest @ ..] = &arguments[..] else { bail!(wire::not("AMQP")) };
            let _ = send(wire, CLOSE + 1, &[]).await;
            bail!("{}", String::from_utf8_lossy(rest.get(..usize::from(*length)).unwrap_or_default()))
        }
        _ => bail!(wire::not("AMQP")),
    }
}

/// A method of the connection, and its arguments.
pub fn parse_method(bytes: &mut BytesMut) -> Result<Option<(u8, Vec<u8>)>> {
    let Some((head, rest)) = bytes.split_first_chunk::<7>() else { return Ok(None) };
    if head.starts_with(b"AMQP") && !HEADER.starts_with(head) {
        bail!("the broker does not speak AMQP 0-9-1; use tcp:// with --for=alive");
    }
    let [kind @ .., a, b, c, d] = *head;
    let length = u32::from_be_bytes([a, b, c, d]) as usize;
    ensure!(kind == METHOD_FRAME && length < wire::MAX_BYTES, wire::not("AMQP"));
    let Some(frame) = rest.get(..=length) else { return Ok(None) };
    let [0, CONNECTION, 0, method, arguments @ .., FRAME_END] = frame else { bail!(wire::not("AMQP")) };
    let parsed = (*method, arguments.to_vec());
    bytes.advance(7 + length + 1);
    Ok(Some(parsed))
}
