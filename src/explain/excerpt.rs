//! The few lines of a log or a termination message that are most likely to hold the error.

use crate::text::shorten;
use anstream::adapter::strip_str;

const MOST_LINES: usize = 12;
/// Of each run of frames, the first show where the error arose.
const FRAMES_KEPT: usize = 2;
const MAX_LINE_BYTES: usize = 300;

/// The last lines of `text`. A stack trace would push its own error out of those, so its frames are counted instead.
pub fn last_lines(text: &str) -> Vec<String> {
    // Line by line, so that a colour's sequence that was cut short takes nothing from the next.
    let plain: Vec<String> = text.lines().map(|line| strip_str(line).to_string()).collect();
    let lines: Vec<&str> = plain.iter().map(String::as_str).filter(|line| !line.trim().is_empty()).collect();
    let has_room = lines.len() <= MOST_LINES;
    let marked: Vec<(&str, bool)> =
        (0..lines.len()).map(|at| (lines[at], !has_room && is_frame(lines[at], lines.get(at + 1).copied()))).collect();
    let mut kept = Vec::new();
    for run in marked.chunk_by(|(_, is_frame), (_, is_next_a_frame)| *is_frame && *is_next_a_frame) {
        let shown = if run.len() > FRAMES_KEPT + 1 { FRAMES_KEPT } else { run.len() };
        kept.extend(run[..shown].iter().map(|(line, _)| shorten(&line.trim_end().replace('\t', "  "), MAX_LINE_BYTES)));
        if shown < run.len() {
            kept.push(format!("  ... {} more lines", run.len() - shown));
        }
    }
    kept.split_off(kept.len().saturating_sub(MOST_LINES))
}

/// The first lines of another gate's summary, which has the most useful at its top.
pub fn first_lines(text: &str) -> Vec<String> {
    text.lines().take(MOST_LINES).map(|line| shorten(line, MAX_LINE_BYTES)).collect()
}

/// Most languages indent their frames. Go indents only the second line of each, and PHP numbers them.
fn is_frame(line: &str, next: Option<&str>) -> bool {
    let is_of_go =
        line.starts_with("goroutine ") || next.is_some_and(|next| next.starts_with('\t') && next.contains(".go:"));
    let is_of_php = line.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    line.starts_with([' ', '\t']) || is_of_go || is_of_php
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_leave_nothing_behind() {
        assert_eq!(last_lines("\x1b[1;31mno table\x1b[0m\n\x1b[0m\n"), ["no table"]);
        assert_eq!(
            last_lines("\x1b[2~ERROR é\x1b(B\x1b[m\ncut\x1b[\n42 rows lost"),
            ["ERROR é", "cut", "42 rows lost"]
        );
    }

    #[test]
    fn the_error_outlasts_its_stack_trace() {
        let chatter = "starting\n".repeat(30);
        for (before, frame, after) in [
            ("java.lang.IllegalStateException: ERROR\n", "\tat shop.Pool.open(Pool.java:7)\n", "\t... 3 more\n"),
            ("Traceback (most recent call last):\n", "  File \"shop.py\", line 7\n    open()\n", "KeyError: ERROR\n"),
            ("panic: ERROR\n\ngoroutine 1 [running]:\n", "main.open()\n\t/src/main.go:7 +0x1d\n", "exit status 2\n"),
            ("fatal error: ERROR\n", "\ngoroutine 9 [select]:\nmain.serve()\n\t/src/main.go:7\n", ""),
            ("Error: ERROR\n", "    at open (/app/pool.js:7:3)\n", "\nNode.js v20.1.0\n"),
            ("PHP Fatal error: ERROR\nStack trace:\n", "#0 /app/pool.php(7): open()\n", ""),
        ] {
            let lines = last_lines(&format!("{chatter}{before}{}{after}", frame.repeat(60)));
            assert!(lines.len() == MOST_LINES && lines.concat().contains("ERROR"), "{lines:#?}");
        }
    }

    #[test]
    fn each_error_of_a_chain_is_kept() {
        let frames = "\tat shop.Pool.open(Pool.java:7)\n".repeat(40);
        let lines = last_lines(&format!("Error: no pool\n{frames}Caused by: refused\n{frames}"));
        assert_eq!([&lines[0], &lines[3], &lines[4]], ["Error: no pool", "  ... 38 more lines", "Caused by: refused"]);
    }

    #[test]
    fn a_short_text_is_kept_whole() {
        assert_eq!(last_lines("a:\n b\n c\n\n d\n e\n"), ["a:", " b", " c", " d", " e"]);
    }
}
