//! Reads a selector as a manifest writes it.

use super::{Requirement, Selector, Test};
use crate::text::{quote, suggest};
use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::collections::BTreeSet;

impl Selector {
    /// Reads a map of labels, or `matchLabels` and `matchExpressions`.
    pub fn from_mapping(mapping: &Value) -> Result<Self> {
        const SECTIONS: [&str; 2] = ["matchLabels", "matchExpressions"];
        let Some(entries) = mapping.as_object().filter(|entries| !entries.is_empty()) else {
            bail!("expected labels, but found none");
        };
        super::refuse_too_many(scalars_in(mapping))?;
        let section_of = |key: &str| SECTIONS.into_iter().find(|section| section.eq_ignore_ascii_case(key));
        if entries.iter().all(|(key, value)| section_of(key).is_none() && !value.is_object() && !value.is_array()) {
            return entries.iter().map(|(key, value)| Requirement::from_label(key, value)).collect();
        }
        let mut selector = Vec::new();
        for (key, value) in entries {
            match (section_of(key), value) {
                (Some("matchLabels"), Value::Object(labels)) if !labels.is_empty() => {
                    for (key, value) in labels {
                        selector.push(Requirement::from_label(key, value)?);
                    }
                }
                (Some("matchExpressions"), Value::Array(expressions)) if !expressions.is_empty() => {
                    for expression in expressions {
                        selector.push(Requirement::from_expression(expression)?);
                    }
                }
                (Some("matchLabels"), _) => bail!("matchLabels is empty, or is not a map of labels"),
                (Some(_), _) => bail!("matchExpressions is empty, or is not a list"),
                (None, _) => bail!("unexpected {}: {}", quote(key), suggest(key, &SECTIONS)),
            }
        }
        Ok(selector.into_iter().collect())
    }
}

impl Requirement {
    fn from_label(key: &str, value: &Value) -> Result<Self> {
        Requirement::equals(key, label_value(key, value)?).checked()
    }

    fn from_expression(expression: &Value) -> Result<Self> {
        const KEYS: [&str; 3] = ["key", "operator", "values"];
        const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];
        let mut parts = [&Value::Null; 3];
        for (name, value) in expression.as_object().into_iter().flatten() {
            match KEYS.iter().position(|key| key.eq_ignore_ascii_case(name)) {
                Some(index) => parts[index] = value,
                None => bail!("unknown key {} in matchExpressions: {}", quote(name), suggest(name, &KEYS)),
            }
        }
        let [Value::String(key), Value::String(operator), values] = parts else {
            bail!("each of matchExpressions needs a key and an operator");
        };
        ensure!(values.is_null() || values.is_array(), "the values for {} must be a list", quote(key));
        let values = values.as_array().into_iter().flatten().map(|value| label_value(key, value).map(str::to_owned));
        let values: BTreeSet<String> = values.collect::<Result<_>>()?;
        let test = match (operator.to_lowercase().as_str(), values.is_empty()) {
            ("in", false) => Test::In(values),
            ("notin", false) => Test::NotIn(values),
            ("exists", true) => Test::Exists,
            ("doesnotexist", true) => Test::Absent,
            ("in" | "notin", true) => bail!("the values for {} are empty, and {operator} needs some", quote(key)),
            ("exists" | "doesnotexist", false) => bail!("{operator} takes no values"),
            _ => bail!("unknown operator {}: {}", quote(operator), suggest(operator, &OPERATORS)),
        };
        Requirement { key: key.clone(), test }.checked()
    }
}

fn scalars_in(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(scalars_in).sum(),
        Value::Object(entries) => entries.values().map(scalars_in).sum(),
        _ => 1,
    }
}

fn label_value<'a>(key: &str, value: &'a Value) -> Result<&'a str> {
    match value {
        Value::String(value) if !value.is_empty() => Ok(value),
        Value::String(_) | Value::Null => bail!("the label {} is empty", quote(key)),
        _ => bail!("the label {} takes one value; for several, use matchExpressions", quote(key)),
    }
}
