//! `WAIT_FAIL_STUCK_AFTER`: fails an object that has been in trouble for too long.
//!
//! The clocks are our own, since a Pod that was stuck long before we came may be about to be mended.

use super::POLL;
use super::record::{Clock, Record};
use crate::model::criteria::Criteria;
use crate::model::evidence::{Answer, Suspect};
use crate::model::{fact::Fact, verdict::Verdict};
use crate::text;
use std::time::Duration;

/// We look four times in the setting's duration, but at least this often. A Pod can be stuck that long before we see it.
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);

/// Takes in the last answer.
pub fn wind_clocks(record: &mut Record, after: Duration) {
    let mut clocks = std::mem::take(&mut record.clocks);
    if let Some(Answer::Pods { suspects, .. }) = record.last_answer() {
        let mut earlier = std::mem::take(&mut clocks);
        for suspect in suspects.iter().filter(|it| record.settles_at(&it.id).is_none_or(|at| at > record.as_of)) {
            let mut clock =
                earlier.remove(&suspect.id).unwrap_or(Clock { due: record.as_of + after, crashes_when_due: None });
            if record.as_of >= clock.due {
                clock.crashes_when_due.get_or_insert(suspect.crashes);
            }
            clocks.insert(suspect.id.clone(), clock);
        }
    }
    record.clocks = clocks;
}

/// Returns a failure or else the `pending` verdict, and when to look next.
pub fn weigh(
    record: &Record,
    fact: &Fact,
    criteria: &Criteria,
    after: Duration,
    pending: Verdict,
) -> (Verdict, Duration) {
    let interval = (after / 4).clamp(POLL, LONGEST_INTERVAL);
    let dues = record.clocks.values().map(|clock| clock.due).filter(|due| *due > record.as_of);
    let is_overdue = record.clocks.values().any(|clock| clock.due <= record.as_of);
    let look_at = match record.last_answer() {
        None => Duration::ZERO,
        Some(Answer::Forbidden(_)) => record.as_of + LONGEST_INTERVAL,
        Some(_) if is_overdue => record.as_of + interval.min(2 * POLL),
        Some(_) => dues.fold(record.as_of + interval, Duration::min),
    };
    let Some(Answer::Pods { suspects, .. }) = record.answer() else { return (pending, look_at) };
    let is_lost = |suspect: &&Suspect| record.clocks.get(&suspect.id).is_some_and(|clock| clock.has_run_out(suspect));
    let Some(first) = suspects.iter().find(is_lost) else { return (pending, look_at) };
    if let (Some(pods), Some(minimum)) = (&fact.pods, criteria.min_replicas) {
        let lost: i64 = suspects.iter().filter(is_lost).map(|suspect| suspect.replicas).sum();
        if pods.desired.max(pods.created) - lost >= minimum.of(pods.desired) {
            return (pending, look_at);
        }
    }
    let who = first.who.as_ref().map(|who| format!("{who} has been ")).unwrap_or_default();
    (Verdict::failed(format!("{who}stuck for {}: {}", text::duration(after), first.trouble)), look_at)
}
