//! A custom resource against the workloads below it.

use super::{LONGEST_POLL, POLL, record::Record, settling};
use crate::model::custom::{Custom, Deployed};
use crate::model::evidence::{Answer, WorkloadState};
use crate::model::verdict::{Caveat, Verdict};
use crate::text::count;
use std::time::Duration;

/// `own` is ready, or pending only because its status cannot be read. Returns the verdict, and when to ask next.
pub fn with_workloads(record: &Record, custom: &Custom, own: &Verdict) -> (Verdict, Option<Duration>) {
    // Each look takes several lists, so they thin out as a wait goes on.
    let soon = Some(record.as_of + (POLL + POLL * record.answers / 30).min(LONGEST_POLL) + 4 * record.took);
    let workloads = match record.answer() {
        Some(Answer::Pods { workloads, .. }) => workloads,
        Some(Answer::Forbidden(why) | Answer::Failed(why)) => {
            let verdict = Verdict::pending(format!("its workloads cannot be read: {why}"));
            return (verdict.with(Caveat::Warning), Some(record.as_of + 2 * POLL));
        }
        _ if own.is_ready() => {
            let verdict = Verdict::pending(format!("{}, but its workloads have not been read yet", own.reason));
            return (verdict.with(Caveat::Unconfirmed), Some(Duration::ZERO));
        }
        _ => return (own.clone().with(Caveat::Unconfirmed), Some(Duration::ZERO)),
    };
    let status = if own.is_ready() { &own.reason } else { "its status does not say" };
    if let Some(WorkloadState { label, verdict, .. }) = workloads.iter().find(|it| !it.verdict.is_ready()) {
        let link = if own.is_ready() { "but" } else { "and" };
        return (Verdict::pending(format!("{status}, {link} {label}: {}", verdict.reason)), soon);
    }
    let all_ready = match &workloads[..] {
        [] if *custom.deployed() == Deployed::Elsewhere => {
            let reason = format!("{status}; its workloads are in another cluster, where we cannot look");
            return (Verdict::ready(reason).with(Caveat::Remark), None);
        }
        [] if own.is_ready() => return (own.clone(), None),
        [] => return (own.clone(), Some(record.as_of + (POLL * record.answers).min(2 * LONGEST_POLL))),
        [only] => format!("{status}; {} is ready", only.label),
        several => format!("{status}; the {} below it are ready", count(several.len(), "workload")),
    };
    // Only a list that was asked for after that moment shows that they lasted, and that no other was added.
    let proven_at =
        workloads.iter().filter(|it| it.unproven.is_some()).filter_map(|it| record.settles_at(&it.uid)).max();
    if let Some(at) = proven_at.filter(|at| *at > record.as_of) {
        let reason = settling::awaited(&all_ready, at - record.as_of);
        return (Verdict::pending(reason), Some(at.min(record.as_of + LONGEST_POLL)));
    }
    let desired = workloads.iter().map(|workload| workload.desired).sum();
    let caveat = own.caveat.filter(|_| own.is_ready());
    settling::of_workload(record, desired, &Verdict { caveat, ..Verdict::ready(all_ready) }, None, false)
}

/// Whether an edit that the status may not show matters. A kind with no status has none to write, but its workloads may be about to change.
pub fn awaits_operator(record: &Record, custom: &Custom) -> bool {
    let has_workloads = matches!(record.answer(), Some(Answer::Pods { workloads, .. }) if !workloads.is_empty());
    has_workloads || custom.undated.as_ref().is_some_and(|undated| undated.status.is_some())
}
