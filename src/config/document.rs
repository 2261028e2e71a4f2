//! Reads the text of `WAIT_FOR`: a YAML or JSON list, a lone mapping, or short forms one to a line.

use super::item::{Item, Items};
use super::{keys::Keys, limits::refuse_too_long, short_form::Parser};
use crate::input::{mapping::one_or_many, yaml};
use crate::{model::target::Target, text::quote};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// The targets that `text` spells out. It leaves out manifests, which take files to read.
pub fn parse_targets(text: &str) -> Result<Vec<Target>> {
    let mut items = Items::default();
    read(text, &mut items)?;
    let target_of = |item: Item| if let Item::Target(target) = item { Some(*target) } else { None };
    Ok(items.list.into_iter().filter_map(target_of).collect())
}

pub fn read(text: &str, items: &mut Items) -> Result<()> {
    refuse_too_long(text.len())?;
    let (text, before, mut parser) = (with_plain_line_ends(text), items.list.len(), Parser::default());
    if looks_like_yaml(&text) {
        for (number, item) in (1..).zip(yaml_documents(&text)?.iter().flat_map(one_or_many)) {
            add_item(item, &mut parser, items).with_context(|| describe(number, item))?;
        }
    } else {
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| has_content(line)) {
            let place = || format!("line {number} ({})", quote(line.trim()));
            ensure!(
                !looks_like_yaml(line),
                "{}: it is YAML, but the first is not: start every item with a dash",
                place()
            );
            parser.add(line, items).with_context(place)?;
        }
    }
    ensure!(items.list.len() > before, "there are no targets in it: the list is empty");
    Ok(())
}

fn add_item(item: &Value, parser: &mut Parser, items: &mut Items) -> Result<()> {
    match item {
        Value::Object(_) => items.add(Keys::of_mapping(item)?),
        Value::String(line) if !line.trim().is_empty() => parser.add(line, items),
        Value::Array(_) => bail!("an item is a mapping or a short form, not another list"),
        _ => bail!("the item is empty"),
    }
}

fn describe(number: usize, item: &Value) -> String {
    let identity: Vec<&str> = ["kind", "name", "url", "manifest"].iter().filter_map(|key| item[key].as_str()).collect();
    match item.as_str().map_or_else(|| identity.join(" "), str::to_owned).trim() {
        "" => format!("item {number}"),
        text => format!("item {number} ({})", quote(text)),
    }
}

pub fn yaml_documents(text: &str) -> Result<Vec<Value>> {
    yaml::as_typed(&unindent(&with_plain_line_ends(text))).context("cannot read the YAML")
}

fn with_plain_line_ends(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

fn looks_like_yaml(text: &str) -> bool {
    let Some(word) = text.lines().find(|line| has_content(line)).and_then(|line| line.split_whitespace().next()) else {
        return false;
    };
    // A short form for a manifest begins with a flag, where an item of a list has a dash alone.
    let is_flag = word.starts_with('-') && word.trim_start_matches('-').starts_with(['f', 'R', 'r']);
    !is_flag && (word.starts_with(['-', '[', '{', '%', '&']) || word.ends_with(':') && !word.contains('/'))
}

/// Drops the margin that all lines share, which YAML would refuse if it is made of tabs or precedes `---`.
fn unindent(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = text.lines().filter(|line| has_content(line)).map(indent).min().unwrap_or(0);
    text.lines().flat_map(|line| [&line[margin.min(indent(line))..], "\n"]).collect()
}
