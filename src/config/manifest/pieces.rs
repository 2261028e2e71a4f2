//! Cuts a stream of YAML or JSON into pieces that parse by themselves, so that only one is in memory at a time.
//!
//! A piece is a document. A long List is cut between its items too, and each piece of it repeats what stands before
//! the first item:
//!
//! ```text
//! {"kind": "List", "items": [A, B, C, D]}   becomes   {"kind": "List", "items": [A, B]}
//!                                                     {"kind": "List", "items": [C, D]}
//! ```
//!
//! Nothing is parsed here. Like kubectl, it goes by lines in YAML, and by brackets and quotes in JSON.

use anyhow::{Result, ensure};
use std::io::{BufRead, BufReader, Read};

/// The API server takes no object of over 3 MiB, but indentation can make one several times as long.
const MAX_BYTES: usize = 16 << 20;
/// Parsed, text takes some twenty times its length. An alias cannot reach across a cut, so a shorter List stays whole.
const CUT_LISTS_AT: usize = 512 << 10;

pub struct Piece<'a> {
    pub text: &'a str,
    /// What to add to a line's number in `text` to get its number in the stream.
    pub lines_before: usize,
    pub continues_a_list: bool,
    document: Document,
}

/// Only documents with content are counted.
#[derive(Clone, Copy)]
struct Document {
    number: usize,
    first_line: usize,
}

impl Piece<'_> {
    pub fn place(&self) -> String {
        self.document.place()
    }
}

impl Document {
    fn place(self) -> String {
        format!("document {} (line {})", self.number, self.first_line)
    }
}

struct Cutter<'a> {
    input: BufReader<&'a mut dyn Read>,
    each: &'a mut dyn FnMut(&Piece) -> Result<()>,
    /// The piece so far.
    text: Vec<u8>,
    lines_before: usize,
    document: Document,
    has_cut_list: bool,
    /// While we are among a List's items: where they begin in `text`.
    items_at: Option<usize>,
    /// In YAML, the indentation of the items' dashes.
    item_indent: Option<usize>,
}

/// `input` is valid UTF-8.
pub fn cut(input: &mut dyn Read, each: &mut dyn FnMut(&Piece) -> Result<()>) -> Result<()> {
    let mut cutter = Cutter {
        input: BufReader::new(input),
        each,
        text: Vec::new(),
        lines_before: 0,
        document: Document { number: 1, first_line: 1 },
        has_cut_list: false,
        items_at: None,
        item_indent: None,
    };
    while cutter.peek()?.is_some() {
        let line_at = cutter.text.len();
        if line_at == 0 && cutter.begins_json()? {
            cutter.read_json()?;
        } else {
            cutter.read_yaml_line(line_at)?;
        }
    }
    cutter.end_document()
}

impl Cutter<'_> {
    fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.input.fill_buf()?.first().copied())
    }

    /// Adds the next byte to the piece, if it `is_wanted`.
    fn take_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        let Some(byte) = self.peek()?.filter(|byte| is_wanted(*byte)) else { return Ok(None) };
        self.input.consume(1);
        self.text.push(byte);
        self.refuse_too_long()?;
        Ok(Some(byte))
    }

    fn refuse_too_long(&self) -> Result<()> {
        let limit = MAX_BYTES >> 20;
        ensure!(self.text.len() <= MAX_BYTES, "{}: an object is over the limit of {limit} MiB", self.document.place());
        Ok(())
    }

    /// Reads as far as the `{` of `{"`. YAML in braces leaves its first key bare, and is read by lines.
    fn begins_json(&mut self) -> Result<bool> {
        while self.take_if(|byte| byte == b' ' || byte == b'\t')?.is_some() {}
        if self.take_if(|byte| byte == b'{')?.is_none() {
            return Ok(false);
        }
        while self.take_if(|byte| byte.is_ascii_whitespace())?.is_some() {}
        Ok(self.peek()? == Some(b'"'))
    }

    /// JSON documents follow one another with no `---`, and one may be a single line of any length.
    fn read_json(&mut self) -> Result<()> {
        let (mut depth, mut is_in_string) = (1, false);
        while depth > 0
            && let Some(byte) = self.take_if(|_| true)?
        {
            match byte {
                b'"' => is_in_string = !is_in_string,
                b'\\' if is_in_string => _ = self.take_if(|_| true)?,
                _ if is_in_string => {}
                b'{' | b'[' => {
                    if depth == 1 {
                        let key = self.text.strip_suffix(b"[").map(<[u8]>::trim_ascii_end);
                        let key = key.and_then(|key| key.strip_suffix(b":")).unwrap_or_default();
                        self.items_at = key.trim_ascii_end().ends_with(b"\"items\"").then_some(self.text.len());
                    }
                    depth += 1;
                }
                b'}' | b']' => depth -= 1,
                b',' if depth == 2 && self.is_list_long(self.text.len()) => {
                    self.text.pop();
                    self.text.extend(b"]}");
                    self.cut_list()?;
                }
                _ => {}
            }
        }
        self.end_document()
    }

    /// Reads the rest of the line that begins at `line_at`.
    fn read_yaml_line(&mut self, mut line_at: usize) -> Result<()> {
        let room = MAX_BYTES.saturating_sub(self.text.len()) + 1;
        (&mut self.input).take(room as u64).read_until(b'\n', &mut self.text)?;
        self.refuse_too_long()?;
        if let Some(rest) = after_separator(&self.text[line_at..]).map(<[u8]>::to_vec) {
            self.text.truncate(line_at);
            self.end_document()?;
            (self.text, line_at) = (rest, 0);
        }
        let line = &self.text[line_at..];
        let content = without_byte_order_mark(line).trim_ascii_start();
        let indent = line.len() - content.len();
        match content {
            // What stands before a document is dropped, so that comments alone are no document. A lone CR may end one.
            [] | [b'#' | b'%', ..] if line_at == 0 && !content.trim_ascii_end().contains(&b'\r') => {
                self.text.clear();
                self.lines_before += 1;
                self.document.first_line += 1;
            }
            [] | [b'#', ..] => {}
            [b'-', next, ..] if next.is_ascii_whitespace() => {
                let begins_an_item = indent == *self.item_indent.get_or_insert(indent);
                if begins_an_item && self.is_list_long(line_at) {
                    let line = self.text.split_off(line_at);
                    self.cut_list()?;
                    self.text.extend(line);
                }
            }
            _ if indent == 0 => {
                let opens_items = content.strip_prefix(b"items:").is_some_and(is_blank);
                (self.items_at, self.item_indent) = (opens_items.then_some(self.text.len()), None);
            }
            _ => {}
        }
        Ok(())
    }

    fn is_list_long(&self, end: usize) -> bool {
        self.items_at.is_some_and(|items_at| end - items_at > CUT_LISTS_AT)
    }

    fn cut_list(&mut self) -> Result<()> {
        self.hand_on(self.items_at.unwrap_or_default())?;
        self.has_cut_list = true;
        Ok(())
    }

    fn end_document(&mut self) -> Result<()> {
        if !self.text.is_empty() {
            self.hand_on(0)?;
            self.document = Document { number: self.document.number + 1, first_line: self.lines_before + 1 };
        }
        (self.has_cut_list, self.items_at, self.item_indent) = (false, None, None);
        Ok(())
    }

    /// Hands the piece on, and keeps its first `kept` bytes to begin the next.
    fn hand_on(&mut self, kept: usize) -> Result<()> {
        let Cutter { lines_before, document, has_cut_list: continues_a_list, .. } = *self;
        (self.each)(&Piece { text: str::from_utf8(&self.text)?, lines_before, continues_a_list, document })?;
        self.lines_before += memchr::memchr_iter(b'\n', &self.text[kept..]).count();
        self.text.truncate(kept);
        Ok(())
    }
}

/// What follows the `---`, if `line` is one that separates documents.
fn after_separator(line: &[u8]) -> Option<&[u8]> {
    let rest = without_byte_order_mark(line).strip_prefix(b"---")?;
    (is_blank(rest) || rest.starts_with(b" ")).then_some(rest)
}

/// Files that were joined with `cat` have one at the start of each.
fn without_byte_order_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

fn is_blank(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [] | [b'#', ..])
}
