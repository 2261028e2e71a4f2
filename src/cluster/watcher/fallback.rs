//! What a watcher falls back on when the usual verb fails it: polls for a watch, a get for a list, one page for many.

use crate::cluster::{error::Error, reader::PAGE_SIZE};
use crate::model::update::Continuity;
use std::time::Duration;
use tokio::time::Instant;

/// After this many broken watches in a row, polls stand in for a while. Otherwise a view would be known only
/// for the instant between a list and its watch, and two views never at the same time.
const BROKEN_WATCHES: u32 = 2;
const POLL_AFTER_BROKEN_WATCHES: Duration = Duration::from_secs(6);
/// A verb that was forbidden is tried again this rarely, or once a watch's bound if that is longer.
const FORBIDDEN_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Fallback {
    pub forbidden_for: Duration,
    broken_watches: u32,
    had_short_watch: bool,
    /// Until when we poll rather than watch, and what that does to continuity.
    polling: Option<(Instant, Continuity)>,
    was_watch_forbidden: bool,
    /// Until when we get rather than list.
    getting_until: Option<Instant>,
    expired_lists: u32,
    /// The last read was forbidden, by every verb that we tried.
    pub is_all_forbidden: bool,
}

impl Fallback {
    pub fn new(watch_timeout: Duration) -> Self {
        Fallback { forbidden_for: watch_timeout.max(FORBIDDEN_FOR), ..Fallback::default() }
    }

    pub fn watch_worked(&mut self) {
        (self.broken_watches, self.had_short_watch) = (0, false);
    }

    /// Returns whether it is the first since a watch worked.
    pub fn watch_was_short(&mut self) -> bool {
        !std::mem::replace(&mut self.had_short_watch, true)
    }

    pub fn watch_broke(&mut self) {
        self.broken_watches += 1;
        if self.broken_watches >= BROKEN_WATCHES {
            self.polling = Some((Instant::now() + POLL_AFTER_BROKEN_WATCHES, Continuity::Broken));
        }
    }

    /// Returns whether it is the first time.
    pub fn watch_was_forbidden(&mut self) -> bool {
        self.polling = Some((Instant::now() + self.forbidden_for, Continuity::Polled));
        !std::mem::replace(&mut self.was_watch_forbidden, true)
    }

    /// If we are to poll for now: how each poll follows on from the last.
    pub fn polling(&self) -> Option<Continuity> {
        self.polling.filter(|(until, _)| Instant::now() < *until).map(|(_, continuity)| continuity)
    }

    /// A get worked where a list was forbidden. Returns whether it is the first time.
    pub fn list_was_forbidden(&mut self) -> bool {
        self.getting_until.replace(Instant::now() + self.forbidden_for).is_none()
    }

    pub fn is_getting(&self) -> bool {
        !self.is_all_forbidden && self.getting_until.is_some_and(|until| Instant::now() < until)
    }

    pub fn read_ended(&mut self, error: Option<&Error>) {
        self.expired_lists = if error.and_then(Error::code) == Some(410) { self.expired_lists + 1 } else { 0 };
        self.is_all_forbidden = error.is_some_and(Error::is_forbidden);
    }

    /// A list whose pages keep expiring is asked for whole.
    pub fn page_size(&self) -> Option<u32> {
        (self.expired_lists < 2).then_some(PAGE_SIZE)
    }
}
