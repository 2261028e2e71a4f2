//! What we have watched happen to one custom resource: its revisions, and its edits.

use crate::model::custom::{Custom, Release};
use crate::model::verdict::Verdict;
use crate::readiness::gitops::revision;
use std::time::Duration;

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
        if release.applied_instead.as_ref().is_some_and(|applied| revision::names(wanted, applied)) {
            reason = format!("{shown} is applied, but it has gone on to try {present}; {advice}");
        } else if revision::was_at(release, wanted) {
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
