//! Reads the bodies of answers, of which many large ones may come at once.

use super::in_time;
use crate::net;
use anyhow::{Result, ensure};
use hyper::body::{Body as _, Incoming};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

const MAX_BYTES: usize = 4 << 20;
/// A body this small never waits for another.
const FREE_BYTES: usize = 8 << 10;

/// Bodies share this room, a permit to a byte. One that finds it used up waits for the turn, which is room for any one
/// body. So some body can always be finished, whatever the others hold, and none keeps the turn for longer than a try.
static ROOM: Semaphore = Semaphore::const_new(MAX_BYTES);
static TURN: Semaphore = Semaphore::const_new(1);

pub struct Body {
    pub bytes: Vec<u8>,
    /// How many bytes the permits are good for.
    allowed: usize,
    permits: Vec<SemaphorePermit<'static>>,
    /// The try's. Waiting for the turn puts it off, since that is not the server's doing.
    deadline: Instant,
}

pub async fn read(mut incoming: Incoming, deadline: Instant) -> Result<Body> {
    let mut body = Body { bytes: Vec::new(), allowed: FREE_BYTES, permits: Vec::new(), deadline };
    // A body that states its length waits before it is read, while its connection's buffer is still small.
    body.make_room(incoming.size_hint().lower().try_into()?).await?;
    loop {
        let next = in_time(body.deadline, net::http::next_chunk(&mut incoming)).await?;
        let Some(chunk) = next.map_err(|error| net::Error::root_of(&error))? else { return Ok(body) };
        body.make_room(body.bytes.len() + chunk.len()).await?;
        body.bytes.extend_from_slice(&chunk);
    }
}

impl Body {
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
