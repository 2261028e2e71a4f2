//! A custom resource against what its own status cannot vouch for: its revision, its last edit and its workloads.

use super::{LONGEST_POLL, POLL, record::Record, settling};
use crate::model::custom::{Custom, Deployed, Release};
use crate::model::evidence::{Answer, WorkloadState};
use crate::model::verdict::{Caveat, Verdict};
use crate::readiness::gitops::revision;
use crate::text::count;
use std::time::Duration;

/// What we have watched happen to one object.
#[derive(Default)]
pub struct History {
    pub uid: Box<str>,
    has_had_revision: bool,
    /// The revisions at which we first found it.
    first_revision: Option<String>,
    /// The digests of its spec and its status.
    digests: Option<(u64, Option<u64>)>,
    /// Until then, its status may be from before its last edit.
    in_doubt_until: Duration,
}

pub enum Standing {
    /// It is at the revision, or none was asked for.
    AtRevision,
    /// It cannot hold, but its trouble may be our revision's.
    Unproven(Verdict),
    /// Its status and its workloads are another revision's.
    AtAnother(Verdict),
}

impl History {
    pub fn of(uid: &str) -> Self {
        History { uid: uid.into(), ..History::default() }
    }

    pub fn standing(&mut self, release: &Release, wanted: &str, own: &Verdict) -> Standing {
        let unproven =
            |why: String| Standing::Unproven(if own.is_ready() { Verdict::pending(why) } else { own.clone() });
        if release.sources.is_empty() {
            return unproven("it reports no revision yet".into());
        }
        let (present, shown) = (revision::describe(release), revision::abbreviate(wanted));
        let has_moved = *self.first_revision.get_or_insert_with(|| present.clone()) != present;
        if revision::is_at(release, wanted) {
            self.has_had_revision = true;
            return match &release.applied_instead {
                Some(applied) => unproven(format!("{} is applied, not {shown}", revision::abbreviate(applied))),
                None => Standing::AtRevision,
            };
        }
        let advice = revision::USE_A_MANIFEST;
        if self.has_had_revision {
            return Standing::AtAnother(Verdict::failed(format!("{present} has taken the place of {shown}; {advice}")));
        }
        // We cannot tell a later commit from an earlier one, and a rollback comes back to a revision in the history.
        let mut reason = format!("it is at {present}, not {shown}");
        if revision::was_at(release, wanted) {
            reason += &format!(", which it has had before; {advice}");
        } else if has_moved {
            reason += &format!(", and may have gone past it; {advice}");
        } else if !own.is_ready() {
            reason += &format!("; {}", own.reason);
        }
        Standing::AtAnother(Verdict::pending(reason))
    }

    /// Takes in the object as it is now. Returns until when its status may be from before its last edit, if it may.
    pub fn doubt(&mut self, custom: &Custom, settle: Duration, now: Duration) -> Option<Duration> {
        let undated = custom.undated.as_ref()?;
        // What we watch happen has an order, which the server's record, in whole seconds, may lack.
        self.in_doubt_until = match self.digests.replace((custom.spec, undated.status)) {
            Some((spec, status)) if spec == custom.spec && status == undated.status => self.in_doubt_until,
            Some((spec, _)) if spec == custom.spec => Duration::ZERO,
            Some((_, status)) if status == undated.status => now + settle,
            _ => now + undated.left,
        };
        Some(self.in_doubt_until).filter(|until| *until > now)
    }
}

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
    settling::of_workload(record, desired, &Verdict::ready(all_ready), None, false)
}

/// Whether `doubt` matters. A kind with no status has none to write, but its workloads may be about to change.
pub fn awaits_operator(record: &Record, custom: &Custom) -> bool {
    let has_workloads = matches!(record.answer(), Some(Answer::Pods { workloads, .. }) if !workloads.is_empty());
    has_workloads || custom.undated.as_ref().is_some_and(|undated| undated.status.is_some())
}
