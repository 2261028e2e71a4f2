//! Readiness of custom kinds: by the rule in `operators/` where there is one, and otherwise by the general rule.
//! docs/operators.md describes the format. `build.rs` embeds the files, and `load` reads each into `rule`s, whose lines
//! are `clause`s.

mod clause;
mod load;
mod operators;
mod parts;
mod rule;
#[cfg(test)]
mod tests;

use super::general;
use crate::k8s::object::{Fields, join_present};
use crate::model::verdict::Verdict;
use clause::first_held;
use rule::Rule;
use serde_json::Value;

/// Judges an object that is neither being deleted nor [`stale`].
pub fn ready(group: &str, kind: &str, object: &Value, has_status_subresource: bool) -> Verdict {
    let general = || general::ready(group, kind, object);
    match rule_for(group, kind, object) {
        // Rules come first: Argo's kinds have no status subresource, and yet a status is on its way.
        Some(rule) => rule.ready(object, &general),
        None if !has_status_subresource && !general::has_status(object) => general::exists(),
        None => general(),
    }
}

/// Why the status is older than the spec, if the object shows that it is.
pub fn stale(group: &str, kind: &str, object: &Value) -> Option<String> {
    let rule = rule_for(group, kind, object);
    // Nothing will ever update the observed generation of an object that no controller reports on.
    let is_unattended = rule.is_some_and(Rule::only_exists) && object.conditions().next().is_none();
    let own = rule.and_then(|rule| first_held(&rule.stale_on, object));
    let why = own.or_else(|| general::stale(object).filter(|_| !is_unattended))?;
    // Some operators record a generation only once it works, so the error is the real news.
    let trouble = ["Ready", "ReconcileSuccess"].iter().find_map(|kind| object.condition(kind).filter(|c| c.is_false()));
    Some(join_present(&why, &trouble.map(|condition| condition.describe()).unwrap_or_default()))
}

/// Ready when a run-once kind has ended, well or badly. Never failed.
pub fn finished(group: &str, kind: &str, object: &Value) -> Verdict {
    let (state, ended) = match rule_for(group, kind, object).filter(|rule| !rule.finished_on.is_empty()) {
        Some(rule) => match first_held(&rule.finished_on, object) {
            Some(end) => (end, true),
            None => (ready(group, kind, object, true).reason.into_owned(), false),
        },
        None => {
            let (state, ended) = general::run_state(object);
            (state.to_owned(), ended)
        }
    };
    if ended {
        Verdict::ready(join_present("finished", &state))
    } else {
        Verdict::pending(join_present("not finished", &state))
    }
}

/// The available and the desired replicas, if the object shows them.
pub fn replicas(group: &str, kind: &str, object: &Value) -> Option<(i64, i64)> {
    match rule_for(group, kind, object).and_then(|rule| rule.replicas.as_ref()) {
        Some(replicas) => Some(replicas.count(object)),
        None => general::replicas(object),
    }
}

fn rule_for(group: &str, kind: &str, object: &Value) -> Option<&'static Rule> {
    rules_for(group, kind).find(|rule| rule.when.iter().all(|clause| clause.held(object).is_some()))
}

fn rules_for(group: &str, kind: &str) -> impl Iterator<Item = &'static Rule> {
    let operators = operators::OPERATORS.iter().filter(|operator| operator.owns(group));
    operators.flat_map(|operator| operator.rules()).filter(|rule| rule.covers(group, kind))
}

/// A leading `*` in `pattern` matches any start.
fn fits(pattern: &str, name: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == name, |end| name.ends_with(end))
}
