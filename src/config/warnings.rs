//! What is allowed in a setting, a target or a rule, but looks like a slip.

use super::settings::{self, Settings};
use super::variables::Variables;
use crate::k8s::builtins;
use crate::k8s::kind::{Kind, KindRef};
use crate::model::check::{Check, Comparison};
use crate::model::criteria::{Criteria, Rule};
use crate::model::target::Target;
use std::time::Duration;

pub fn about_settings(settings: &Settings, variables: &Variables) -> Vec<String> {
    let (names, mut warnings) = (settings::names(), Vec::new());
    for unknown in variables.names_after("WAIT_").map(|rest| format!("WAIT_{rest}")).filter(|it| !names.contains(it)) {
        let similarity =
            |name: &&String| (strsim::jaro_winkler(&unknown.to_uppercase()[5..], &name[5..]) * 1000.0) as u32;
        let meant = names.iter().max_by_key(similarity).map_or("", String::as_str);
        warnings.push(format!("{unknown} is not a setting and is ignored: did you mean {meant}?"));
    }
    if !matches!(variables.get("TREAT_ERRORS_AS_READY"), Ok(None)) {
        warnings.push(
            "TREAT_ERRORS_AS_READY has no effect: use job-we, pod-we or --for=finished to accept an error".into(),
        );
    }
    if settings.fail_stuck_after.zip(settings.timeout).is_some_and(|(after, timeout)| after >= timeout) {
        warnings.push("WAIT_FAIL_STUCK_AFTER is no shorter than the timeout, so it can never apply".into());
    }
    warnings
}

pub fn about(target: &Target, timeout: Option<Duration>) -> Vec<String> {
    let literals = literals(&target.criteria).map(|slip| format!("{target}: {slip}"));
    let Some(query) = target.query() else { return literals.collect() };
    let misspelt = query.kinds.iter().filter_map(|kind| match kind {
        KindRef::One(Kind::Custom(custom)) if custom.group.is_none() => builtins::nearest(&custom.name)
            .map(|builtin| format!("{target}: {custom} is taken for a custom kind; did you mean {builtin}?")),
        _ => None,
    });
    let labels = query.selector.requirements().filter(|requirement| requirement.values().any(String::is_empty));
    let fields =
        query.field_selector.iter().flat_map(|fields| fields.split(',')).filter_map(|term| term.strip_suffix('='));
    let blank = labels.map(|label| label.key.as_str()).chain(fields.map(|field| field.trim_end_matches('!')));
    let is_too_late = target.assume_done_after.zip(timeout).is_some_and(|(after, timeout)| after > timeout);
    let too_late =
        is_too_late.then(|| format!("{target}: assumeDoneAfter is longer than the timeout, so it can never apply"));
    misspelt
        .chain(blank.map(|key| format!("{target}: {key} is compared with an empty value")))
        .chain(too_late)
        .chain(literals)
        .collect()
}

pub fn about_rule(rule: &Rule) -> Vec<String> {
    let misspelt = match &rule.kind {
        // A custom kind's group has a dot, and is none of Kubernetes' own.
        Kind::Custom(custom)
            if custom
                .group
                .as_deref()
                .is_none_or(|group| !group.contains('.') || builtins::is_builtin_group(group)) =>
        {
            builtins::nearest(&custom.name)
                .map(|builtin| format!("it is taken for a custom kind; did you mean {builtin}?"))
        }
        _ => None,
    };
    misspelt
        .into_iter()
        .chain(literals(&rule.criteria))
        .map(|slip| format!("the rule for {}: {slip}", rule.kind))
        .collect()
}

/// A single `=` before what looks like a path, or like the rest of `>=` or `<=`. In `failOn` it would never hold.
fn literals(criteria: &Criteria) -> impl Iterator<Item = String> {
    criteria.all_checks().filter_map(|check| {
        let Check::JsonPath { path, comparison: Some(Comparison::Is(value)) } = check else { return None };
        let is_number = |text: &str| crate::text::number::Decimal::parse(text).is_some();
        let is_slip = value.starts_with("{.") || value.strip_prefix(['<', '>']).is_some_and(is_number);
        is_slip.then(|| format!("all that follows {path}= is text; to compare, write ==, >= or <="))
    })
}
