//! Lays the state of a wait out on a terminal. It must fit, since a row that has scrolled off cannot be redrawn.

use super::summary::{by_urgency, what_is_awaited};
use super::{brevity, console};
use crate::explain::{Causes, Said};
use crate::gate::Gate;
use crate::text::{printable, shorten};
use std::time::Duration;

/// As wide as `  pending  `, which stands before a target.
const MARGIN: &str = "           ";
/// From the fullest to the barest: how many rows a line may take, and how many causes a target shows.
const LAYOUTS: [(usize, usize); 4] = [(4, 8), (3, 2), (2, 1), (1, 0)];

/// The fullest layout that has room for every blocker, and then as many ready targets as fit.
pub fn rows(gate: &Gate, causes: &Causes, now: Duration, (width, height): (usize, usize)) -> Vec<String> {
    let (targets, text_width) = (by_urgency(gate), width.saturating_sub(MARGIN.len()).max(8));
    let blockers = targets.iter().filter(|target| !gate.verdicts()[**target].is_ready()).count();
    // The headline, the count of the rest and the cursor take a row each, and the line that names the cluster two.
    let room = height.saturating_sub(5);
    let mut blocks: Vec<Vec<String>> = Vec::new();
    for layout in LAYOUTS {
        let (mut left, mut said) = (Some(room), Said::default());
        let each = targets.iter().map(|target| block(gate, *target, (causes, &mut said), layout, text_width));
        let fits = |block: &Vec<String>| {
            left = left.and_then(|left| left.checked_sub(block.len()));
            left.is_some()
        };
        blocks = each.take_while(fits).collect();
        if blocks.len() >= blockers {
            break;
        }
    }
    let headline = shorten(&format!("[{:5.1}s] {}", now.as_secs_f64(), what_is_awaited(gate, now)), width);
    let omitted = &targets[blocks.len()..];
    let rest = (!omitted.is_empty()).then(|| shorten(&format!("  {}", brevity::count(gate, omitted, false)), width));
    [headline].into_iter().chain(blocks.concat()).chain(rest).take(height.saturating_sub(1)).collect()
}

fn block(
    gate: &Gate,
    target: usize,
    (causes, said): (&Causes, &mut Said),
    (most_rows, most_causes): (usize, usize),
    width: usize,
) -> Vec<String> {
    let verdict = &gate.verdicts()[target];
    let line = printable(&format!("{}: {}", gate.plan().names[target], verdict.reason));
    let state = verdict.state.as_str();
    let mut margin = format!("  {}  ", console::paint(&format!("{state:7}"), state));
    let mut rows: Vec<String> =
        wrap(&line, width, most_rows).iter().map(|row| std::mem::replace(&mut margin, MARGIN.into()) + row).collect();
    for cause in causes.beyond(gate, target, said).iter().filter(|_| !verdict.is_ready()).take(most_causes) {
        let bullets = ["- "].into_iter().chain(std::iter::repeat("  "));
        rows.extend(
            bullets.zip(wrap(cause, width - 2, most_rows)).map(|(bullet, row)| format!("{MARGIN}{bullet}{row}")),
        );
    }
    rows
}

/// Breaks at spaces where it can, and marks a cut. It counts bytes, of which no character has fewer than columns.
fn wrap(mut text: &str, width: usize, most_rows: usize) -> Vec<String> {
    let mut rows = Vec::new();
    while text.len() > width {
        let is_last = rows.len() + 1 == most_rows;
        let head = &text[..text.floor_char_boundary(if is_last { width - " ...".len() } else { width } + 1)];
        let at = head
            .rfind(' ')
            .filter(|space| *space > width / 3)
            .unwrap_or(text.floor_char_boundary(head.len().saturating_sub(1)));
        if is_last {
            rows.push(format!("{} ...", &text[..at]));
            return rows;
        }
        rows.push(text[..at].to_owned());
        text = text[at..].trim_start();
    }
    rows.push(text.to_owned());
    rows
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn a_line_breaks_between_words_and_a_cut_is_marked() {
        let line = "0 of 1 replica available, 0 of 1 updated";
        assert_eq!(wrap(line, 25, 2), ["0 of 1 replica available,", "0 of 1 updated"]);
        assert_eq!(wrap(line, 38, 1), ["0 of 1 replica available, 0 of 1 ..."]);
        assert_eq!(wrap(line, 40, 1), [line]);
    }

    #[test]
    fn no_row_is_too_wide_whatever_the_text() {
        for text in ["x".repeat(99), "日本語".repeat(20), "é 😀".repeat(30)] {
            for (width, most_rows) in (6..30).flat_map(|width| [(width, 1), (width, 4)]) {
                let rows = wrap(&text, width, most_rows);
                assert!(rows.len() <= most_rows && rows.iter().all(|row| row.len() <= width), "{rows:?}");
            }
        }
    }
}
