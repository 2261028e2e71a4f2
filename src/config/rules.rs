//! Reads the user's rules: a YAML or JSON list of rules, or one rule on its own.

use super::draft::{Draft, Key};
use super::limits::refuse_too_long;
use super::{document, mapping, sources};
use crate::model::check::Criteria;
use crate::model::password;
use crate::model::rule::{Rule, Rules};
use crate::model::text::quote;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// Each object is looked up among them.
const MAX_RULES: usize = 500;

/// Where rules are written. The two add up.
#[derive(Default)]
pub struct RuleSources {
    pub inline: Option<String>,
    /// The variable or the flag that names the file, and its path.
    pub file: Option<(&'static str, String)>,
}

impl RuleSources {
    pub fn load(self) -> Result<Rules> {
        let parse = |text: &str| password::parse_discreetly(text, parse);
        let mut rules = self.inline.as_deref().map_or(Ok(Vec::new()), parse).context("WAIT_RULES")?;
        if let Some((setting, path)) = &self.file {
            let parsed = sources::read_file(path).and_then(|text| parse(&text));
            rules.extend(parsed.with_context(|| format!("{setting} {}", password::hide(path)))?);
        }
        Rules::new(rules)
    }
}

pub fn parse(text: &str) -> Result<Vec<Rule>> {
    refuse_too_long(text.len())?;
    let documents = document::yaml_documents(text)?;
    // More likely a template that rendered nothing than a wish for no rules.
    ensure!(!documents.iter().all(Value::is_null), "there are no rules in it: write [] if that is meant");
    let mut rules = Vec::new();
    for (number, item) in (1..).zip(document::items(documents)) {
        rules.extend(parse_item(&item).with_context(|| match item["kind"].as_str() {
            Some(kind) => format!("rule {number} ({})", quote(kind)),
            None => format!("rule {number}"),
        })?);
        ensure!(rules.len() <= MAX_RULES, "there are more rules than the limit of {MAX_RULES}");
    }
    Ok(rules)
}

/// One rule for each kind that the item names.
fn parse_item(item: &Value) -> Result<Vec<Rule>> {
    let Value::Object(entries) = item else { bail!("a rule is a mapping, as in {{kind: Service, for: exists}}") };
    let draft = mapping::read(entries, |key| is_check(key) || matches!(key, Key::Kind | Key::ApiVersion))?;
    ensure!(!draft.kinds.is_empty(), "a rule needs a kind");
    let criteria = criteria_of(&draft)?;
    Ok(draft.kinds_of_rule(&criteria)?.into_iter().map(|kind| Rule { kind, criteria: criteria.clone() }).collect())
}

fn is_check(key: Key) -> bool {
    matches!(key, Key::For | Key::ForAny | Key::FailOn)
}

fn criteria_of(draft: &Draft) -> Result<Criteria> {
    let says_nothing = draft.checks.is_empty() && draft.any_of.is_empty() && draft.fail_on.is_empty();
    ensure!(!says_nothing, "a rule needs for, forAny or failOn");
    let criteria = draft.criteria()?;
    ensure!(!criteria.is_deletion(), "a rule says when an object is ready, so it cannot wait for deleted");
    Ok(criteria)
}
