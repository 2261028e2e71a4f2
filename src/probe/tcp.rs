//! `tcp://`: holds when a connection opens. `alive` also asks that the peer does not hang up at once.

use super::attempt::Attempt;
use crate::model::verdict::Outcome;
use crate::model::{check::Check, criteria::Criteria, verdict::Verdict};
use crate::readiness::evaluate::{self, Finding};
use anyhow::Result;
use std::time::Duration;

/// A proxy accepts at once, and hangs up as soon as it finds that it has no backend.
const STAYS_OPEN_FOR: Duration = Duration::from_millis(250);

pub async fn probe(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    let mut wire = attempt.connect().await?;
    let connected = Verdict::ready("connected");
    if !criteria.iter().any(|criteria| criteria.wants(&Check::Alive)) {
        return Ok(vec![connected; criteria.len()]);
    }
    let any_byte = wire.receive(|bytes| Ok(bytes.first().copied()));
    let alive = match tokio::time::timeout(STAYS_OPEN_FOR, any_byte).await {
        Ok(Ok(_)) => Verdict::ready("connected, and the peer speaks"),
        Ok(Err(_)) => Verdict::pending("connected, but the peer hung up at once, as a proxy with no backend does"),
        Err(_) => Verdict::ready("connected, and the connection stays open"),
    };
    let of_check = |check: &Check| Finding::Verdict(if *check == Check::Alive { &alive } else { &connected }.clone());
    let judge =
        |criteria: &&Criteria| evaluate::criteria(criteria, |_| Outcome::Unmet(String::new()), of_check).verdict();
    Ok(criteria.iter().filter_map(judge).collect())
}
