//! Reads an operator's embedded YAML into rules, the first time that one of its groups is judged.

use super::clause::{Clause, Code, Piece};
use super::fits;
use super::rule::{Replicas, Rule};
use crate::input::{mapping::one_or_many, yaml};
use crate::k8s::jsonpath::JsonPath;
use crate::readiness::syntax;
use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;
use std::sync::OnceLock;

/// A rule as it is written. Each key but the last takes one line or a list.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    kind: Value,
    when: Value,
    stale_on: Value,
    fail_on: Value,
    provisional_fail_on: Value,
    pending_on: Value,
    stuck_on: Value,
    warn_on: Value,
    r#for: Value,
    for_any: Value,
    finished_on: Value,
    replicas: Option<Value>,
}

pub struct Operator {
    /// Its files' name.
    pub name: &'static str,
    pub groups: &'static [&'static str],
    yaml: &'static str,
    code: &'static [(&'static str, Code)],
    rules: OnceLock<Vec<Rule>>,
}

impl Operator {
    pub const fn new(
        name: &'static str,
        groups: &'static [&'static str],
        yaml: &'static str,
        code: &'static [(&'static str, Code)],
    ) -> Self {
        Operator { name, groups, yaml, code, rules: OnceLock::new() }
    }

    pub fn owns(&self, group: &str) -> bool {
        self.groups.iter().any(|pattern| fits(pattern, group))
    }

    pub fn rules(&self) -> &[Rule] {
        // The text is our own, and the tests read all of it.
        self.rules.get_or_init(|| self.read().unwrap_or_else(|error| panic!("{}.yaml: {error:#}", self.name)))
    }

    fn read(&self) -> Result<Vec<Rule>> {
        let documents = yaml::as_typed(self.yaml)?;
        documents.iter().flat_map(one_or_many).map(|rule| self.rule(Written::deserialize(rule)?)).collect()
    }

    fn rule(&self, mut rule: Written) -> Result<Rule> {
        let clauses = |lines: &Value| -> Result<Vec<Clause>> {
            one_or_many(lines).iter().map(|line| self.clause(line).with_context(|| line.to_string())).collect()
        };
        if rule.r#for.is_null() && rule.for_any.is_null() {
            rule.r#for = "ready".into();
        }
        Ok(Rule {
            kinds: one_or_many(&rule.kind).iter().map(|kind| Ok(text(kind)?.to_owned())).collect::<Result<_>>()?,
            when: clauses(&rule.when)?,
            stale_on: clauses(&rule.stale_on)?,
            fail_on: clauses(&rule.fail_on)?,
            provisional_fail_on: clauses(&rule.provisional_fail_on)?,
            pending_on: clauses(&rule.pending_on)?,
            stuck_on: clauses(&rule.stuck_on)?,
            warn_on: clauses(&rule.warn_on)?,
            all_of: clauses(&rule.r#for)?,
            any_of: clauses(&rule.for_any)?,
            replicas: rule.replicas.as_ref().map(replicas).transpose()?,
            finished_on: clauses(&rule.finished_on)?,
        })
    }

    /// `CHECK`, `code=NAME` or `CHECK: REASON`, which to YAML is a mapping with one entry.
    fn clause(&self, line: &Value) -> Result<Clause> {
        let entries: Vec<_> = line.as_object().into_iter().flatten().collect();
        let (check, reason) = match entries[..] {
            [(check, reason)] => (check.as_str(), text(reason)?),
            _ => (text(line)?, ""),
        };
        if let Some(name) = check.strip_prefix("code=") {
            let (_, code) = self.code.iter().find(|(known, _)| *known == name).context("no such function")?;
            return Ok(Clause::Code(*code));
        }
        // `condition=Synced=False|Unknown` stands for `condition=Synced=False` and `condition=Synced=Unknown`.
        let (start, values) = check.split_at(check.rfind('=').map_or(0, |at| at + 1));
        let alternatives = values.split('|').map(|value| syntax::parse(&format!("{start}{value}")));
        Ok(Clause::Checks { alternatives: alternatives.collect::<Result<_>>()?, wording: wording(reason)? })
    }
}

/// Splits a reason into its text and its `{PATH}`s.
fn wording(mut reason: &str) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    while !reason.is_empty() {
        let (piece, rest) = match reason.find('{').unwrap_or(reason.len()) {
            0 => JsonPath::parse_prefix(reason).map(|(path, rest)| (Piece::Value(path), rest))?,
            end => (Piece::Text(reason[..end].to_owned()), &reason[end..]),
        };
        pieces.push(piece);
        reason = rest;
    }
    Ok(pieces)
}

fn replicas(keys: &Value) -> Result<Replicas> {
    let path = |value: &Value| match JsonPath::parse_prefix(text(value)?)? {
        (path, "") => Ok(path),
        _ => bail!("{value} is not a path"),
    };
    Ok(Replicas {
        available: path(&keys["available"])?,
        desired: one_or_many(&keys["desired"]).iter().map(path).collect::<Result<_>>()?,
        noun: keys["noun"].as_str().unwrap_or("replicas available").to_owned(),
        if_reported: keys["ifReported"] == "true",
    })
}

fn text(value: &Value) -> Result<&str> {
    value.as_str().with_context(|| format!("expected text, not {value}"))
}
