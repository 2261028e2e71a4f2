//! The list of targets that ends a run, and that a reminder repeats. The worst comes last, where `tail` shows it.

use super::brevity::{self, sorted};
use super::log;
use crate::explain::{Causes, Said};
use crate::gate::Gate;
use crate::model::verdict::Verdict;
use crate::{k8s::kind::KindRef, model::target::Query, text::count};
use std::time::Duration;
use tracing::Level;

pub struct Row<'a> {
    pub target: usize,
    pub name: &'a str,
    pub verdict: &'a Verdict,
    /// Those that no worse target has.
    pub causes: Vec<String>,
}

/// The least is the worst. A Service is usually held up by the workload behind it.
fn urgency(gate: &Gate, target: usize) -> i64 {
    let is_of_services = |query: &Query| matches!(&query.kinds[..], [KindRef::One(kind)] if kind.is("Service"));
    let verdict = &gate.verdicts()[target];
    let is_behind = !verdict.is_ready() && gate.plan().targets[target].query().is_some_and(is_of_services);
    2 * verdict.state as i64 + i64::from(is_behind)
}

/// The targets, blockers first.
pub fn by_urgency(gate: &Gate) -> Vec<usize> {
    sorted((0..gate.verdicts().len()).collect(), &|target| urgency(gate, target))
}

pub fn ready_after(gate: &Gate, target: usize) -> Option<String> {
    gate.ready_since(target).map(|since| format!("{:.1}s", since.as_secs_f64()))
}

pub fn rows<'a>(gate: &'a Gate, listing: &brevity::Listing, causes: &Causes) -> Vec<Row<'a>> {
    let targets = sorted(listing.targets.clone(), &|target| -urgency(gate, target));
    let mut said = Said::default();
    let row = |target: usize| {
        let (name, verdict) = (&gate.plan().names[target], &gate.verdicts()[target]);
        Row { target, name, verdict, causes: causes.beyond(gate, target, &mut said) }
    };
    let mut rows: Vec<Row> = targets.into_iter().rev().map(row).collect();
    rows.reverse();
    rows
}

/// The `omitted` are counted after the ready rows or, where there are blockers among them, at the end.
pub fn tell(level: Level, gate: &Gate, rows: &[Row], omitted: &[usize]) {
    let has_blockers = omitted.iter().any(|target| !gate.verdicts()[*target].is_ready());
    let (before, after) = rows.split_at(rows.partition_point(|row| has_blockers || row.verdict.is_ready()));
    before.iter().for_each(|row| tell_of(level, gate, row));
    if !omitted.is_empty() {
        log::remainder(level, &brevity::count(gate, omitted, before.is_empty()));
    }
    after.iter().for_each(|row| tell_of(level, gate, row));
}

fn tell_of(level: Level, gate: &Gate, row: &Row) {
    let after = ready_after(gate, row.target).filter(|_| gate.was_slow(row.target));
    log::listed(level, gate, row.target, &after.map(|after| format!(" (after {after})")).unwrap_or_default());
    let target = gate.plan().targets[row.target].to_string();
    row.causes.iter().for_each(|cause| log::cause(level, &target, cause));
}

/// Says what is still awaited, and why.
pub fn remind(gate: &Gate, causes: &Causes, now: Duration) {
    let blocked = by_urgency(gate).into_iter().filter(|target| !gate.verdicts()[*target].is_ready()).collect();
    tracing::info!("{}", what_is_awaited(gate, now));
    let listing = brevity::reminder(gate, blocked);
    tell(Level::INFO, gate, &rows(gate, &listing, causes), &listing.omitted);
}

pub fn what_is_awaited(gate: &Gate, now: Duration) -> String {
    let blocked = gate.verdicts().iter().filter(|verdict| !verdict.is_ready()).count();
    match gate.held_for(now) {
        Some(_) if gate.is_confirming() => {
            "still waiting: every target held when it was last read, and is being read again".into()
        }
        Some(held) => format!("still waiting: every target has held for {}s, which is not yet enough", held.as_secs()),
        None => format!("still waiting on {blocked} of {}", count(gate.verdicts().len(), "target")),
    }
}
