//! Whether the Pods bear out a status that says ready.

use super::{LONGEST_POLL, POLL, record::Record};
use crate::model::criteria::MinReplicas;
use crate::model::evidence::{Answer, PodState, Revision, Stage};
use crate::model::fact::Fact;
use crate::model::verdict::{Caveat, Verdict};
use crate::text::{self, count};
use std::time::Duration;

pub fn in_seconds(left: Duration) -> String {
    text::duration(Duration::from_secs(left.as_millis().div_ceil(1000) as u64))
}

pub fn awaited(why: &str, left: Duration) -> String {
    format!("{why}, and must stay up for {} more", in_seconds(left))
}

/// A Pod that is a target is watched, so it needs a timer and no question.
pub fn of_pod(record: &mut Record, fact: &Fact, own: &Verdict, now: Duration) -> Verdict {
    let Some(unsettled) = &fact.unsettled else { return own.clone() };
    record.note_unsettled(&fact.uid, unsettled, now);
    let Some(at) = record.settles_at(&fact.uid).filter(|at| *at > now) else { return own.clone() };
    record.review_at = Some(at.min(now + LONGEST_POLL));
    Verdict::pending(format!("Ready, but {}", awaited(&unsettled.why, at - now)))
}

/// Returns the verdict, and when to ask next.
pub fn of_workload(
    record: &Record,
    desired: i64,
    own: &Verdict,
    min_replicas: Option<MinReplicas>,
    is_drain: bool,
) -> (Verdict, Option<Duration>) {
    let but = |obstacle: &str| format!("{}, but {obstacle}", own.reason);
    let soon = Some(record.as_of + POLL);
    let pods = match record.answer() {
        Some(Answer::Pods { pods, .. }) => pods,
        // A Role from before settling still works. But nothing else can tell whether old Pods are left.
        Some(Answer::Forbidden(_)) if !is_drain => return (own.clone(), None),
        Some(Answer::Forbidden(why) | Answer::Failed(why)) => {
            let verdict = Verdict::pending(but(&format!("its Pods cannot be read: {why}")));
            return (verdict.with(Caveat::Warning), Some(record.as_of + 2 * POLL));
        }
        _ => {
            let verdict = Verdict::pending(but("its Pods have not been read yet"));
            return (verdict.with(Caveat::Unconfirmed), Some(Duration::ZERO));
        }
    };

    let needed = min_replicas.map_or(desired, |minimum| minimum.of(desired));
    let tally = Tally::of(pods, record);
    // The status has counted the Pods. They only take from its count, so one that we cannot find is not missed.
    if tally.settled < needed || min_replicas.is_none() && tally.next_to_settle.is_some() {
        match (tally.unready, tally.next_to_settle) {
            (Some((pod, trouble)), None) => return (Verdict::pending(but(&format!("pod/{pod}: {trouble}"))), soon),
            (unready, Some((at, pod, why))) => {
                let reason = but(&format!("pod/{pod}: {}", awaited(why, at - record.as_of)));
                let poll = if unready.is_some() { POLL } else { LONGEST_POLL };
                return (Verdict::pending(reason), Some(at.min(record.as_of + poll)));
            }
            (None, None) => {}
        }
    }
    let left = tally
        .old
        .first()
        .map(|first| format!("{} of an older revision left, such as pod/{first}", count(tally.old.len(), "Pod")));
    match (left, tally.restarted) {
        (Some(left), _) if is_drain => (Verdict::pending(but(&format!("it has {left}"))), soon),
        (Some(left), None) => (Verdict::ready(format!("{}, with {left}", own.reason)).with(Caveat::Remark), None),
        (left, Some((pod, restarts))) => {
            let left = left.map(|left| format!("; it has {left}")).unwrap_or_default();
            (Verdict::ready(but(&format!("pod/{pod}: {restarts}{left}"))).with(Caveat::Remark), None)
        }
        (None, None) => (own.clone(), None),
    }
}

/// A workload's Pods, each kind of them with an example.
#[derive(Default)]
struct Tally<'a> {
    settled: i64,
    unready: Option<(&'a str, &'a str)>,
    next_to_settle: Option<(Duration, &'a str, &'a str)>,
    restarted: Option<(&'a str, &'a str)>,
    old: Vec<&'a str>,
}

impl<'a> Tally<'a> {
    fn of(pods: &'a [PodState], record: &Record) -> Self {
        let mut tally = Tally::default();
        for PodState { name, uid, revision, stage } in pods {
            let is_old = *revision == Revision::Old;
            if is_old || matches!((revision, stage), (Revision::Unknown, Stage::Terminating)) {
                tally.old.push(name);
            }
            // Only a list that was asked for after that moment shows that the Pod lived to see it.
            let settles_at = record.settles_at(uid).filter(|at| *at > record.as_of && !is_old);
            match (stage, settles_at) {
                (Stage::Ready { unsettled: Some(unsettled), .. }, Some(at)) => {
                    tally.next_to_settle =
                        tally.next_to_settle.into_iter().chain([(at, &**name, &*unsettled.why)]).min()
                }
                (Stage::Ready { restarts, .. }, _) => {
                    tally.settled += 1;
                    tally.restarted = tally.restarted.or(restarts.as_deref().map(|restarts| (&**name, restarts)));
                }
                (Stage::Unready(trouble), _) if !is_old => tally.unready = tally.unready.or(Some((name, trouble))),
                _ => {}
            }
        }
        tally
    }
}
