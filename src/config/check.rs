//! Reads one check, such as `ready` or `condition=Available`.

use crate::model::check::Check;
use crate::model::jsonpath::JsonPath;
use crate::model::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};

pub fn parse(text: &str) -> Result<Check> {
    const NAMES: [&str; 8] = ["ready", "exists", "create", "deleted", "delete", "finished", "condition", "jsonpath"];

    let (name, argument) = text.split_once('=').map_or((text, None), |(name, rest)| (name.trim(), Some(rest.trim())));
    match (name.to_lowercase().as_str(), argument) {
        ("ready", None) => Ok(Check::Ready),
        ("exists" | "create", None) => Ok(Check::Exists),
        ("deleted" | "delete", None) => Ok(Check::Deleted),
        ("finished", None) => Ok(Check::Finished),
        ("condition", argument) => condition(argument.unwrap_or_default()),
        ("jsonpath", argument) => jsonpath(argument.unwrap_or_default()).context("jsonpath"),
        (known, Some(_)) if NAMES.contains(&known) => bail!("the check {known} takes no value"),
        _ => bail!("unknown check {}: {}", quote(name), suggest(name, &NAMES)),
    }
}

fn condition(text: &str) -> Result<Check> {
    let (kind, status) = text.split_once('=').map_or((text, "True"), |(kind, status)| (kind.trim(), status.trim()));
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c));
    ensure!(
        is_word(kind) && is_word(status),
        "cannot read the condition {}: write condition=Type[=Status]",
        quote(text)
    );
    let usual = ["True", "False", "Unknown"].into_iter().find(|usual| usual.eq_ignore_ascii_case(status));
    Ok(Check::Condition { kind: kind.to_owned(), status: usual.unwrap_or(status).to_owned() })
}

fn jsonpath(text: &str) -> Result<Check> {
    // A line copied from a kubectl command still has the quotes that a shell would have taken.
    const QUOTES: [char; 2] = ['\'', '"'];
    let (path, rest) = JsonPath::parse_prefix(text.trim_start_matches(QUOTES))?;
    let rest = rest.trim_start_matches(QUOTES).trim();
    let value = match rest.strip_prefix('=') {
        Some(value) => Some(value.trim_matches(|c: char| c.is_whitespace() || QUOTES.contains(&c))),
        None if rest.is_empty() => None,
        None => bail!("only =value may follow {path}"),
    };
    ensure!(value != Some(""), "the value after {path}= is empty");
    ensure!(!value.is_some_and(|value| value.starts_with('=')), "compare with one =, as in {path}=value");

    Ok(Check::JsonPath { path, value: value.map(str::to_owned) })
}
