//! Reads one check, such as `ready` or `condition=Available`.

use crate::k8s::jsonpath::{JsonPath, Operator};
use crate::model::check::{Check, Comparison, HttpCheck};
use crate::text::{number::Decimal, quote, suggest};
use anyhow::{Context, Result, bail, ensure};

pub fn parse(text: &str) -> Result<Check> {
    #[rustfmt::skip]
    const NAMES: [&str; 15] = [
        "ready", "drained", "exists", "create", "deleted", "delete", "finished", "condition", "jsonpath", "serving",
        "status", "body", "header", "alive", "query",
    ];

    let (name, argument) = text.split_once('=').map_or((text, None), |(name, rest)| (name.trim(), Some(rest.trim())));
    match (name.to_lowercase().as_str(), argument) {
        ("ready", None) => Ok(Check::Ready),
        ("drained", None) => Ok(Check::Drained),
        ("exists" | "create", None) => Ok(Check::Exists),
        ("deleted" | "delete", None) => Ok(Check::Deleted),
        ("finished", None) => Ok(Check::Finished),
        ("condition", argument) => condition(argument.unwrap_or_default()),
        ("jsonpath", argument) => jsonpath(argument.unwrap_or_default()).context("jsonpath"),
        ("serving", None) => Ok(Check::Serving),
        ("alive", None) => Ok(Check::Alive),
        ("status", argument) => status(argument.unwrap_or_default()).map(Check::Http),
        ("header", argument) => header(argument.unwrap_or_default()).map(Check::Http),
        ("body", None | Some("")) => bail!("body= needs the text to look for"),
        ("body", Some(text)) => Ok(Check::Http(HttpCheck::Body(text.to_owned()))),
        ("query", None | Some("")) => bail!("query= needs an SQL statement"),
        ("query", Some(statement)) => Ok(Check::Query(statement.to_owned())),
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

fn status(text: &str) -> Result<HttpCheck> {
    let codes: Vec<String> = text.split(',').map(|code| code.trim().to_lowercase()).collect();
    let is_code =
        |code: &String| matches!(code.as_bytes(), [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'1'..=b'5', b'x', b'x']);
    ensure!(
        codes.iter().all(is_code),
        "cannot read the status {}: write status=200,401,3xx for a URL, or jsonpath= for an object's field",
        quote(text)
    );
    Ok(HttpCheck::Status(codes))
}

fn header(text: &str) -> Result<HttpCheck> {
    let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name.trim(), Some(value.trim())));
    ensure!(http::HeaderName::try_from(name).is_ok() && value != Some(""), "write header=NAME or header=NAME=VALUE");
    Ok(HttpCheck::Header { name: name.to_owned(), value: value.map(str::to_owned) })
}

/// A line copied from a kubectl command still has the quotes that a shell would have taken.
const QUOTES: [char; 2] = ['\'', '"'];

/// No error here repeats what follows the path, which may be a Secret's data.
fn jsonpath(text: &str) -> Result<Check> {
    let (path, rest) = JsonPath::parse_prefix(text.trim_start_matches(QUOTES))?;
    let rest = rest.trim_start_matches(QUOTES).trim();
    let (operator, value) = match (Operator::parse_prefix(rest), rest.strip_prefix('=')) {
        (Some((operator, value)), _) => (Some(operator), value),
        (None, Some(value)) => (None, value),
        (None, None) if rest.is_empty() => return Ok(Check::JsonPath { path, comparison: None }),
        (None, None) => bail!("only =, ==, !=, <, <=, > or >= may follow {path}"),
    };
    let value = value.trim_matches(|c: char| c.is_whitespace() || QUOTES.contains(&c));
    let left = format!("{path}{}", operator.map_or("=", Operator::symbol));
    ensure!(!value.is_empty(), "the value after {left} is empty");
    ensure!(!value.starts_with('='), "there is one = too many after {left}");
    let comparison = match operator {
        Some(operator) => compared(operator, value).with_context(|| format!("after {left}"))?,
        None => Comparison::Is(value.to_owned()),
    };
    Ok(Check::JsonPath { path, comparison: Some(comparison) })
}

fn compared(operator: Operator, operand: &str) -> Result<Comparison> {
    if operand.starts_with('{') {
        let Ok((path, "")) = JsonPath::parse_prefix(operand) else {
            bail!("expected one {{PATH}}; text that begins with {{ can follow only a single =")
        };
        return Ok(Comparison::WithPath(operator, path));
    }
    // Taken as text, this would differ from anything, and `!=` would always hold.
    let is_bare_path =
        [".spec.", ".status.", ".metadata.", ".data.", "$."].iter().any(|start| operand.starts_with(start));
    ensure!(!is_bare_path, "a second path needs its braces, as in {{.spec.replicas}}");
    ensure!(
        !operator.is_ordering() || Decimal::parse(operand).is_some(),
        "the value is not a number, and only numbers can be ordered"
    );
    Ok(Comparison::WithValue(operator, operand.to_owned()))
}
