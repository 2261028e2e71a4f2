//! Label selectors: what they match, and their canonical spelling.

mod mapping;
mod parse;

use super::names::{is_dns_subdomain, is_label_word};
use crate::text::quote;
use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::{collections::BTreeSet, fmt, sync::Arc};

/// A selector travels in a URL, and servers refuse long ones.
pub const MAX_BYTES: usize = 8192;

/// Sorted, so that equal selectors are spelt alike and share a read. One may be given to hundreds of names, and takes
/// fifty times its text, so copies share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Selector(Arc<[Requirement]>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub key: String,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    In(BTreeSet<String>),
    NotIn(BTreeSet<String>),
    Exists,
    Absent,
    Above(i64),
    Below(i64),
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_a_copy_of(&self, other: &Selector) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.0.iter()
    }

    pub fn matches(&self, labels: &Value) -> bool {
        self.0.iter().all(|requirement| requirement.matches(labels))
    }

    /// For labels that are kept as pairs of a key and a value.
    pub fn matches_pairs(&self, labels: &[(String, String)]) -> bool {
        let value_of = |key: &str| labels.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str());
        self.0.iter().all(|requirement| requirement.admits(value_of(&requirement.key)))
    }
}

/// Refuses, before it is built, a selector with more terms than could be spelt within the limit.
fn refuse_too_many(terms: usize) -> Result<()> {
    ensure!(terms <= MAX_BYTES, "the selector is over {MAX_BYTES} bytes");
    Ok(())
}

impl FromIterator<Requirement> for Selector {
    fn from_iter<I: IntoIterator<Item = Requirement>>(requirements: I) -> Self {
        Selector(BTreeSet::from_iter(requirements).into_iter().collect())
    }
}

impl Requirement {
    pub fn equals(key: &str, value: &str) -> Self {
        Requirement { key: key.to_owned(), test: Test::In(BTreeSet::from([value.to_owned()])) }
    }

    fn checked(self) -> Result<Self> {
        const RULE: &str = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
        let (prefix, name) = self.key.split_once('/').map_or((None, self.key.as_str()), |(p, name)| (Some(p), name));
        let is_valid = is_label_word(name) && prefix.is_none_or(is_dns_subdomain);
        ensure!(is_valid, "{} is not a label key: use an optional prefix/ and {RULE}", quote(&self.key));
        if let Some(value) = self.values().find(|value| !value.is_empty() && !is_label_word(value)) {
            bail!("{} is not a label value: use {RULE}", quote(value));
        }
        Ok(self)
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        match &self.test {
            Test::In(values) | Test::NotIn(values) => Some(values),
            _ => None,
        }
        .into_iter()
        .flatten()
    }

    pub fn matches(&self, labels: &Value) -> bool {
        self.admits(labels[&self.key].as_str())
    }

    fn admits(&self, value: Option<&str>) -> bool {
        let number = || value?.parse::<i64>().ok();
        match &self.test {
            Test::In(values) => value.is_some_and(|value| values.contains(value)),
            Test::NotIn(values) => value.is_none_or(|value| !values.contains(value)),
            Test::Exists => value.is_some(),
            Test::Absent => value.is_none(),
            Test::Above(bound) => number().is_some_and(|number| number > *bound),
            Test::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let key = &self.key;
        let joined = self.values().map(String::as_str).collect::<Vec<&str>>().join(",");
        match &self.test {
            Test::In(values) if values.len() == 1 => write!(out, "{key}={joined}"),
            Test::NotIn(values) if values.len() == 1 => write!(out, "{key}!={joined}"),
            Test::In(_) => write!(out, "{key} in ({joined})"),
            Test::NotIn(_) => write!(out, "{key} notin ({joined})"),
            Test::Exists => out.write_str(key),
            Test::Absent => write!(out, "!{key}"),
            Test::Above(bound) => write!(out, "{key}>{bound}"),
            Test::Below(bound) => write!(out, "{key}<{bound}"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().map(Requirement::to_string).collect::<Vec<String>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn every_operator_reads_and_matches() {
        let labels = json!({"app": "db", "example.com/rev": "7", "blank": ""});
        for (text, canonical, matches) in [
            (" app == db ", "app=db", true),
            ("app!=db", "app!=db", false),
            ("tier!=db", "tier!=db", true),
            ("app in(web, db),!tier", "app in (db,web),!tier", true),
            ("app notin (db,web)", "app notin (db,web)", false),
            ("blank=", "blank=", true),
            ("tier", "tier", false),
            ("example.com/rev > 6,example.com/rev<8", "example.com/rev>6,example.com/rev<8", true),
        ] {
            let selector = Selector::parse(text).unwrap();
            assert_eq!((selector.to_string().as_str(), selector.matches(&labels)), (canonical, matches));
        }
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for text in
            ["", "a=b,", "a=b c", "a in b", "a in ()", "a in (b", "=b", "a>x", "a: b", "A_/b=c", "!a=b", "a=b=c"]
        {
            assert!(Selector::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn mappings_mean_the_same_as_strings() {
        let long = json!({"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "c", "operator": "DoesNotExist"}]});
        assert_eq!(Selector::from_mapping(&long).unwrap(), Selector::parse("!c,a=b").unwrap());
        for empty in [json!({}), json!({"a": null}), json!({"matchLabels": {}}), json!({"matchLabels": null})] {
            assert!(Selector::from_mapping(&empty).is_err(), "{empty}");
        }
    }
}
