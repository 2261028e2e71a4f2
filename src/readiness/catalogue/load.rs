//! Reads an operator's embedded YAML into rules, the first time that one of its groups is judged.

use super::clause::{Clause, Code, Piece};
use super::fits;
use super::rule::{Replicas, Rule};
use crate::config::check;
use crate::config::yaml::{self, Dialect};
use crate::model::jsonpath::JsonPath;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::sync::OnceLock;

const KEYS: [&str; 10] =
    ["kind", "when", "staleOn", "failOn", "provisionalFailOn", "pendingOn", "for", "forAny", "replicas", "finishedOn"];

pub struct Operator {
    /// Its files' name.
    pub name: &'static str,
    groups: &'static [&'static str],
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
        let documents = yaml::documents(self.yaml, Dialect::Targets)?;
        documents.iter().flat_map(one_or_many).map(|rule| self.rule(rule)).collect()
    }

    fn rule(&self, rule: &Value) -> Result<Rule> {
        for key in rule.as_object().context("a rule is a mapping")?.keys() {
            ensure!(KEYS.contains(&key.as_str()), "unknown key {key}");
        }
        let clauses = |key: &str| -> Result<Vec<Clause>> {
            one_or_many(&rule[key]).iter().map(|line| self.clause(line).with_context(|| line.to_string())).collect()
        };
        Ok(Rule {
            kinds: one_or_many(&rule["kind"]).iter().map(|kind| Ok(text(kind)?.to_owned())).collect::<Result<_>>()?,
            when: clauses("when")?,
            stale_on: clauses("staleOn")?,
            fail_on: clauses("failOn")?,
            provisional_fail_on: clauses("provisionalFailOn")?,
            pending_on: clauses("pendingOn")?,
            all_of: clauses("for")?,
            any_of: clauses("forAny")?,
            replicas: rule.get("replicas").map(replicas).transpose()?,
            finished_on: clauses("finishedOn")?,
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
        let alternatives = values.split('|').map(|value| check::parse(&format!("{start}{value}")));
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

pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}
