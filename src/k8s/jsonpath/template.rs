//! What follows `-o jsonpath=`: text, with paths, quoted strings and ranges in braces.

use super::{JsonPath, Reach, Step, Undecided, parse::Cursor};
use crate::text::quote;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const MAX_LENGTH: usize = 4096;

#[derive(Clone)]
pub struct Template {
    pieces: Vec<Piece>,
    /// Every path that is printed, from the top of the document.
    printed: Vec<JsonPath>,
}

#[derive(Clone)]
enum Piece {
    Text(String),
    Path(JsonPath),
    Range(JsonPath, Vec<Piece>),
}

impl Template {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_LENGTH, "the template is longer than {MAX_LENGTH} bytes");
        let mut printed = Vec::new();
        let pieces = pieces(&mut Cursor(text), None, &mut printed)?;
        ensure!(!printed.is_empty(), "the template has no path; write one in braces, such as {{.metadata.name}}");
        Ok(Template { pieces, printed })
    }

    /// `kubectl wait` gives a template each object in turn. One that begins at `.items` is for the List of `kubectl get`.
    pub fn is_for_a_list(&self) -> bool {
        self.printed.iter().any(|path| path.leading_fields().next() == Some("items"))
    }

    /// Whether it may read an object's field at `path`, or within it.
    pub fn may_read(&self, path: &[&str]) -> bool {
        !path.iter().fold(self.reach(), |reach, name| reach.or_all(|it| it.field(name))).is_nothing()
    }

    /// As much of `object` as the template needs.
    pub fn excerpt(&self, object: &Value) -> Value {
        excerpt(object, &self.reach())
    }

    fn reach(&self) -> Reach<'_> {
        let top = Reach::of(self.printed.iter());
        if self.is_for_a_list() { top.or_all(|it| it.field("items")).or_all(Reach::item) } else { top }
    }

    pub fn print(&self, document: &Value, output: &mut String) -> Result<(), Undecided> {
        print(&self.pieces, document, output)
    }
}

/// Reads up to the `{end}` of the range that leads to `base`, or else to the end.
fn pieces(cursor: &mut Cursor, base: Option<&[Step]>, printed: &mut Vec<JsonPath>) -> Result<Vec<Piece>> {
    let mut found = Vec::new();
    while let Some((text, action)) = cursor.0.split_once('{') {
        found.push(Piece::Text(text.into()));
        cursor.0 = action.trim_start();
        if let Some(mark) = ["\"", "'"].into_iter().find(|mark| cursor.eat(mark)) {
            found.push(Piece::Text(string(cursor, mark)?));
            cursor.expect("}")?;
            continue;
        }
        if cursor.eat("end") {
            ensure!(base.is_some(), "there is an {{end}} with no {{range}}");
            return cursor.expect("}").map(|()| found);
        }
        let is_range = cursor.eat("range ");
        cursor.skip_spaces();
        // Within a range, kubectl takes both for the item.
        let _ = cursor.eat("@") || cursor.eat("$");
        let steps = cursor.steps(true)?;
        cursor.expect("}").context("a path begins with a dot, as in {.metadata.name}")?;
        let whole = [base.unwrap_or_default(), &steps].concat();
        let (path, printed_before) = (JsonPath { source: String::new(), steps }, printed.len());
        found.push(if is_range {
            Piece::Range(path, pieces(cursor, Some(&whole), printed)?)
        } else {
            Piece::Path(path)
        });
        if printed.len() == printed_before {
            printed.push(JsonPath { source: String::new(), steps: whole });
        }
    }
    // kubectl takes that, and prints the body once more for the whole object.
    ensure!(base.is_none(), "there is a {{range}} with no {{end}}");
    found.push(Piece::Text(std::mem::take(&mut cursor.0).into()));
    Ok(found)
}

/// Reads a Go string whose opening `mark` has been read.
fn string(cursor: &mut Cursor, mark: &str) -> Result<String> {
    let mut text = String::new();
    while !cursor.eat(mark) {
        let is_escaped = cursor.eat("\\");
        let mut characters = cursor.0.chars();
        let next = characters.next().context("a quote is not closed")?;
        cursor.0 = characters.as_str();
        let mut coded = |digits: usize| {
            let (code, rest) = cursor.0.split_at_checked(digits)?;
            cursor.0 = rest;
            char::from_u32(u32::from_str_radix(code, 16).ok()?)
        };
        text.push(match next {
            _ if !is_escaped => next,
            '\\' | '"' | '\'' => next,
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'x' if let Some(coded) = coded(2).filter(char::is_ascii) => coded,
            'u' if let Some(coded) = coded(4) => coded,
            _ => bail!("{} is not an escape such as \\n, \\t or \\u00e9", quote(&format!("\\{next}"))),
        });
    }
    Ok(text)
}

fn excerpt(value: &Value, reach: &Reach) -> Value {
    match value {
        _ if reach.is_everything() => value.clone(),
        Value::Array(items) => items.iter().map(|item| excerpt(item, &reach.item())).collect(),
        Value::Object(fields) => {
            let mut kept = serde_json::Map::new();
            for (name, field) in fields {
                let within = reach.field(name);
                if !within.is_nothing() {
                    kept.insert(name.clone(), excerpt(field, &within));
                }
            }
            kept.into()
        }
        _ => Value::Null,
    }
}

fn print(pieces: &[Piece], value: &Value, output: &mut String) -> Result<(), Undecided> {
    for piece in pieces {
        match piece {
            Piece::Text(text) => *output += text,
            Piece::Path(path) => {
                *output += &Vec::from_iter(path.select_to_print(value)?.into_iter().map(as_in_go)).join(" ")
            }
            Piece::Range(path, body) => {
                path.select_to_print(value)?.into_iter().try_for_each(|item| print(body, item, output))?
            }
        }
    }
    Ok(())
}

fn as_in_go(value: &Value) -> String {
    if let Value::String(text) = value {
        return text.clone();
    }
    let mut json = value.to_string();
    for (special, code) in [("<", "003c"), (">", "003e"), ("&", "0026"), ("\u{2028}", "2028"), ("\u{2029}", "2029")] {
        json = json.replace(special, &format!("\\u{code}"));
    }
    json
}
