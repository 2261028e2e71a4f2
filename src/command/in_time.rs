//! A file can be a pipe that nobody writes to, which must not outlast a signal or the deadline.

use crate::input::files;
use anyhow::{Result, bail};
use std::time::Duration;
use tokio::time::Instant;

/// With a timeout of 0, this is all the time that the files have.
const READ_PAST_DEADLINE: Duration = Duration::from_millis(1700);

/// Calls `read` on another thread.
pub async fn read_in_time<T: Send + 'static>(
    timeout: Option<Duration>,
    started: Instant,
    read: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    const SLOW: Duration = Duration::from_secs(3);
    let file = || files::being_read().unwrap_or("the configuration or the certificates".into());
    let left =
        timeout.map_or(Duration::MAX, |timeout| (timeout + READ_PAST_DEADLINE).saturating_sub(started.elapsed()));
    let mut reading = std::pin::pin!(tokio::time::timeout(left, tokio::task::spawn_blocking(read)));
    let read = match tokio::time::timeout(SLOW, &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            tracing::warn!("still reading {}", file());
            reading.await
        }
    };
    let Ok(read) = read else { bail!("{} could not be read before the deadline", file()) };
    read?
}
