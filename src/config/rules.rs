//! Reads the user's rules: a YAML or JSON list of rules, or one rule on its own.

use super::keys::{Checks, Objects};
use super::{document, limits::refuse_too_long};
use crate::input::mapping::{Mapping, keys_of, one_or_many};
use crate::{k8s::kind::KindRef, model::criteria::Rule, text::quote};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// Each object is looked up among them.
const MAX_RULES: usize = 500;

pub fn parse(text: &str) -> Result<Vec<Rule>> {
    refuse_too_long(text.len())?;
    let documents = document::yaml_documents(text)?;
    // More likely a template that rendered nothing than a wish for no rules.
    ensure!(!documents.iter().all(Value::is_null), "there are no rules in it: write [] if that is meant");
    let mut rules = Vec::new();
    for (number, item) in (1..).zip(documents.iter().flat_map(one_or_many)) {
        rules.extend(parse_item(item).with_context(|| match item["kind"].as_str() {
            Some(kind) => format!("rule {number} ({})", quote(kind)),
            None => format!("rule {number}"),
        })?);
        ensure!(rules.len() <= MAX_RULES, "there are more rules than the limit of {MAX_RULES}");
    }
    Ok(rules)
}

/// One rule for each kind that the item names.
fn parse_item(item: &Value) -> Result<Vec<Rule>> {
    ensure!(item.is_object(), "a rule is a mapping, as in {{kind: Service, for: exists}}");
    let mapping = Mapping::new(item, &[&["kind", "apiVersion"], keys_of::<Checks>()].concat())?;
    let (objects, checks): (Objects, Checks) = (mapping.read()?, mapping.read()?);
    ensure!(!objects.kind.is_empty(), "a rule needs a kind");
    ensure!(checks != Checks::default(), "a rule needs for, forAny or failOn");
    let criteria = checks.criteria(None)?;
    ensure!(!criteria.is_deletion(), "a rule says when an object is ready, so it cannot wait for deleted");
    if let Some((alias, kind, _)) = objects.wait_for_alias() {
        bail!("{alias} already says what to wait for: write the rule for {kind}");
    }
    let kinds = objects.into_query(&criteria)?.kinds;
    Ok(kinds.iter().flat_map(KindRef::expand).map(|kind| Rule { kind, criteria: criteria.clone() }).collect())
}
