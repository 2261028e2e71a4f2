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
/// Once one MySQL host holds, the others get this long, since a handshake that is broken off counts against us.
const OTHER_HANDSHAKES: Duration = Duration::from_millis(500);

/// Each try is on a new connection.
pub struct Network {
    pub(super) roots: Vec<Certificate>,
    /// Trusts `roots`. Reading them again for each try would cost more than the try.
    pub(super) usual_tls: ClientConfig,
    variables: Values,
    pub(super) held_logins: mysql::Held,
    pub(super) dialled: tcp::Dialled,
}

impl Network {
    pub fn new(roots: Vec<Certificate>, variables: Values) -> Result<Self> {
        let usual_tls = tls::client(Trust::Roots(roots.clone()), None)?;
        Ok(Network {
            usual_tls,
            roots,
            variables,
            held_logins: mysql::Held::default(),
            dialled: tcp::Dialled::default(),
        })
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
        for reference in probe.implied_variables().map(|name| Reference::Variable(name.into())) {
            values.extend(self.variables.get(&reference).map(|value| (reference, value.clone())));
        }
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
        let mut answers: Vec<Vec<Verdict>> = Vec::new();
        let mut verdicts = Vec::new();
        while let Some(answer) = tries.next().await {
            answers.push(answer);
            verdicts = (0..criteria.len()).map(|at| best(answers.iter().filter_map(|answer| answer.get(at)))).collect();
            if verdicts.iter().all(Verdict::is_ready) {
                break;
            }
        }
        if request.scheme.protocol == Protocol::MySql {
            let _ = timeout(OTHER_HANDSHAKES, tries.count()).await;
        }
        for verdict in &mut verdicts {
            verdict.reason = shorten(&request.secrets.hide(&verdict.reason), MAX_REASON_BYTES).into();
        }
        Ok(Answer { verdicts, is_logged: is_logged.get() })
    }
}

/// Of the hosts' verdicts, one that holds, or else all their reasons. Those are sorted, so that the sum is the same each time.
fn best<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> Verdict {
    let mut verdicts: Vec<&Verdict> = verdicts.collect();
    if let Some(ready) = verdicts.iter().find(|verdict| verdict.is_ready()) {
        return (*ready).clone();
    }
    verdicts.sort_by_key(|verdict| &verdict.reason);
    verdicts.dedup();
    match verdicts[..] {
        [only] => only.clone(),
        _ => Verdict::pending(verdicts.iter().map(|verdict| &*verdict.reason).collect::<Vec<&str>>().join("; ")),
    }
}

async fn verdicts(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    // On the heap, so that a try takes only the room of its own protocol.
    let verdict = match attempt.request.scheme.protocol {
        Protocol::Http => return http::probe(attempt, criteria).boxed_local().await,
        Protocol::Tcp => return in_time(attempt.deadline, tcp::probe(attempt, criteria).boxed_local()).await?,
        Protocol::Postgres => {
            return in_time(attempt.deadline, postgres::probe(attempt, criteria).boxed_local()).await?;
        }
        Protocol::MySql => return in_time(attempt.deadline, mysql::probe(attempt, criteria).boxed_local()).await?,
        Protocol::File => return Ok(vec![local::file(attempt).await?; criteria.len()]),
        Protocol::Unix => local::socket(attempt).boxed_local(),
        Protocol::Dns => dns::probe(attempt).boxed_local(),
        Protocol::Redis => attempt.converse(redis::converse).boxed_local(),
        Protocol::MongoDb => attempt.converse(mongodb::converse).boxed_local(),
        Protocol::Amqp => amqp::probe(attempt).boxed_local(),
        Protocol::Grpc => grpc::probe(attempt).boxed_local(),
    };
    Ok(vec![in_time(attempt.deadline, verdict).await??; criteria.len()])
}

/// Whether the server of an `https://` URL shows a certificate that `roots` vouch for. It is sent no request.
///
/// With a `host`, that is dialled, and the URL's is only the name in the certificate.
pub async fn handshake(url: &str, host: Option<&str>, roots: Vec<Certificate>, within: Duration) -> Result<()> {
    let (url, tls) = (Url::parse(url, &["https"])?, tls::client(Trust::Roots(roots), None)?);
    let dialled = match host {
        Some(host) => &Url::parse(&format!("https://{host}:{}", url.port), &["https"])?,
        None => &url,
    };
    let opened = timeout(within, async { attempt::connect(dialled, None).await?.secured(tls, &url.host).await }).await;
    let too_slow = |_| anyhow!("no TLS handshake with {} within {}s", dialled.authority, within.as_secs());
    opened.map_err(too_slow)??.close().await;
    Ok(())
}
