//! Readiness of custom kinds: by the rule in `operators/` where there is one, and otherwise by the general rule.
//! README.md describes the format. `build.rs` embeds the files, and `load` reads each into `rule`s, whose lines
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
use crate::k8s::resource::Resource;
use crate::model::verdict::Verdict;
use clause::first_held;
use rule::Rule;
use serde_json::Value;

/// Judges an object that is neither being deleted nor [`stale`].
pub fn ready(group: &str, kind: &str, object: &Value, kind_has_status: bool) -> Verdict {
    let general = || general::ready(group, kind, object);
    match rule_for(group, kind, object) {
        // Rules come first: Argo's kinds have no status subresource, and yet a status is on its way.
        Some(rule) => rule.ready(object, &general),
        None if !kind_has_status && !general::has_status(object) => general::exists(),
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

/// Trouble that may heal, and is a failure if it lasts.
pub fn stuck(group: &str, kind: &str, object: &Value) -> Option<String> {
    first_held(&rule_for(group, kind, object)?.stuck_on, object)
}

pub fn has_rule(group: &str, kind: &str, object: &Value) -> bool {
    rule_for(group, kind, object).is_some()
}

/// Whether every object of a kind has a rule. With no cluster to ask, `name` is the kind or its usual plural.
pub fn covers(group: &str, name: &str) -> bool {
    let (name, operators) = (name.to_lowercase(), operators::OPERATORS.iter().filter(|operator| operator.owns(group)));
    let mut covered = operators.flat_map(spellings);
    covered.any(|pattern| rule::names(&pattern, group, &name))
}

/// What [`covers`] goes by, for the Helm library: each is `name.group`, and either part may start with `*`.
pub fn patterns() -> Vec<String> {
    let mut patterns = Vec::new();
    for operator in &operators::OPERATORS {
        for spelling in spellings(operator) {
            match spelling.contains('.') {
                true => patterns.push(spelling),
                false => patterns.extend(operator.groups.iter().map(|group| format!("{spelling}.{group}"))),
            }
        }
    }
    patterns
}

fn spellings(operator: &load::Operator) -> Vec<String> {
    let mut spellings = Vec::new();
    for pattern in operator.rules().iter().filter(|rule| rule.when.is_empty()).flat_map(|rule| &rule.kinds) {
        let (kind, group) = pattern.split_at(pattern.find('.').unwrap_or(pattern.len()));
        spellings.push(pattern.to_lowercase());
        if kind != "*" {
            spellings.push(Resource::usual_plural(kind) + group);
        }
    }
    spellings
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
