//! The termination message: the summary with its blockers first, cut to what the kubelet keeps.

use super::{Ending, outlet::Outlet, summary::by_urgency};
use crate::explain::Said;
use crate::text::{printable, shorten};
use std::io::{self, Write};

const PATH: &str = "/dev/termination-log";
const MAX_BYTES: usize = 4096;
const MAX_LINE_BYTES: usize = 700;
const CUT_NOTICE: &str = "(more in the log)\n";

pub fn write(ending: &Ending) -> io::Result<()> {
    let message = fit(lines(ending));
    let writing = Outlet::new(move |_| match std::fs::OpenOptions::new().write(true).truncate(true).open(PATH) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        file => file?.write_all(message.as_bytes()),
    });
    writing?.close()
}

/// Each line with its rank: the lower, the more it is worth.
fn lines(ending: &Ending) -> Vec<(usize, String)> {
    let mut lines = vec![(0, format!("readygate: {}", ending.headline))];
    let Some(gate) = ending.gate else { return lines };
    let mut said = Said::default();
    for (place, target) in by_urgency(gate).into_iter().enumerate() {
        let verdict = &gate.verdicts()[target];
        let rank = if verdict.is_ready() { usize::MAX } else { 1 + place };
        lines.push((rank, format!("{} {}: {}", verdict.state.as_str(), gate.plan().names[target], verdict.reason)));
        // A blocker's first cause goes with it. Each further one is worth about as much as the third blocker after.
        let causes = ending.causes.beyond(gate, target, &mut said).into_iter().enumerate();
        lines.extend(causes.map(|(depth, cause)| (rank.saturating_add(3 * depth), format!("  - {cause}"))));
    }
    lines
}

/// The most useful lines that fit, whole and in their order.
fn fit(lines: Vec<(usize, String)>) -> String {
    let lines: Vec<(usize, String)> =
        lines.into_iter().map(|(rank, line)| (rank, shorten(&printable(&line), MAX_LINE_BYTES) + "\n")).collect();
    let mut kept: Vec<usize> = (0..lines.len()).collect();
    kept.sort_by_key(|index| lines[*index].0);
    let mut used = CUT_NOTICE.len();
    kept.retain(|index| {
        used += lines[*index].1.len();
        used <= MAX_BYTES
    });
    kept.sort_by_key(|index| *index);
    let notice = (kept.len() < lines.len()).then_some(CUT_NOTICE);
    kept.into_iter().map(|index| lines[index].1.as_str()).chain(notice).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_useful_lines_are_cut_and_the_rest_stay_whole() {
        let mut lines = vec![(0, "headline".to_owned())];
        lines.extend((0..100).map(|n| (2 + n, format!("  - cause {n} {}", "é".repeat(50)))));
        lines.push((1, "second\nblocker".to_owned()));
        let message = fit(lines);
        assert!(message.len() <= MAX_BYTES && message.len() > MAX_BYTES - 200);
        assert!(message.starts_with("headline\n  - cause 0 "));
        assert!(message.ends_with("é\nsecond blocker\n(more in the log)\n"));
    }
}
