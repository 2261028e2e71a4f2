//! Paces the requests of all watchers together, so that hundreds of them do not ask hundreds of times as much.

use super::backoff;
use crate::model::update::FRESH;
use std::{cell::Cell, time::Duration};
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

/// Lists go a few at a time, so that on a fast network they share a few connections.
const AT_ONCE: u32 = 16;
/// On a slow one that would leave the first answers stale before the last came. So all begin within this time.
const LONGEST_QUEUE: Duration = Duration::from_millis(500);
/// Or as many as this. More would only queue at the server, which refuses a user's requests past a few hundred.
const MOST_AT_ONCE: usize = 100;
/// So many failing watchers keep to their own backoff. For each further one, retries are spread over `RETRY_SPREAD`
/// more, which makes about four a second in all.
const RETRYING_FREELY: u32 = 8;
const RETRY_SPREAD: Duration = Duration::from_millis(500);
/// Once the server is well, retries multiply by this at each step. While most still fail, they die down.
const RELEASED_BY_A_SUCCESS: u32 = 3;
/// Polls come no more often than this, on average.
const POLL_SPACING: Duration = Duration::from_millis(10);

pub struct Limiter {
    turns: Semaphore,
    hurried_turns: Semaphore,
    watchers: Cell<u32>,
    /// The watchers whose last list failed.
    failing: Cell<u32>,
    recovered: Notify,
    /// Until when a 429 has asked us to keep away.
    not_before: Cell<Instant>,
    /// Until then no answer can be stale, so lists keep their turns. To hurry them would cost a handshake each, which
    /// slows the others until they hurry too.
    hurry_from: Instant,
}

/// A place among the `AT_ONCE` and one among the `MOST_AT_ONCE`, each with its end.
pub struct Turn<'a>([(Option<SemaphorePermit<'a>>, Instant); 2]);

impl Turn<'_> {
    /// A list that is slow carries on, but makes room for the next, so that one broken kind holds up no other.
    pub async fn run<T>(self, list: impl Future<Output = T>) -> T {
        let mut list = std::pin::pin!(list);
        for (_place, until) in self.0 {
            if let Ok(listed) = timeout_at(until, &mut list).await {
                return listed;
            }
        }
        list.await
    }
}

impl Default for Limiter {
    fn default() -> Self {
        let (watchers, failing, recovered) = Default::default();
        let turns = Semaphore::new(AT_ONCE as usize);
        Limiter {
            turns,
            hurried_turns: Semaphore::new(MOST_AT_ONCE),
            watchers,
            failing,
            recovered,
            not_before: Instant::now().into(),
            hurry_from: Instant::now() + FRESH,
        }
    }
}

impl Limiter {
    pub fn add_watcher(&self) {
        self.watchers.set(self.watchers.get() + 1);
    }

    pub async fn turn(&self) -> Turn<'_> {
        let (ordinary, hurried) = (self.turns.acquire().await.ok(), self.hurried_turns.acquire().await.ok());
        while Instant::now() < self.not_before.get() {
            sleep_until(self.not_before.get()).await;
        }
        let share = LONGEST_QUEUE * AT_ONCE / self.watchers.get().max(AT_ONCE);
        Turn([(ordinary, self.hurry_from.max(Instant::now() + share)), (hurried, Instant::now() + FRESH)])
    }

    /// The server counts requests by their user, so a 429 to one watcher is meant for all.
    pub fn keep_away_for(&self, retry_after: Duration) {
        self.not_before.set(self.not_before.get().max(Instant::now() + retry_after));
    }

    /// Notes how a watcher's list ended, and how the one before it had.
    pub fn list_ended(&self, was_failing: bool, is_failing: bool) {
        self.failing.set(self.failing.get() + u32::from(is_failing) - u32::from(was_failing));
        if was_failing && !is_failing {
            (0..RELEASED_BY_A_SUCCESS).for_each(|_| self.recovered.notify_one());
        }
    }

    /// Holds a retry back while many watchers are failing. Each that gets through releases a few others.
    pub async fn retry_turn(&self) {
        let spread = RETRY_SPREAD * self.failing.get().saturating_sub(RETRYING_FREELY);
        if !spread.is_zero() {
            tokio::select! {
                biased;
                () = self.recovered.notified() => {}
                () = sleep(spread.mul_f64(fastrand::f64())) => {}
            }
        }
    }

    pub fn poll_interval(&self) -> Duration {
        backoff::poll_interval().max(POLL_SPACING * self.watchers.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many lists were out at once at the most, and when the last began.
    async fn run(watchers: u32, each_takes: Duration) -> (usize, Duration) {
        let (limiter, started, out, most) = (Limiter::default(), Instant::now(), Cell::new(0), Cell::new(0));
        (0..watchers).for_each(|_| limiter.add_watcher());
        let list = async || {
            let began = started.elapsed();
            out.update(|out| out + 1);
            most.update(|most| out.get().max(most));
            sleep(each_takes).await;
            out.update(|out| out - 1);
            began
        };
        let began = futures_util::future::join_all((0..watchers).map(async |_| limiter.turn().await.run(list()).await));
        let last = began.await.into_iter().max().unwrap();
        (most.get(), last)
    }

    #[tokio::test(start_paused = true)]
    async fn thousands_of_lists_do_not_flood_the_server_and_those_that_hang_hold_up_no_others() {
        assert_eq!(run(5000, Duration::from_millis(300)).await.0, MOST_AT_ONCE);
        assert!(run(200, Duration::from_secs(35)).await.1 < Duration::from_secs(4));
    }
}
