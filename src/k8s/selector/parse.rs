//! Reads a selector as kubectl's `-l` takes it: `app=db,track in (old, canary),!debug`.

use super::{Requirement, Selector, Test};
use crate::text::quote;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;

impl Selector {
    pub fn parse(text: &str) -> Result<Self> {
        super::refuse_too_many(text.matches(',').count())?;
        let mut depth = 0;
        let between_requirements = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        text.split(between_requirements).map(|part| Requirement::parse(part.trim())).collect()
    }
}

impl Requirement {
    fn parse(text: &str) -> Result<Self> {
        ensure!(!text.is_empty(), "a requirement is empty");
        if let Some(key) = text.strip_prefix('!') {
            return Requirement { key: key.trim().to_owned(), test: Test::Absent }.checked();
        }
        let (key, rest) =
            text.split_at(text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c)).unwrap_or(text.len()));
        let rest = rest.trim();
        let operator = ["==", "!=", "=", ">", "<", "notin", "in"].into_iter().find(|word| rest.starts_with(word));
        let operand = rest[operator.map_or(0, str::len)..].trim();
        let one = || BTreeSet::from([operand.to_owned()]);
        let number = || operand.parse().ok().filter(|_| operand.bytes().all(|byte| byte.is_ascii_digit()));
        let set = || {
            let values = operand.strip_prefix('(')?.strip_suffix(')').filter(|values| !values.trim().is_empty())?;
            Some(values.split(',').map(|value| value.trim().to_owned()).collect())
        };
        let test = match operator {
            Some("=" | "==") => Some(Test::In(one())),
            Some("!=") => Some(Test::NotIn(one())),
            Some(">") => number().map(Test::Above),
            Some("<") => number().map(Test::Below),
            Some("in") => set().map(Test::In),
            Some(_) => set().map(Test::NotIn),
            None => rest.is_empty().then_some(Test::Exists),
        };
        let Some(test) = test else {
            bail!(
                "cannot read {}: write key=value, key!=value, key in (a, b), key notin (a, b), key or !key",
                quote(text)
            );
        };
        Requirement { key: key.to_owned(), test }.checked()
    }
}
