//! The signals that end a run. Each ends it with exit code 1, also as PID 1, where no default action applies.

use std::task::Poll;
use tokio::signal::unix::{Signal, SignalKind, signal};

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
        Signals(kinds.into_iter().filter_map(|(kind, name)| Some((signal(kind).ok()?, name))).collect())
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
