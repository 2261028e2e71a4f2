//! Probes over the real network: expands a URL, hands it to its protocol, and takes the secrets out of the reasons.

use super::attempt::{self, Attempt};
use super::url::{Request, Values};
use super::{Answer, Prober, TRY_TIMEOUT, amqp, dns, grpc, http, in_time, local, mongodb, mysql, postgres, redis, tcp};
use crate::input::files;
use crate::model::probe::{Probe, Protocol, Reference};
use crate::model::{criteria::Criteria, verdict::Verdict};
use crate::net::tls::{self, Certificate, Trust};
use crate::net::url::Url;
use crate::text::shorten;
use anyhow::{Result, anyhow, ensure};
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use rustls::ClientConfig;
use std::{cell::Cell, time::Duration};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

const MAX_REASON_BYTES: usize = 600;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);

/// Each try is on a new connection.
pub struct Network {
    pub(super) roots: Vec<Certificate>,
    /// Trusts `roots`. Reading them again for each try would cost more than the try.
    pub(super) usual_tls: ClientConfig,
    variables: Values,
}

impl Network {
    pub fn new(roots: Vec<Certificate>, variables: Values) -> Result<Self> {
        Ok(Network { usual_tls: tls::client(Trust::Roots(roots.clone()), None)?, roots, variables })
    }

    /// Asks once more, for the text of an HTTP error. A request that may hold a secret gets none.
    pub async fn error_body(&self, probe: &Probe) -> Option<String> {
        let request = self.expand(probe).await.ok().filter(|request| request.scheme.protocol == Protocol::Http)?;
        // An error page may repeat the request, escaped or decoded in any way.
        if !request.secrets.is_empty() || !request.headers.is_empty() || request.urls[0].credentials.is_some() {
            return None;
        }
        let (is_logged, deadline) = (&Cell::new(false), Instant::now() + TRY_TIMEOUT);
        let (url, options) = (request.urls.first()?, &probe.options);
        http::error_body(&Attempt { network: self, request: &request, url, options, deadline, is_logged }).await
    }

    async fn expand(&self, probe: &Probe) -> Result<Request> {
        let mut values = Values::new();
        for (reference, _) in probe.references() {
            let value = match reference.clone() {
                Reference::Variable(_) => self.variables.get(reference).cloned(),
                // With no time limit, or a file that hangs would take another thread for each try.
                Reference::File(path) => Some(spawn_blocking(|| files::read_text(path)).await??.trim().to_owned()),
            };
            ensure!(value.as_deref() != Some(""), "{reference} is empty");
            values.extend(value.map(|value| (reference.clone(), value)));
        }
        probe.expand(&values)
    }
}

impl Prober for Network {
    async fn probe(&self, probe: &Probe, criteria: &[&Criteria], deadline: Instant) -> Result<Answer> {
        let (request, options, is_logged) = (&self.expand(probe).await?, &probe.options, &Cell::new(false));
        criteria.iter().try_for_each(|criteria| request.scheme.check_suits(options, criteria))?;
        let try_host = |url| async move {
            let attempt = Attempt { network: self, request, url, options, deadline, is_logged };
            let pending = |error| vec![Verdict::pending(url.hide_port_in(&format!("{error:#}"))); criteria.len()];
            verdicts(&attempt, criteria).await.unwrap_or_else(pending)
        };
        let mut tries: FuturesUnordered<_> = request.urls.iter().map(try_host).collect();
        let mut verdicts = tries.next().await.unwrap_or_default();
        // Several hosts have no checks but `ready`. Their reasons are sorted, so that the sum is the same each time.
        let mut reasons = Vec::from_iter(verdicts.first().map(|verdict| verdict.reason.to_string()));
        while !verdicts.iter().all(Verdict::is_ready)
            && let Some(next) = tries.next().await
        {
            reasons.extend(next.first().map(|verdict| verdict.reason.to_string()));
            reasons.sort();
            reasons.dedup();
            let sum =
                |verdict: Verdict| if verdict.is_ready() { verdict } else { Verdict::pending(reasons.join("; ")) };
            verdicts = next.into_iter().map(sum).collect();
        }
        for verdict in &mut verdicts {
            verdict.reason = shorten(&request.secrets.hide(&verdict.reason), MAX_REASON_BYTES).into();
        }
        Ok(Answer { verdicts, is_logged: is_logged.get() })
    }
}

async fn verdicts(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    // On the heap, so that a try takes only the room of its own protocol.
    let verdict = match attempt.request.scheme.protocol {
        Protocol::Http => return http::probe(attempt, criteria).boxed_local().await,
        Protocol::Tcp => return in_time(attempt.deadline, tcp::probe(attempt, criteria).boxed_local()).await?,
        Protocol::File => return Ok(vec![local::file(attempt).await?; criteria.len()]),
        Protocol::Unix => local::socket(attempt).boxed_local(),
        Protocol::Dns => dns::probe(attempt).boxed_local(),
        Protocol::Postgres => postgres::probe(attempt).boxed_local(),
        Protocol::MySql => mysql::probe(attempt).boxed_local(),
        Protocol::Redis => redis::probe(attempt).boxed_local(),
        Protocol::MongoDb => mongodb::probe(attempt).boxed_local(),
        Protocol::Amqp => amqp::probe(attempt).boxed_local(),
        Protocol::Grpc => grpc::probe(attempt).boxed_local(),
    };
    Ok(vec![in_time(attempt.deadline, verdict).await??; criteria.len()])
}

/// Whether the server of an `https://` URL shows a certificate that `roots` vouch for. It is sent no request.
pub async fn handshake(url: &str, roots: Vec<Certificate>) -> Result<()> {
    let (url, tls) = (Url::parse(url, &["https"])?, tls::client(Trust::Roots(roots), None)?);
    let opened = timeout(HANDSHAKE_TIMEOUT, attempt::connect(&url, Some(tls))).await;
    let too_slow = |_| anyhow!("no TLS handshake with {} within {}s", url.authority, HANDSHAKE_TIMEOUT.as_secs());
    opened.map_err(too_slow)??.close().await;
    Ok(())
}
