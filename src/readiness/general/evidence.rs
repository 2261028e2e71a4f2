//! Positive evidence, strongest first. It is asked for only when nothing objects.

use super::words::{Meaning, has_any, is_about_whole, is_in, words};
use super::{conditions, fields, replicas, shape};
use serde_json::Value;

/// Why the object is ready, if anything shows that it is.
pub fn find(kind: &str, object: &Value) -> Option<String> {
    if let Some(summary) = conditions::summary(object) {
        return Some(format!("{} is True", summary.kind()));
    }
    if let Some((flag, _)) = fields::flags(&object["status"]).find(|(flag, _)| Meaning::of(flag) == Meaning::Working) {
        return Some(format!("status.{flag} is true"));
    }
    let phases = fields::phases(kind, object);
    if let Some(phase) = phases.iter().find(|phase| proves(phase.value, kind, object)) {
        return Some(phase.describe());
    }
    // The rest is circumstantial. A phase that proves nothing, or a condition that we cannot read and that is not
    // True, may be the operator's way to say "not yet".
    let conditions = conditions::all(object);
    let is_unread = |name| Meaning::of(name) == Meaning::Unknown && !has_any(&words(name), "deprecated warning");
    let is_in_doubt = conditions.iter().any(|found| !found.is_true() && is_unread(found.kind()));
    if is_in_doubt || phases.iter().any(|phase| !phase.meaning().is_good() || phase.meaning() == Meaning::Step) {
        return None;
    }
    let current = conditions.iter().filter(|found| found.is_true() && !found.is_older_than(object));
    // As a condition, Running often means that the controller itself is at work.
    let mut current = current.filter(|found| found.kind() != "Running");
    if let Some(condition) = current.find(|found| proves(found.kind(), kind, object)) {
        return Some(format!("{} is True", condition.kind()));
    }
    if let Some((flag, _)) = fields::flags(&object["status"]).find(|(flag, _)| proves(flag, kind, object)) {
        return Some(format!("status.{flag} is true"));
    }
    replicas::complete(object).filter(|_| !shape::may_run_once(kind, object))
}

/// Whether this phase, or a True condition of this name, is enough for an object of this sort.
fn proves(name: &str, kind: &str, object: &Value) -> bool {
    // One part may be ready before the others are reported at all. But to sync something is the whole job.
    let is_sync = || words(name).last().is_some_and(|last| is_in(last, "synced synchronized"));
    if !is_about_whole(name, kind) && !is_sync() {
        return false;
    }
    let is_bare = words(name).len() == 1;
    match Meaning::of(name) {
        Meaning::Working | Meaning::Succeeded if is_bare => true,
        Meaning::Working => !shape::runs_once(kind),
        Meaning::Running => !shape::may_run_once(kind, object),
        // ReconcileSucceeded says no more than Reconciled, unless a run is what succeeded.
        Meaning::Succeeded if words(kind).last() == words(name).iter().rev().nth(1) => true,
        Meaning::Succeeded | Meaning::Applied | Meaning::Accepted => shape::is_configuration(kind, object),
        _ => false,
    }
}
