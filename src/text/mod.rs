//! Text that people read.

pub mod number;
pub mod secrets;

use std::time::Duration;

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 253;
    if word.len() > LONGEST_NAME {
        return None;
    }
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= (word.len() / 3).max(1))
        .min()
        .map(|(_, candidate)| candidate)
}

/// "did you mean x?" or, if nothing is close, every choice.
pub fn suggest(word: &str, choices: &[&str]) -> String {
    let extends = |choice: &&str| {
        let (word, choice) = (word.to_lowercase(), choice.to_lowercase());
        word.len() > 2 && (word.contains(&choice) && choice.len() > 3 || choice.starts_with(&word))
    };
    match nearest(word, choices.iter().copied()).or_else(|| choices.iter().copied().find(extends)) {
        Some(choice) => format!("did you mean {choice}?"),
        None => format!("use one of {}", choices.join(", ")),
    }
}

/// The way out for all text: one line with no credentials in it, which cannot move a cursor, reorder what is shown
/// or be taken for a workflow command of GitHub's.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}')
    };
    let line = text.split(is_unsafe).filter(|part| !part.is_empty()).collect::<Vec<&str>>().join(" ");
    let line = secrets::mask(&line).replace("##[", "## [");
    if has_workflow_command(&line) { line.replacen("::", ": :", 1) } else { line }
}

/// GitHub's runner takes `::NAME::` at the start of a line, and `##[` anywhere: actions/runner, ActionCommand.cs.
pub fn has_workflow_command(text: &str) -> bool {
    let is_command = |line: &str| line.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::"));
    text.contains("##[") || text.split(['\n', '\r']).any(is_command)
}

/// `text` within `limit` bytes, ending in "..." if it was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    // Half a URL would no longer be known for one on the way out.
    let text = secrets::mask(text);
    format!("{}...", &text[..text.floor_char_boundary(limit.saturating_sub(3))])
}

/// `text` within `limit` bytes, less its middle: a chain of errors has its root at the end.
pub fn abridge(text: &str, limit: usize) -> String {
    let text = secrets::mask(text);
    if text.len() <= limit {
        return text;
    }
    format!("{} {}", shorten(&text, limit * 2 / 3), &text[text.ceil_char_boundary(text.len() + 1 - limit / 3)..])
}

/// What the user wrote, fit to be repeated in an error.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", shorten(&secrets::harmless_start(text), 120))
}

/// "1 replica", "2 replicas".
pub fn count<N: std::fmt::Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let ending = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// "1 of 2 replicas ready" or, as when a rollout surges, "2 replicas ready (1 desired)".
pub fn share(have: i64, desired: i64, noun: &str, word: &str) -> String {
    if have > desired {
        format!("{} {word} ({desired} desired)", count(have, noun))
    } else {
        format!("{have} of {} {word}", count(desired, noun))
    }
}

/// A duration as configuration spells it: `4m30s`.
pub fn duration(duration: Duration) -> String {
    humantime::format_duration(duration).to_string().replace(' ', "")
}

/// The first few of `items`, and how many more there are.
pub fn some_of<T: AsRef<str>>(items: &[T], shown: usize) -> String {
    let listed = items.iter().take(shown).map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    match items.len().saturating_sub(shown) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_cannot_forge_a_line() {
        assert_eq!(printable("a\r\nready\u{1b}[2J\u{9b}b\u{2028}c\u{202e}"), "a ready [2J b c");
    }

    #[test]
    fn shortening_respects_character_boundaries() {
        assert_eq!(shorten("ééééé", 8), "éé...");
        assert_eq!(shorten("short", 5), "short");
    }

    #[test]
    fn a_cut_does_not_uncover_a_password() {
        let text = format!("{0} postgres://app:{1}@db {0}", "a".repeat(20), "hunter2".repeat(20));
        for limit in 10..text.len() {
            assert!(!printable(&format!("{} {}", shorten(&text, limit), abridge(&text, limit))).contains("hun"));
        }
    }

    #[test]
    fn only_close_words_are_suggested() {
        assert_eq!(nearest("selctor", ["kind", "selector"]), Some("selector"));
        assert_eq!(nearest("banana", ["kind", "selector"]), None);
        assert_eq!(suggest("labelSelector", &["kind", "selector"]), "did you mean selector?");
    }
}
