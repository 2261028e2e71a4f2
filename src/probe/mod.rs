//! URL targets: one bounded try at a time, for the whole run.
//!
//! Each protocol is one file with a function that is given an `Attempt`. That does the dialling and the TLS,
//! and `wire` bounds what is read.

mod amqp;
mod attempt;
mod body;
mod dns;
mod excerpt;
mod exchange;
mod grpc;
mod http;
mod local;
mod mongodb;
mod mysql;
mod network;
mod postgres;
pub mod properties;
mod query;
mod redis;
mod response;
mod tcp;
pub mod url;
mod wire;

pub use network::{Network, handshake};

use crate::model::fact::{Details, Fact, Judgement, Key};
use crate::model::update::{Change, Continuity};
use crate::model::{criteria::Criteria, probe::Probe, verdict::Verdict};
use crate::net::connections::Connections;
use crate::plan::{Plan, Source, feed::Feed};
use crate::readiness::shared;
use anyhow::{Result, anyhow};
use std::{rc::Rc, time::Duration};
use tokio::time::{Instant, sleep_until, timeout_at};

const TRY_TIMEOUT: Duration = Duration::from_secs(5);
/// Within the try, so that the reason can say that it was connecting which took too long.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(4500);
/// While tries leave lines in the server's log, the pause grows by an interval for each three, up to ten intervals.
const TRIES_A_STEP: u32 = 3;
const MOST_INTERVALS: u32 = 10;

/// One try at a URL. The simulation has its own.
pub trait Prober {
    /// An error is pending for all of `criteria`. The server has until `deadline`.
    fn probe(&self, probe: &Probe, criteria: &[&Criteria], deadline: Instant) -> impl Future<Output = Result<Answer>>;
}

pub struct Answer {
    /// One for each of the criteria.
    pub verdicts: Vec<Verdict>,
    /// Whether the server will have logged this try, as it does a refused login.
    pub is_logged: bool,
}

/// Waits for a step of a try.
pub async fn in_time<T>(deadline: Instant, step: impl Future<Output = T>) -> Result<T> {
    timeout_at(deadline, step).await.map_err(|_| anyhow!("no answer within {}s", TRY_TIMEOUT.as_secs()))
}

/// What the probes of one run have in common.
#[derive(Clone)]
pub struct Shared {
    pub plan: Rc<Plan>,
    pub connections: Rc<Connections>,
    pub interval: Duration,
}

/// Probes the URL that is `view`, until the run ends. One that holds is left in peace until the gate needs it again.
pub async fn run(prober: Rc<impl Prober>, Shared { plan, connections, interval }: Shared, view: usize, feed: Feed) {
    let Source::Url(probe) = &plan.views[view].source else { return };
    let criteria: Vec<&Criteria> = plan.targets_of(&plan.views[view]).map(|target| &target.criteria).collect();
    let reads_body = criteria.iter().any(|criteria| response::may_read_body(criteria));
    let mut logged_tries: u32 = 0;
    loop {
        let place = if reads_body { body::READERS.acquire().await.ok() } else { None };
        let connection = connections.take().await;
        let started = Instant::now();
        let answer = prober.probe(probe, &criteria, started + TRY_TIMEOUT).await;
        let Answer { verdicts, is_logged } = answer.unwrap_or_else(|error| Answer {
            verdicts: vec![Verdict::pending(format!("{error:#}")); criteria.len()],
            is_logged: false,
        });
        drop((place, connection));
        // Only a try can show that `failOn` has come to hold.
        let may_rest = verdicts.iter().all(Verdict::is_ready) && criteria.iter().all(|it| it.fail_on.is_empty());
        let objects = vec![Rc::new(fact(verdicts))];
        // The server may have made up its answer at once, however late it arrived.
        feed.send_for_all(Change::Listed { resource: None, objects, continuity: Continuity::Polled }, started).await;
        logged_tries = if is_logged { logged_tries.saturating_add(1) } else { 0 };
        let pause = interval * (logged_tries / TRIES_A_STEP).clamp(1, MOST_INTERVALS);
        let next_turn = async {
            sleep_until(started + pause).await;
            if may_rest {
                feed.polls_requested().await;
            }
        };
        // However long the pause, the gate asks for another try before it passes on an old one.
        tokio::select! {
            biased;
            () = feed.list_requested() => {}
            () = next_turn => {}
        }
    }
}

/// To the gate, a URL is one object with no name.
fn fact(verdicts: Vec<Verdict>) -> Fact {
    Fact {
        key: Key::new("", ""),
        uid: Box::default(),
        version: Box::default(),
        labels: None,
        excerpt: None,
        terminating: false,
        details: Details::None,
        pods: None,
        unsettled: None,
        judgements: verdicts.into_iter().map(|verdict| shared(Judgement::Verdict(verdict))).collect(),
    }
}
