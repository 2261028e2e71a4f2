//! How many connections may be open at once, so that hundreds of views never run out of file descriptors.

use std::cell::Cell;
use tokio::sync::{Semaphore, SemaphorePermit};

/// Each takes some 35 kB.
const MOST: usize = 700;
const FEWEST: usize = 2;
/// For the standard streams, the runtime, files, name look-ups and explaining.
const OTHER_DESCRIPTORS: usize = 32;
/// A connection is closed, or back in the pool, a moment after its request has made room for the next.
const DESCRIPTORS_EACH: usize = 2;

pub struct Connections {
    free: Semaphore,
    /// A watch keeps its connection, so some are held back for lists and probes.
    watches_left: Cell<usize>,
}

impl Connections {
    pub fn new(count: usize) -> Self {
        Connections { free: Semaphore::new(count), watches_left: Cell::new(count * 3 / 4) }
    }

    /// Enough for `views` if the descriptor limit allows. Its soft value is raised where that is needed.
    pub fn for_views(views: usize) -> Self {
        let wanted = (2 * views).clamp(FEWEST, MOST);
        let descriptors = (wanted * DESCRIPTORS_EACH + OTHER_DESCRIPTORS) as u64;
        let limit = rlimit::increase_nofile_limit(descriptors).unwrap_or(descriptors).min(descriptors) as usize;
        Connections::new((limit.saturating_sub(OTHER_DESCRIPTORS) / DESCRIPTORS_EACH).max(FEWEST))
    }

    /// Waits for room for one request, which lasts while the result is held.
    pub async fn take(&self) -> Option<SemaphorePermit<'_>> {
        self.free.acquire().await.ok()
    }

    /// Whether one more task may keep a watch open, for the rest of the run.
    pub fn reserve_watch(&self) -> bool {
        let left = self.watches_left.get();
        self.watches_left.set(left.saturating_sub(1));
        left > 0
    }
}
