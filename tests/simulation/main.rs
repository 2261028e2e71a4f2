//! Random histories of objects, faults and pauses, run through the real watchers, probes, gate and waiter on a paused
//! clock, and judged by a model of docs/guarantees.md.
//!
//! `READYGATE_HISTORIES` says how many to run, and `READYGATE_SEED` which is first; alone, it replays that one.
//! `scripts/check/plant-bugs` shows that the simulation notices mistakes.

mod connection;
mod generate;
mod history;
mod model;
mod properties;
mod record;
mod run;
mod server;
mod settling;
mod wire;

use properties::Judge;
use readygate::gate::waiter::Outcome;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{collections::BTreeMap, rc::Rc};

const HISTORIES: u64 = 3000;
/// With fewer histories, a share says little.
const ENOUGH_FOR_SHARES: u64 = 1000;
/// What at least so many in a hundred histories must come to, lest the properties hold for want of cases.
const SHARES: [(&str, u64); 13] = [
    ("ready", 35),
    ("ready after a fault", 15),
    ("ready after a stable time", 10),
    ("ready after a pause", 5),
    ("ready with a URL", 5),
    ("ready with all", 1),
    ("ready by a shared read", 1),
    ("ready after a shared read was split", 1),
    ("failed", 5),
    ("timeout", 10),
    ("error", 1),
    ("still waiting", 1),
    ("bound to end", 35),
];

fn number(variable: &str) -> Option<u64> {
    std::env::var(variable).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{variable} is not a number")))
}

/// What the history of `seed` came to, or the broken property and the whole story.
fn simulate(seed: u64) -> Result<Vec<&'static str>, (String, String)> {
    let history = Rc::new(generate::history(seed));
    let run = catch_unwind(AssertUnwindSafe(|| run::run(&history, seed)));
    let run = run.map_err(|_| ("panic".to_owned(), history.to_string()))?;
    let (judge, outcome) = (Judge::new(&history, &run), run.outcome.map_or("still waiting", Outcome::as_str));
    let story = || format!("{history}{}\n{:>7} {outcome}", run.record.trace.join("\n"), run.ended);
    judge.check().map_err(|broken| (broken.to_string(), story()))?;
    let is_ready = run.outcome == Some(Outcome::Ready);
    let is_split = judge.is_split();
    let marks = [
        (outcome, true),
        ("ready after a fault", is_ready && run.record.was_struck_by(run.ended)),
        ("ready after a stable time", is_ready && history.stable_for > 0),
        ("ready after a pause", is_ready && history.stalled(0, run.ended) > 0),
        ("ready with a URL", is_ready && history.targets.iter().any(|target| target.query.kind == history::Kind::Url)),
        ("ready with all", is_ready && history.targets[0].among_all),
        ("ready by a shared read", is_ready && history.has_crowd() && !is_split),
        ("ready after a shared read was split", is_ready && is_split),
        ("ready with over 100 watchers", is_ready && run.record.connections.len() > 100),
        ("ready with a window under 2 s", is_ready && judge.staleness() < 2 * history::SECOND),
        ("bound to end", judge.due().is_some_and(|due| history.timeout.is_none_or(|deadline| due < deadline))),
    ];
    Ok(marks.into_iter().filter_map(|(mark, applies)| applies.then_some(mark)).collect())
}

#[test]
fn every_history_keeps_the_guarantees() {
    let first = number("READYGATE_SEED");
    let count = number("READYGATE_HISTORIES").unwrap_or(if first.is_some() { 1 } else { HISTORIES });
    let (mut tally, mut failures) = (BTreeMap::<&str, u64>::new(), Vec::new());
    for seed in (0..count).map(|offset| first.unwrap_or(0).wrapping_add(offset)) {
        match simulate(seed) {
            Ok(marks) => marks.into_iter().for_each(|mark| *tally.entry(mark).or_default() += 1),
            Err((broken, story)) => {
                if failures.is_empty() {
                    println!("The history of seed {seed}, in milliseconds:\n{story}");
                }
                failures.push(format!("READYGATE_SEED={seed} {broken}"));
            }
        }
        // A very long run is worth more than one failure.
        if failures.len() as u64 > count / 50_000 {
            break;
        }
    }
    assert!(failures.is_empty(), "a guarantee was broken:\n{}", failures.join("\n"));
    println!("{count} histories: {tally:?}");
    for (mark, percent) in SHARES.into_iter().filter(|_| count >= ENOUGH_FOR_SHARES) {
        assert!(tally.get(mark).unwrap_or(&0) * 100 >= percent * count, "under {percent}% of histories: {mark}");
    }
}

#[test]
fn a_seed_always_gives_the_same_run() {
    for seed in 0..100 {
        let trace = || run::run(&Rc::new(generate::history(seed)), seed).record.trace;
        assert_eq!(trace(), trace(), "seed {seed}");
    }
}
