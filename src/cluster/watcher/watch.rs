//! `State::Watch`: one watch request, and what follows from the way that it ends.

use super::{State, Watcher, backoff, sorter::Sorter};
use crate::cluster::{api::Api, error::Error, reader::WatchEvent};
use crate::model::update::{Change, Continuity, FRESH};
use crate::plan::permission::Permission;
use std::time::Duration;
use tokio::time::{Instant, timeout};

/// How long past its bound a request may stay silent.
pub const GRACE: Duration = Duration::from_secs(5);
/// A watch is asked to last a second or more, so one that ends sooner than this was cut short.
const SHORTEST_WATCH: Duration = Duration::from_millis(500);
/// However early watches end, they begin no more often than this.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
/// Any event shows that the other views of a shared watch are up to date too. They may be thousands, so they are told
/// no more often than this.
const BOOKMARK_INTERVAL: Duration = Duration::from_millis(200);

impl<'a, A: Api> Watcher<'a, A> {
    pub(super) async fn watch(&mut self, sorter: Sorter<'a>, mut version: String) -> State<'a> {
        if let Err(error) = self.reader.api.authenticate().await {
            return self.fail(error).await;
        }
        let connection = self.shared.connections.take().await;
        let (started, seconds) = (Instant::now(), backoff::watch_seconds(self.shared.options.watch_timeout));
        let asked_for = Duration::from_secs(seconds.into());
        let bound = asked_for + GRACE;
        let ended = tokio::select! {
            biased;
            () = self.feed.list_requested() => None,
            ended = timeout(bound, self.relay(&sorter, &mut version, seconds)) => Some(ended),
        };
        drop(connection);
        let Some(ended) = ended else {
            self.continuity = Continuity::Watched;
            return State::List;
        };
        let lasted = started.elapsed();
        let pause = match ended.unwrap_or(Err(Error::Silent(bound))) {
            Ok(()) if lasted >= SHORTEST_WATCH => {
                self.watch_worked();
                self.current_at = Instant::now();
                RENEWAL_INTERVAL.min(asked_for).saturating_sub(lasted)
            }
            // One may have met a server that was shutting down. Nothing is missed by going on from its version.
            Ok(()) if self.fallback.watch_was_short() => self.backoff.next_delay(),
            Ok(()) => return self.watch_broke(Error::WatchesClose).await,
            Err(error) if error.is_forbidden() => {
                if self.may_watch_a_name(&sorter, &version).await {
                    return State::Split;
                }
                if self.fallback.watch_was_forbidden() {
                    let (plural, rule) = (
                        sorter.resource.qualified_plural(),
                        Permission::to_read(self.read, &sorter.resource, &["watch"]),
                    );
                    tracing::info!("may not watch {plural}, so polling every 2s; to hear at once, add {rule}");
                }
                return self.poll(Continuity::Polled, self.shared.limiter.poll_interval().saturating_sub(lasted));
            }
            Err(error) => {
                // A watch that ran for a good while before it broke is no sign that the next will.
                if (GRACE..bound).contains(&lasted) {
                    self.watch_worked();
                }
                return self.watch_broke(error).await;
            }
        };
        let _ = timeout(pause, self.feed.list_requested()).await;
        State::Watch { sorter, version }
    }

    /// Passes on the events of one watch request, and keeps `version` at the last of them.
    async fn relay(&self, sorter: &Sorter<'_>, version: &mut String, seconds: u32) -> Result<(), Error> {
        let mut watch = self.reader.watch(sorter.selection(), version, seconds).await?;
        // A watch first replays what it has missed, and nothing marks where the past ends.
        let replays_until = (self.current_at.elapsed() > FRESH).then(|| Instant::now() + FRESH);
        let mut bookmark_due = Instant::now();
        while let Some((event, event_version)) = watch.next().await? {
            *version = event_version;
            let mut changes = match event {
                WatchEvent::Applied(object) => sorter.changed(&object, false),
                WatchEvent::Deleted(object) => sorter.changed(&object, true),
                WatchEvent::Bookmark => Vec::new(),
            };
            let now = Instant::now();
            if changes.len() < self.scope.views.len() && now >= bookmark_due {
                bookmark_due = now + BOOKMARK_INTERVAL;
                changes.extend(self.scope.views.iter().map(|view| (*view, Change::Bookmark)));
            }
            if !changes.is_empty() {
                let is_replayed = replays_until.is_some_and(|until| now < until);
                self.feed.send(changes, if is_replayed { self.current_at } else { now }).await;
            }
        }
        Ok(())
    }

    fn watch_worked(&mut self) {
        self.backoff.reset();
        self.fallback.watch_worked();
    }

    async fn watch_broke(&mut self, error: Error) -> State<'a> {
        self.fallback.watch_broke();
        self.fail(error).await
    }
}
