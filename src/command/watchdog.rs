//! The last line of defence: a thread that ends the process if it outlives its deadline or a signal, whatever holds it.

use super::signals::Signals;
use crate::gate::waiter::Outcome;
use crate::report::{self, Outputs};
use std::{io, time::Duration};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

/// A run ends within 2 s of its deadline and 1 s of a signal. From these times on, only a reader that keeps up is served.
const OVERDUE_PAST_DEADLINE: Duration = Duration::from_millis(1500);
const OVERDUE_PAST_SIGNAL: Duration = Duration::from_millis(500);
/// When the process is ended. The first is well within the 30 s that the default deadline leaves to Helm's.
const SECONDS_PAST_DEADLINE: u32 = 10;
const SECONDS_PAST_SIGNAL: u32 = 3;

pub struct Watchdog(mpsc::UnboundedSender<Instant>);

impl Watchdog {
    pub fn start(outputs: Outputs) -> io::Result<Self> {
        // With a runtime of its own, since the main thread's hears no signal while that thread is held.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut signals = {
            let _within = runtime.enter();
            Signals::listen()
        };
        let (sender, mut deadlines) = mpsc::unbounded_channel();
        let past_signal = async move {
            let signal = signals.next().await;
            report::overdue_at((Instant::now() + OVERDUE_PAST_SIGNAL).into_std());
            count_seconds(SECONDS_PAST_SIGNAL).await;
            (Outcome::Interrupted, format!("interrupted by {signal}, and too busy for a summary"))
        };
        let past_deadline = async move {
            sleep_until(deadlines.recv().await?).await;
            count_seconds(SECONDS_PAST_DEADLINE).await;
            Some((Outcome::Timeout, "timed out, and too busy for a summary".to_owned()))
        };
        std::thread::Builder::new().spawn(move || {
            let (outcome, message) = runtime.block_on(async {
                tokio::select! {
                    ending = past_signal => ending,
                    Some(ending) = past_deadline => ending,
                }
            });
            outputs.exit_now(outcome, &message)
        })?;
        Ok(Watchdog(sender))
    }

    pub fn expect_end(&self, deadline: Instant) {
        report::overdue_at((deadline + OVERDUE_PAST_DEADLINE).into_std());
        let _ = self.0.send(deadline);
    }
}

/// One at a time, so that a process that was stopped for long still has its turn to end by itself.
async fn count_seconds(seconds: u32) {
    for _ in 0..seconds {
        sleep(Duration::from_secs(1)).await;
    }
}
