//! Cuts a stream into its documents, so that only one is in memory at a time. Like kubectl, it goes by `---` lines.

use crate::input::{Skip, json, yaml};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::{BufRead, Read};

/// A long List in JSON is read this much at a time, though it be one line.
const CHUNK_BYTES: usize = 256 << 10;

pub struct Documents<'a> {
    pub skip: Skip<'a>,
    pub each: &'a mut dyn FnMut(Value) -> Result<()>,
    /// The documents with content so far.
    pub count: usize,
}

impl Documents<'_> {
    pub fn read(&mut self, input: &mut dyn BufRead) -> Result<()> {
        let (mut text, mut lines_before, mut thinned_at) = (Vec::new(), 0, 0);
        loop {
            let (start, begins_a_line) = (text.len(), text.last().is_none_or(|last| *last == b'\n'));
            if input.take(CHUNK_BYTES as u64).read_until(b'\n', &mut text)? == 0 {
                return self.parse(whole_characters(&text), lines_before);
            }
            let mut is_first_line = start == 0;
            if let Some(rest) = after_separator(&text[start..]).filter(|_| begins_a_line).map(<[u8]>::to_vec) {
                self.parse(whole_characters(&text[..start]), lines_before)?;
                lines_before += lines_in(&text[..start]);
                (text, thinned_at, is_first_line) = (rest, 0, true);
            }
            if text.len() > thinned_at + CHUNK_BYTES {
                self.thin_out_list(&mut text, lines_before)?;
                thinned_at = text.len();
            } else if is_first_line && is_preamble(&text) {
                // So that comments alone are no document.
                text.clear();
                lines_before += 1;
            }
        }
    }

    /// If `text` begins a List in JSON, hands on the items that it has so far. Each leaves a `null` and its line breaks,
    /// so that what follows keeps its number. An item with no kind stays, since the List's own may come after it.
    fn thin_out_list(&mut self, text: &mut Vec<u8>, lines_before: usize) -> Result<()> {
        let whole = whole_characters(text);
        let Some(mut rest) = json::field_at_start(whole, "items").filter(|items| items.starts_with('[')) else {
            return Ok(());
        };
        let mut thinned = whole[..whole.len() - rest.len()].to_owned();
        for number in 1.. {
            let mut after = rest;
            let Some(item) = json::take_part(&mut after) else { break };
            let place = || format!("document {} (line {}): item {number}", self.count + 1, lines_before + 1);
            match json::object(item, self.skip).with_context(place)? {
                Value::Null => {}
                object if object["kind"].is_string() => (self.each)(object).with_context(place)?,
                _ => break,
            }
            let line_breaks = "\n".repeat(lines_in(&rest.as_bytes()[..rest.len() - after.len()]));
            thinned.extend([if number == 1 { "[" } else { "," }, &line_breaks, "null"]);
            rest = after;
        }
        text.splice(..whole.len() - rest.len(), thinned.into_bytes());
        Ok(())
    }

    /// JSON documents follow one another with no `---`, which YAML does not allow.
    fn parse(&mut self, text: &str, mut lines_before: usize) -> Result<()> {
        let mut rest = text.trim_start_matches('\u{feff}');
        while rest.trim_start().starts_with(['{', '[']) {
            let start = rest;
            let Some(document) = json::take_value(&mut rest) else { break };
            let lines_taken = lines_in(&start.as_bytes()[..start.len() - rest.len()]);
            let decoded = json::object(document, self.skip).map_err(Into::into);
            self.hand_on(decoded.map(|it| vec![it]), lines_before + lines_taken - lines_in(document.as_bytes()))?;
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

/// The input is UTF-8, but a chunk may end within a character.
fn whole_characters(text: &[u8]) -> &str {
    text.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

fn lines_in(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// What follows the `---`, if `line` is one that separates documents.
fn after_separator(line: &[u8]) -> Option<&[u8]> {
    let rest = without_byte_order_mark(line).strip_prefix(b"---")?;
    rest.first().is_none_or(|next| next.is_ascii_whitespace() || *next == b'#').then_some(rest)
}

/// Whether `line` is whole, may stand before a document, and is no part of it.
fn is_preamble(line: &[u8]) -> bool {
    // `helm template oci://…` prints the last two on standard output.
    const STARTS: [&[u8]; 4] = [b"#", b"%", b"Pulled: ", b"Digest: "];
    let content = without_byte_order_mark(line).trim_ascii();
    // A lone CR may end a line.
    let is_comment = STARTS.iter().any(|start| content.starts_with(start)) && !content.contains(&b'\r');
    line.ends_with(b"\n") && (content.is_empty() || is_comment)
}

/// Files that were joined with `cat` have one at the start of each.
fn without_byte_order_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
