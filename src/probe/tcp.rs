//! `tcp://`: holds when a connection opens. `alive` also asks that the peer does not hang up at once.
//!
//! MySQL blocks a host that keeps hanging up on its greeting. So each try listens for one, and takes its leave properly.

use super::attempt::{self, Attempt};
use super::mysql;
use crate::model::verdict::Outcome;
use crate::model::{check::Check, criteria::Criteria, verdict::Verdict};
use crate::readiness::evaluate::{self, Finding};
use anyhow::Result;
use std::{cell::RefCell, collections::BTreeMap, time::Duration};
use tokio::time::{Instant, timeout};

/// A proxy accepts at once, and hangs up as soon as it finds that it has no backend.
const STAYS_OPEN_FOR: Duration = Duration::from_millis(250);
/// Most peers never speak first, so the try that finds one open and the try that confirms it listen only this long, plus
/// the time that connecting took.
const BRIEFLY: Duration = Duration::from_millis(10);
const BRIEF_TRIES: u32 = 2;
const MYSQL_PORT: u16 = 3306;

/// How often each address has taken a connection.
#[derive(Default)]
pub struct Dialled(RefCell<BTreeMap<String, u32>>);

impl Dialled {
    fn count(&self, address: String) -> u32 {
        *self.0.borrow_mut().entry(address).and_modify(|count| *count = count.saturating_add(1)).or_insert(1)
    }
}

pub async fn probe(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    let began = Instant::now();
    let mut wire = attempt::connect(attempt.url, None).await?;
    let is_brief = attempt.network.dialled.count(attempt.url.address()) <= BRIEF_TRIES
        && attempt.url.port != MYSQL_PORT
        && !criteria.iter().any(|criteria| criteria.wants(&Check::Alive));
    let patience = if is_brief { STAYS_OPEN_FOR.min(BRIEFLY + began.elapsed()) } else { STAYS_OPEN_FOR };
    let alive = match timeout(patience, wire.hear_anything()).await {
        Ok(Ok(())) => Verdict::ready("connected, and the peer speaks"),
        Ok(Err(_)) => Verdict::pending("connected, but the peer hung up at once, as a proxy with no backend does"),
        Err(_) => Verdict::ready("connected, and the connection stays open"),
    };
    attempt.is_logged.set(mysql::leave_if_greeted(wire).await);
    let connected = Verdict::ready("connected");
    let of_check = |check: &Check| Finding::Verdict(if *check == Check::Alive { &alive } else { &connected }.clone());
    let judge =
        |criteria: &&Criteria| evaluate::criteria(criteria, |_| Outcome::Unmet(String::new()), of_check).verdict();
    Ok(criteria.iter().filter_map(judge).collect())
}
