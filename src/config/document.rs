//! Reads the text of `WAIT_FOR`: a YAML or JSON list, a lone mapping, or short forms one to a line.

use super::limits::{Gathered, refuse_too_long};
use super::sources::Item;
use super::yaml::{self, Dialect};
use super::{mapping, short_form};
use crate::model::target::Target;
use crate::model::text::quote;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// The targets that `text` spells out. It leaves out manifests, which take files to read.
pub fn parse(text: &str) -> Result<Vec<Target>> {
    Ok(read(text)?.into_iter().filter_map(Item::into_target).collect())
}

pub fn read(text: &str) -> Result<Vec<Item>> {
    refuse_too_long(text.len())?;
    let text = with_plain_line_ends(text);
    let items = if looks_like_yaml(&text) { parse_yaml(&text)? } else { parse_lines(&text)? };
    ensure!(!items.is_empty(), "there are no targets in it: the list is empty");
    Ok(items)
}

fn with_plain_line_ends(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub fn yaml_documents(text: &str) -> Result<Vec<Value>> {
    yaml::documents(&unindent(&with_plain_line_ends(text)), Dialect::Targets).context("cannot read the YAML")
}

/// The items of `documents`, each of which is a list or one item on its own.
pub fn items(documents: Vec<Value>) -> impl Iterator<Item = Value> {
    documents.into_iter().flat_map(|document| match document {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        lone => vec![lone],
    })
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

fn looks_like_yaml(text: &str) -> bool {
    let first_word = text.lines().find(|line| has_content(line)).and_then(|line| line.split_whitespace().next());
    // A short form for a manifest begins with a flag, where an item of a list has a dash alone.
    let is_flag = |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with(['f', 'R', 'r']);
    first_word
        .filter(|word| !is_flag(word))
        .is_some_and(|word| word.starts_with(['-', '[', '{', '%', '&']) || word.ends_with(':') && !word.contains('/'))
}

/// Drops the margin that all lines share, which YAML would refuse if it is made of tabs or precedes `---`.
fn unindent(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = text.lines().filter(|line| has_content(line)).map(indent).min().unwrap_or(0);
    text.lines().flat_map(|line| [&line[margin.min(indent(line))..], "\n"]).collect()
}

fn parse_lines(text: &str) -> Result<Vec<Item>> {
    let mut gathered = Gathered::default();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| has_content(line)) {
        let parsed = if looks_like_yaml(line) {
            Err(anyhow::anyhow!("this line is YAML, but the first is not: start every item with a dash"))
        } else {
            short_form::parse(line)
        };
        gathered.add(parsed.with_context(|| format!("line {number} ({})", excerpt(line)))?.into_iter().map(Ok))?;
    }
    Ok(gathered.items)
}

fn parse_yaml(text: &str) -> Result<Vec<Item>> {
    let mut gathered = Gathered::default();
    for (number, item) in (1..).zip(items(yaml_documents(text)?)) {
        gathered.add(parse_item(&item).with_context(|| describe(number, &item))?.into_iter().map(Ok))?;
    }
    Ok(gathered.items)
}

fn parse_item(item: &Value) -> Result<Vec<Item>> {
    match item {
        Value::Object(entries) => Ok(vec![mapping::parse(entries)?]),
        Value::String(line) if !line.trim().is_empty() => short_form::parse(line),
        Value::Array(_) => bail!("an item is a mapping or a short form, not another list"),
        _ => bail!("the item is empty"),
    }
}

fn describe(number: usize, item: &Value) -> String {
    let identity: Vec<&str> = ["kind", "name", "url", "manifest"].iter().filter_map(|key| item[key].as_str()).collect();
    match item.as_str().map_or_else(|| identity.join(" "), str::to_owned).trim() {
        "" => format!("item {number}"),
        text => format!("item {number} ({})", excerpt(text)),
    }
}

/// Enough to recognise an item. It stops at a JSONPath, whose value may be a Secret's, and at a URL's query and flags.
fn excerpt(text: &str) -> String {
    let mut kept = text.trim();
    let of_urls: &[&str] = if kept.contains("://") || kept.contains("-he") { &[" -", "--"] } else { &[] };
    for end in ["${", "{", "[", "=."].iter().chain(of_urls) {
        kept = kept.split(end).next().unwrap_or_default();
    }
    quote(kept)
}
