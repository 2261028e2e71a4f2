//! Cuts a stream into its documents, so that only one is in memory at a time. Like kubectl, it goes by `---` lines.

use crate::input::{Skip, json, yaml};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::BufRead;

pub struct Documents<'a> {
    pub skip: Skip<'a>,
    pub each: &'a mut dyn FnMut(Value) -> Result<()>,
    /// The documents with content so far.
    pub count: usize,
}

impl Documents<'_> {
    pub fn read(&mut self, input: &mut dyn BufRead) -> Result<()> {
        let (mut text, mut lines_before) = (String::new(), 0);
        loop {
            let line_at = text.len();
            if input.read_line(&mut text)? == 0 {
                return self.parse(&text, lines_before);
            }
            if let Some(rest) = after_separator(&text[line_at..]) {
                let rest = rest.to_owned();
                self.parse(&text[..line_at], lines_before)?;
                lines_before += lines_in(&text[..line_at]);
                text = rest;
            } else if line_at > 0 {
                continue;
            }
            // So that comments alone are no document.
            if is_preamble(&text) {
                text.clear();
                lines_before += 1;
            }
        }
    }

    /// JSON documents follow one another with no `---`, which YAML does not allow.
    fn parse(&mut self, text: &str, mut lines_before: usize) -> Result<()> {
        let mut rest = without_byte_order_mark(text);
        while rest.trim_start().starts_with(['{', '[']) {
            let start = rest;
            let Some(document) = json::take_value(&mut rest) else { break };
            let lines_taken = lines_in(&start[..start.len() - rest.len()]);
            let decoded = json::object(document, self.skip).map_err(Into::into);
            self.hand_on(decoded.map(|it| vec![it]), lines_before + lines_taken - lines_in(document))?;
            lines_before += lines_taken;
        }
        if rest.trim().is_empty() {
            return Ok(());
        }
        let decode = || {
            ensure!(!rest.contains('\0'), "it is not UTF-8, or UTF-16 with a byte order mark");
            yaml::objects(rest, lines_before, self.skip)
        };
        self.hand_on(decode(), lines_before)
    }

    fn hand_on(&mut self, decoded: Result<Vec<Value>>, lines_before: usize) -> Result<()> {
        self.count += 1;
        let handed_on = decoded.and_then(|values| values.into_iter().try_for_each(&mut self.each));
        handed_on.with_context(|| format!("document {} (line {})", self.count, lines_before + 1))
    }
}

fn lines_in(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// What follows the `---`, if `line` is one that separates documents.
fn after_separator(line: &str) -> Option<&str> {
    let rest = without_byte_order_mark(line).strip_prefix("---")?;
    (rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n', '#'])).then_some(rest)
}

/// Whether `line` may stand before a document and is no part of it.
fn is_preamble(line: &str) -> bool {
    // `helm template oci://…` prints the last two on standard output.
    const STARTS: [&str; 4] = ["#", "%", "Pulled: ", "Digest: "];
    let line = without_byte_order_mark(line).trim();
    // A lone CR may end a line.
    line.is_empty() || STARTS.iter().any(|start| line.starts_with(start)) && !line.contains('\r')
}

/// Files that were joined with `cat` have one at the start of each.
fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
