//! The end of a run in GitHub Actions: error annotations, and a table in the step's summary.

use super::summary::{Row, ready_after};
use super::{Ending, console, destination, outlet::Outlet};
use crate::gate::waiter::Outcome;
use crate::text::{count, printable, shorten};
use std::io::{self, Write};
use std::{fs::File, path::PathBuf};

/// GitHub drops a step's whole summary if it is over 1 MiB, and a step may have several gates.
const MAX_TABLE_BYTES: usize = 200_000;
const MAX_LINE_BYTES: usize = 700;

#[derive(Clone)]
pub struct GitHub {
    pub step_summary: Option<PathBuf>,
    pub annotations: Stream,
}

/// The runner reads both streams, but one that holds JSON must hold nothing else.
#[derive(Clone, Copy)]
pub enum Stream {
    Log,
    Output,
    Neither,
}

impl GitHub {
    /// `rows` are the summary's, which has the worst last.
    pub fn tell(&self, ending: &Ending, rows: &[Row]) -> io::Result<()> {
        let blockers = rows.iter().rev().filter(|row| !row.verdict.is_ready());
        let mut errors: String = blockers.map(|row| annotation(row.name, &row.verdict.reason, &row.causes)).collect();
        if errors.is_empty() && ending.outcome != Outcome::Ready {
            errors = annotation("readygate", &ending.headline, &[]);
        }
        match self.annotations {
            Stream::Log => console::write(&errors),
            Stream::Output => send(destination::open("-")?, &errors)?,
            Stream::Neither => {}
        }
        let Some(path) = self.step_summary.clone() else { return Ok(()) };
        let file = Outlet::new(move |drain| drain.to(File::options().create(true).append(true).open(path)?))?;
        send(file, &table(ending, rows))
    }
}

fn send(mut outlet: Outlet, text: &str) -> io::Result<()> {
    outlet.write_all(text.as_bytes())?;
    outlet.close()
}

fn annotation(title: &str, reason: &str, causes: &[String]) -> String {
    let escaped = |text: &str| printable(text).replace("%", "%25");
    let causes: String = causes.iter().map(|cause| format!("%0A- {}", escaped(cause))).collect();
    let title = escaped(title).replace(":", "%3A").replace(",", "%2C");
    format!("::error title={title}::{}{causes}\n", escaped(reason))
}

fn table(ending: &Ending, rows: &[Row]) -> String {
    let mut table = format!("\n**readygate** {}\n\n", code(&ending.headline));
    let Some(gate) = ending.gate else { return table };
    table += "| State | Target | Reason | Ready after |\n|---|---|---|---|\n";
    let mut left = gate.verdicts().len();
    for row in rows.iter().rev() {
        if table.len() > MAX_TABLE_BYTES {
            break;
        }
        let causes: String = row.causes.iter().map(|cause| format!("<br>{}", code(cause))).collect();
        let (state, after) = (row.verdict.state.as_str(), ready_after(gate, row.target).unwrap_or_default());
        table += &format!("| {state} | {} | {}{causes} | {after} |\n", code(row.name), code(&row.verdict.reason));
        left -= 1;
    }
    if left > 0 {
        table += &format!("\nand {}\n", count(left, "more target"));
    }
    table + "\n"
}

/// Markdown still applies within `<code>`, which only keeps GitHub from adding mentions, references and emoji.
fn code(text: &str) -> String {
    let mut escaped = String::new();
    for c in shorten(&printable(text), MAX_LINE_BYTES).chars() {
        match c {
            // An address becomes a link even if it is escaped, but not across a tag.
            '@' => escaped += "@<wbr>",
            '.' if escaped.ends_with("www") => escaped += "&#46;",
            _ if "\\`*_~$[]<>&|:".contains(c) => escaped += &format!("&#{};", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    format!("<code>{escaped}</code>")
}
