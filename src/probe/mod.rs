//! URL targets: one bounded try a second, for the whole run.

mod body;
mod http;
mod tcp;

use crate::model::check::Criteria;
use crate::model::fact::{Details, Fact, Judgement, Key};
use crate::model::update::{Change, Continuity};
use crate::model::{feed::Feed, url::Url, verdict::Verdict};
use crate::net::{self, connections::Connections, dial, tls};
use crate::plan::{Plan, Source};
use anyhow::{Result, anyhow};
use std::{rc::Rc, time::Duration};
use tokio::time::{Instant, timeout_at};

const INTERVAL: Duration = Duration::from_secs(1);
const TRY_TIMEOUT: Duration = Duration::from_secs(5);
/// Within the try, so that the reason can say that it was connecting which took too long.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(4500);

/// One try at a URL. The simulation has its own.
pub trait Prober {
    /// A verdict for each of `criteria`. An error is pending for them all. The server has until `deadline`.
    fn probe(&self, url: &Url, criteria: &[&Criteria], deadline: Instant)
    -> impl Future<Output = Result<Vec<Verdict>>>;
}

/// Waits for a step of a try.
pub async fn in_time<T>(deadline: Instant, step: impl Future<Output = T>) -> Result<T> {
    timeout_at(deadline, step).await.map_err(|_| anyhow!("no answer within {}s", TRY_TIMEOUT.as_secs()))
}

/// Probes over the real network, each try on a new connection.
pub struct Network {
    http: net::http::Client,
}

impl Network {
    pub fn new(roots: Vec<tls::Certificate>) -> Result<Self> {
        let tls = tls::client(tls::Trust::Roots(roots), None)?;
        Ok(Network { http: net::http::client(net::http::connector(dial::direct(CONNECT_TIMEOUT), tls, None), None) })
    }

    /// Asks once more, for the text of an HTTP error.
    pub async fn error_body(&self, url: &Url) -> Option<String> {
        http::error_body(&self.http, Some(url).filter(|url| url.scheme != "tcp")?, Instant::now() + TRY_TIMEOUT).await
    }
}

impl Prober for Network {
    async fn probe(&self, url: &Url, criteria: &[&Criteria], deadline: Instant) -> Result<Vec<Verdict>> {
        match url.scheme {
            "tcp" => Ok(vec![in_time(deadline, tcp::probe(url, CONNECT_TIMEOUT)).await??; criteria.len()]),
            _ => http::probe(&self.http, url, criteria, deadline).await,
        }
    }
}

/// Probes the URL that is `view`, until the run ends.
pub async fn run(prober: Rc<impl Prober>, connections: Rc<Connections>, plan: Rc<Plan>, view: usize, feed: Feed) {
    let Source::Url(url) = &plan.views[view].source else { return };
    let criteria: Vec<&Criteria> = plan.targets_of(&plan.views[view]).map(|target| &target.criteria).collect();
    loop {
        let connection = connections.take().await;
        let started = Instant::now();
        let verdicts = prober.probe(url, &criteria, started + TRY_TIMEOUT).await;
        let pending = |error| vec![Verdict::pending(url.hide_port_in(&format!("{error:#}"))); criteria.len()];
        let verdicts = verdicts.unwrap_or_else(pending);
        drop(connection);
        let objects = vec![Rc::new(fact(verdicts))];
        // The server may have made up its answer at once, however late it arrived.
        feed.send_for_all(Change::Listed { resource: None, objects, continuity: Continuity::Polled }, started).await;
        let _ = timeout_at(started + INTERVAL, feed.list_requested()).await;
    }
}

/// To the gate, a URL is one object with no name.
fn fact(verdicts: Vec<Verdict>) -> Fact {
    Fact {
        key: Key::new("", ""),
        uid: Box::default(),
        version: Box::default(),
        labels: None,
        terminating: false,
        details: Details::None,
        pods: None,
        judgements: verdicts.into_iter().map(|verdict| Judgement::Verdict(verdict).shared()).collect(),
    }
}
