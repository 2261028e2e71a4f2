//! The signals that end a run. Each ends it with exit code 1, also as PID 1, where no default action applies.

use std::{sync::LazyLock, task::Poll};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// A bit for each signal. No safe call tells, so it takes Linux's /proc.
static IGNORED: LazyLock<u64> = LazyLock::new(|| {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
});

pub struct Signals(Vec<(Signal, &'static str)>);

impl Signals {
    pub fn listen() -> Self {
        let kinds = [
            (SignalKind::terminate(), "SIGTERM"),
            (SignalKind::interrupt(), "SIGINT"),
            (SignalKind::hangup(), "SIGHUP"),
            (SignalKind::quit(), "SIGQUIT"),
            (SignalKind::alarm(), "SIGALRM"),
            (SignalKind::user_defined1(), "SIGUSR1"),
            (SignalKind::user_defined2(), "SIGUSR2"),
        ];
        // One that we were started to ignore, as under nohup, stays ignored, also by the command after `--exec`.
        let heeded = kinds.into_iter().filter(|(kind, _)| *IGNORED & 1 << (kind.as_raw_value() - 1) == 0);
        Signals(heeded.filter_map(|(kind, name)| Some((signal(kind).ok()?, name))).collect())
    }

    /// The name of the next signal.
    pub async fn next(&mut self) -> &'static str {
        std::future::poll_fn(|context| {
            let received =
                self.0.iter_mut().find_map(|(signal, name)| signal.poll_recv(context).is_ready().then_some(*name));
            received.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
