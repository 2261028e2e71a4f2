//! Reads the bodies of answers, of which many large ones may come at once.

use super::{exchange::Incoming, in_time};
use crate::net::gzip::Inflater;
use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use http::{HeaderMap, header};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

const NOT_GZIP: &str = "the body cannot be inflated";
const MAX_BYTES: usize = 4 << 20;
/// A body this small never waits for another.
const FREE_BYTES: usize = 8 << 10;

/// Bodies share this room, a permit to a byte. One that finds it used up waits for the turn, which is room for any one
/// body. So some body can always be finished, whatever the others hold, and none keeps the turn for longer than a try.
static ROOM: Semaphore = Semaphore::const_new(MAX_BYTES);
static TURN: Semaphore = Semaphore::const_new(1);
/// A connection whose body waits for room has full buffers, of up to 200 kB in HTTP/2. So only this many tries may read one.
pub static READERS: Semaphore = Semaphore::const_new(128);

pub struct Body {
    pub bytes: Vec<u8>,
    /// How many bytes the permits are good for.
    allowed: usize,
    permits: Vec<SemaphorePermit<'static>>,
    /// The try's. Waiting for the turn puts it off, since that is not the server's doing.
    deadline: Instant,
}

/// Inflated, and without a byte order mark. A body that we cannot decode is an error, so that no check is made on it.
pub async fn read(headers: &HeaderMap, mut incoming: Incoming, deadline: Instant) -> Result<Body> {
    let mut inflater = is_gzipped(headers)?.then(Inflater::default);
    let mut body = Body { bytes: Vec::new(), allowed: FREE_BYTES, permits: Vec::new(), deadline };
    // A body that states its length waits before it is read, while its connection's buffer is still small.
    body.make_room(incoming.stated_length().try_into()?).await?;
    while let Some(chunk) = in_time(body.deadline, incoming.next_chunk()).await?? {
        let Some(inflater) = &mut inflater else {
            body.add(&chunk).await?;
            continue;
        };
        inflater.feed(chunk);
        while let Some(chunk) = inflater.next_chunk().context(NOT_GZIP)? {
            body.add(&chunk).await?;
        }
    }
    if let Some(inflater) = inflater {
        body.add(&inflater.finish().context(NOT_GZIP)?.unwrap_or_default()).await?;
    }
    if let Some((encoding, _)) = Encoding::for_bom(&body.bytes) {
        body.bytes = encoding.decode_with_bom_removal(&body.bytes).0.into_owned().into_bytes();
    }
    Ok(body)
}

/// We ask for no encoding, but some servers send one all the same.
fn is_gzipped(headers: &HeaderMap) -> Result<bool> {
    let encodings: Vec<_> = headers.get_all(header::CONTENT_ENCODING).iter().map(|it| it.as_bytes()).collect();
    match &encodings.join(&b',').to_ascii_lowercase()[..] {
        // The last two are no encodings, and browsers pass over them.
        b"" | b"identity" | b"none" | b"utf-8" => Ok(false),
        b"gzip" | b"x-gzip" => Ok(true),
        _ => bail!("the body has a Content-Encoding other than gzip"),
    }
}

impl Body {
    async fn add(&mut self, chunk: &[u8]) -> Result<()> {
        self.make_room(self.bytes.len() + chunk.len()).await?;
        self.bytes.extend_from_slice(chunk);
        Ok(())
    }

    async fn make_room(&mut self, length: usize) -> Result<()> {
        ensure!(length <= MAX_BYTES, "the body is larger than the limit of 4 MiB");
        if length > self.allowed {
            let more = length.next_multiple_of(FREE_BYTES) - self.allowed;
            if let Ok(room) = ROOM.try_acquire_many(more.try_into()?) {
                self.permits.push(room);
                self.allowed += more;
            } else {
                let asked_at = Instant::now();
                // The turn covers what has been read so far too, so the room goes back to the others.
                self.permits = vec![TURN.acquire().await?];
                self.allowed = MAX_BYTES;
                self.deadline += asked_at.elapsed();
            }
        }
        self.bytes.reserve(length - self.bytes.len());
        Ok(())
    }
}
