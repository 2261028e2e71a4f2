//! Reads a JSONPath expression into steps.

use super::{JsonPath, Operand, Operator, Step};
use crate::text::quote;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const MAX_LENGTH: usize = 1024;

impl JsonPath {
    /// Reads the path that `text` starts with, in braces or not, and returns what follows it.
    pub fn parse_prefix(text: &str) -> Result<(JsonPath, &str)> {
        let mut cursor = Cursor(text);
        let braced = cursor.eat("{");
        let start = cursor.skip_spaces();
        // Steps take fifty times their text, so no more is read than shows that a path is too long.
        let window = &start[..start.floor_char_boundary(2 * MAX_LENGTH)];
        cursor.0 = window;
        cursor.eat("$");
        let mut steps = Vec::new();
        if cursor.0.starts_with(char::is_alphabetic) {
            steps.push(cursor.field()?);
        }
        let more = cursor.steps(true);
        let (source, rest) = start.split_at(window.len() - cursor.0.len());
        ensure!(source.len() <= MAX_LENGTH, "the path is longer than {MAX_LENGTH} bytes");
        steps.extend(more?);
        ensure!(!steps.is_empty(), "the path is empty; write one such as {{.status.phase}}");
        cursor.0 = rest;
        if braced {
            cursor.expect("}")?;
        }
        Ok((JsonPath { source: source.to_owned(), steps }, cursor.0))
    }
}

/// The step for a quoted `name`. kubectl reads what was `written` between the quotes as a path after a dot.
fn key(name: String, written: &str) -> Step {
    // With no bracket there is no quoted name within, so this recurses no further.
    let path = format!(".{written}");
    let mut cursor = Cursor(&path);
    match (!written.contains('[')).then(|| cursor.steps(false)) {
        Some(Ok(otherwise)) if cursor.0.is_empty() && !matches!(otherwise[..], [Step::Field(_)]) => {
            Step::Key { name, otherwise }
        }
        _ => Step::Field(name),
    }
}

pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    pub fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    pub fn skip_spaces(&mut self) -> &'a str {
        self.0 = self.0.trim_start();
        self.0
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        self.skip_spaces();
        ensure!(self.eat(token), "expected {token} {}", self.place());
        Ok(())
    }

    /// Stops short of a value to compare with, which may be a Secret's.
    fn place(&self) -> String {
        match self.0.split_inclusive(['=', '<', '>']).next() {
            Some(rest) => format!("at {}", quote(rest)),
            None => "at the end".into(),
        }
    }

    /// Reads up to the first character for which `ends` holds, unless a backslash escapes it.
    fn escaped_until(&mut self, ends: impl Fn(char) -> bool) -> String {
        let mut word = String::new();
        let mut characters = self.0.chars();
        while let Some(c) = characters.next().filter(|c| !ends(*c)) {
            word.extend(if c == '\\' { characters.next().or(Some(c)) } else { Some(c) });
            self.0 = characters.as_str();
        }
        word
    }

    pub fn steps(&mut self, filters_allowed: bool) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            if self.eat("[") || self.eat(".[") {
                steps.push(self.bracket(filters_allowed)?);
                self.expect("]")?;
            } else if self.eat("..") {
                steps.push(Step::Descendants);
                if !self.0.starts_with('[') {
                    steps.push(self.field()?);
                }
            } else if self.eat(".") {
                steps.push(self.field()?);
            } else {
                return Ok(steps);
            }
        }
    }

    fn field(&mut self) -> Result<Step> {
        if self.eat("*") {
            return Ok(Step::Children);
        }
        let name = self.escaped_until(|c| c.is_whitespace() || ".,[]{}()$@=!<>&|'\"".contains(c));
        ensure!(!name.is_empty() && !name.ends_with('\\'), "expected a field name {}", self.place());
        Ok(Step::Field(name))
    }

    fn bracket(&mut self, filters_allowed: bool) -> Result<Step> {
        if self.eat("?(") {
            ensure!(filters_allowed, "a filter cannot hold another filter");
            return self.filter();
        }
        // kubectl takes [] for the first item.
        if self.0.starts_with(']') {
            return Ok(Step::Index(0));
        }
        let mut choices = vec![self.choice()?];
        while self.skip_spaces().starts_with(',') && self.eat(",") {
            choices.push(self.choice()?);
        }
        Ok(if choices.len() == 1 { choices.remove(0) } else { Step::Union(choices) })
    }

    fn choice(&mut self) -> Result<Step> {
        self.skip_spaces();
        if self.eat("*") {
            return Ok(Step::Children);
        }
        let start = self.0;
        if let Some(name) = self.quoted()? {
            return Ok(key(name, &start[1..start.len() - self.0.len() - 1]));
        }
        let start = self.integer();
        if !self.eat(":") {
            let expected = || format!("expected an index, *, a quoted name or a ?(filter) {}", self.place());
            return start.map(Step::Index).with_context(expected);
        }
        let end = self.integer();
        let stride = if self.eat(":") { self.integer().unwrap_or(1) } else { 1 };
        let stride =
            usize::try_from(stride).ok().filter(|stride| *stride > 0).context("a slice's step must be above 0")?;
        Ok(Step::Slice { start, end, stride })
    }

    fn integer(&mut self) -> Option<i64> {
        let (digits, rest) =
            self.0.split_at(self.0.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(self.0.len()));
        digits.parse().ok().inspect(|_| self.0 = rest)
    }

    fn quoted(&mut self) -> Result<Option<String>> {
        let Some(mark) = ["\"", "'"].into_iter().find(|mark| self.eat(mark)) else { return Ok(None) };
        let text = self.escaped_until(|c| mark.starts_with(c));
        self.expect(mark)?;
        Ok(Some(text))
    }

    fn filter(&mut self) -> Result<Step> {
        self.skip_spaces();
        ensure!(self.starts_path(), "expected @ {}", self.place());
        let left = self.steps(false)?;
        let test = match Operator::parse_prefix(self.skip_spaces()) {
            Some((operator, rest)) => {
                self.0 = rest;
                Some((operator, self.operand()?))
            }
            None => None,
        };
        self.expect(")").context("a filter is one comparison, by ==, !=, <, <=, > or >=")?;
        Ok(Step::Filter { left, test })
    }

    /// In a filter, as in kubectl, the `@` for the item may be left out.
    fn starts_path(&mut self) -> bool {
        self.eat("@") || self.0.starts_with(['.', '['])
    }

    fn operand(&mut self) -> Result<Operand> {
        self.skip_spaces();
        if self.starts_path() {
            return Ok(Operand::Path(self.steps(false)?));
        }
        if let Some(text) = self.quoted()? {
            return Ok(Operand::Literal(text.into()));
        }
        let word = self.escaped_until(|c| c.is_whitespace() || ")]}".contains(c));
        match serde_json::from_str(&word) {
            Ok(literal @ (Value::Bool(_) | Value::Number(_))) => Ok(Operand::Literal(literal)),
            _ => bail!(
                "text in a filter needs quotes, as in =={} (in a short form, put the whole check in single quotes)",
                quote(&word)
            ),
        }
    }
}
