//! How long to pause before asking again. All of it is jittered, so that gates which start together drift apart.

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_secs(2);
const FIRST_RETRY: Duration = Duration::from_millis(150);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

pub struct Backoff(ExponentialBackoff);

impl Default for Backoff {
    fn default() -> Self {
        // The jitter adds up to the delay again.
        let delays = ExponentialBuilder::new().with_min_delay(FIRST_RETRY).with_max_delay(LONGEST_RETRY / 2);
        Backoff(delays.with_jitter().with_jitter_seed(fastrand::u64(..)).without_max_times().build())
    }
}

impl Backoff {
    pub fn next_delay(&mut self) -> Duration {
        self.0.next().unwrap_or(LONGEST_RETRY)
    }

    pub fn reset(&mut self) {
        *self = Backoff::default();
    }
}

pub fn jitter() -> Duration {
    Duration::from_millis(fastrand::u64(..250))
}

pub fn poll_interval() -> Duration {
    POLL_INTERVAL - jitter() / 2
}

/// The `timeoutSeconds` of a watch: `bound`, less up to a sixth.
pub fn watch_seconds(bound: Duration) -> u32 {
    let seconds = u32::try_from(bound.as_secs()).unwrap_or(u32::MAX);
    seconds - fastrand::u32(..=seconds / 6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_slow_down_to_at_most_five_seconds() {
        let mut backoff = Backoff::default();
        let delays: Vec<Duration> = (0..100).map(|_| backoff.next_delay()).collect();
        assert!(delays[0] < Duration::from_millis(400));
        assert!(delays[6..].iter().all(|delay| (LONGEST_RETRY / 2..=LONGEST_RETRY).contains(delay)));
    }

    #[test]
    fn a_watch_is_bounded_from_below_and_above() {
        for (bound, least) in [(1, 1), (2, 2), (30, 25)] {
            assert!((0..200).all(|_| (least..=bound).contains(&watch_seconds(Duration::from_secs(bound.into())))));
        }
    }
}
