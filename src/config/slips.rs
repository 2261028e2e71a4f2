//! libyaml, and so kubectl, Helm and our first release, allow three slips of spacing that YAML does not.
//!
//! The parser stops at each and cannot go on. So the slip is mended, and the text is read again from the item it is in.

use anyhow::{Result, ensure};
use granit_parser::{ErrorKind, Event, Options, Parser, ScanError};
use std::ops::Range;

/// Text that is not a list with dashes is read again from its start, so the work needs a bound.
const MAX_REREAD_BYTES: usize = 4 << 20;

pub fn is_slip(error: &ErrorKind) -> bool {
    matches!(error, ErrorKind::CommentNotSeparated | ErrorKind::SimpleKeyExpected | ErrorKind::TabInBlockIndentation)
}

/// `text` with no slip before its first real error.
pub fn mended(text: &str, mut options: Options) -> Result<String> {
    // An anchor may be in an earlier item.
    options.emit_unresolved_aliases = true;
    let (mut text, mut start, mut reread) = (text.to_owned(), 0, 0);
    while let Some((error, item)) = first_error(&text[start..], options.clone()) {
        let at = start + error.marker().byte_offset().unwrap_or(0);
        start += item;
        let Some((place, spaces)) = repair(&text, start, at, error.kind()) else { break };
        // Moving the rest of the text along is far quicker than reading it.
        reread += at - start + text.len() / 1024;
        ensure!(
            reread <= MAX_REREAD_BYTES,
            "{} at line {}; passing over so many such slips takes more than the limit of {} MiB of reading",
            error.kind(),
            text[..place.start].matches('\n').count() + 1,
            MAX_REREAD_BYTES >> 20
        );
        text.replace_range(place, &spaces);
    }
    Ok(text)
}

/// With where the last item began, in a document that is a list. The text from there on is YAML by itself.
fn first_error(text: &str, options: Options) -> Option<(ScanError, usize)> {
    let (mut depth, mut item, mut is_list) = (0, 0, false);
    for next in Parser::new_from_str_with_options(text, options) {
        let (event, span) = match next {
            Ok(next) => next,
            Err(error) => return Some((error, item)),
        };
        let before = text.get(..span.start.byte_offset().unwrap_or(0)).unwrap_or_default();
        if depth == 0 {
            is_list = matches!(event, Event::SequenceStart(..));
        }
        if is_list && depth == 1 && event.is_node() && before.ends_with("\n- ") {
            item = before.len() - "- ".len();
        }
        match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            _ => {}
        }
    }
    None
}

/// What to replace, and with what, for an error that is `at` a place in the item that begins at `start`.
fn repair(text: &str, start: usize, at: usize, error: &ErrorKind) -> Option<(Range<usize>, String)> {
    let (before, after) = (text.get(start..at)?, text.get(at..)?);
    match error {
        // `name: "db"#old`.
        ErrorKind::CommentNotSeparated => Some((at..at, " ".into())),
        // A block scalar's `|` on a line of its own, no deeper than its key.
        ErrorKind::SimpleKeyExpected if after.starts_with(['|', '>']) => Some((at..at, " ".into())),
        // JSON that is indented with tabs, as an item of a YAML list. Outside brackets, a tab's depth is unknown.
        ErrorKind::TabInBlockIndentation => {
            let (above, indent) = before.rsplit_once('\n').filter(|(_, indent)| indent.contains('\t'))?;
            let is_in_brackets = above.matches(['[', '{']).count() > above.matches([']', '}']).count();
            is_in_brackets.then(|| (at - indent.len()..at, indent.replace('\t', " ")))
        }
        _ => None,
    }
}
