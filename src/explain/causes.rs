//! The causes found so far, by target. Clones share them, so a search that is cut short loses nothing.

use crate::text::{abridge, count, printable};
use crate::{gate::Gate, model::target::Namespace};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

const MAX_LINES: usize = 60;
const MAX_BYTES: usize = 600;

/// Lines are in the order of their places. Each blocker has one, so that its Pods follow it.
pub type Place = usize;
/// For a remark on the search itself, which goes after what was found.
pub const ASIDE: Place = usize::MAX;

#[derive(Clone, Default)]
pub struct Causes(Rc<RefCell<BTreeMap<usize, OfTarget>>>);

#[derive(Clone, Default)]
struct OfTarget {
    lines: Vec<(Place, String)>,
    /// Causes that found no room.
    dropped: usize,
    /// Blockers that the search has yet to look into.
    unexplored: usize,
}

fn tidy(text: &str) -> String {
    abridge(&printable(text), MAX_BYTES)
}

impl Causes {
    fn change(&self, target: usize, change: impl FnOnce(&mut OfTarget)) {
        change(self.0.borrow_mut().entry(target).or_default());
    }

    pub fn add(&self, target: usize, place: Place, text: &str) {
        let text = tidy(text);
        self.change(target, |OfTarget { lines, dropped, .. }| {
            if lines.iter().any(|(_, said)| *said == text) {
                return;
            }
            if lines.len() < MAX_LINES || place == ASIDE {
                lines.insert(lines.partition_point(|(other, _)| *other <= place), (place, text));
            } else {
                *dropped += 1;
            }
        });
    }

    /// Adds `more` to the end of a cause that was added before, and the lines of `below` after it.
    pub fn extend(&self, target: usize, cause: &str, more: &str, below: &[String]) {
        let text = tidy(cause);
        self.change(target, |OfTarget { lines, .. }| {
            let Some(index) = lines.iter().position(|(_, said)| *said == text) else { return };
            if !more.is_empty() {
                lines[index].1 = format!("{text}; {}", tidy(more));
            }
            let place = lines[index].0;
            lines.splice(index + 1..index + 1, below.iter().map(|line| (place, tidy(line))));
        });
    }

    pub fn unexplored(&self, target: usize) -> usize {
        self.0.borrow().get(&target).map_or(0, |found| found.unexplored)
    }

    pub fn set_unexplored(&self, target: usize, blockers: usize) {
        self.change(target, |found| found.unexplored = blockers);
    }

    /// Takes what an `earlier` search found for `target`, if that is more and looked into no fewer blockers.
    pub fn fall_back_on(&self, earlier: &Causes, target: usize) -> bool {
        let worth = |found: &OfTarget| {
            (std::cmp::Reverse(found.unexplored), found.lines.iter().filter(|(place, _)| *place != ASIDE).count())
        };
        let mut all = self.0.borrow_mut();
        let found = all.entry(target).or_default();
        let better = earlier.0.borrow().get(&target).filter(|earlier| worth(earlier) > worth(found)).cloned();
        better.map(|better| *found = better).is_some()
    }

    /// Most useful first. Whatever is missing is counted.
    pub fn of(&self, target: usize) -> Vec<String> {
        let all = self.0.borrow();
        let Some(OfTarget { lines, dropped, unexplored }) = all.get(&target) else { return Vec::new() };
        let dropped = (*dropped > 0).then(|| format!("and {}", count(*dropped, "more cause")));
        let unexplored = (*unexplored > 0)
            .then(|| format!("{} not looked into, for lack of time or requests", count(*unexplored, "blocker")));
        lines.iter().map(|(_, text)| text.clone()).chain(dropped).chain(unexplored).collect()
    }

    /// Those that say more than the target's reason does, and that have not been `said` of another target.
    pub fn beyond(&self, gate: &Gate, target: usize, said: &mut Said) -> Vec<String> {
        let (reason, mut news, mut is_repeat) = (printable(&gate.verdicts()[target].reason), Vec::new(), false);
        // Pods in two namespaces may have one name.
        let namespace = match gate.plan().targets[target].query().map(|query| &query.namespace) {
            Some(Namespace::Default) => String::new(),
            Some(Namespace::Named(namespace)) => namespace.clone(),
            _ => format!("#{target}"),
        };
        for (index, cause) in self.of(target).into_iter().enumerate() {
            // What a container has said goes with its Pod's line.
            if !cause.starts_with("log of ") && !cause.starts_with("message of ") {
                let place = self.0.borrow().get(&target).and_then(|found| Some(found.lines.get(index)?.0));
                let topic = match cause.split_once(": ") {
                    _ if place == Some(ASIDE) && !cause.starts_with("and ") => Some(cause.clone()),
                    Some((subject, _)) if subject.contains("pod/") => Some(format!("{subject} {namespace}")),
                    _ => None,
                };
                is_repeat = topic.is_some_and(|topic| *said.0.entry(topic).or_insert(target) != target);
            }
            news.extend(unless_in(&reason, cause).filter(|_| !is_repeat));
        }
        news
    }
}

/// The Pods and the remarks that a list has told of, each with its target.
#[derive(Default)]
pub struct Said(BTreeMap<String, usize>);

/// `cause`, less the error that `reason` ends with too. `None` if nothing is left to say.
fn unless_in(reason: &str, cause: String) -> Option<String> {
    const WORTH_CUTTING: usize = 30;
    if reason.ends_with(&cause) || cause.split_once(": ").is_some_and(|(_, said)| said == reason) {
        return None;
    }
    for (at, _) in cause.match_indices(": ") {
        let (head, rest) = (&cause[..at], &cause[at + 2..]);
        let ends = rest.match_indices("; ").map(|(end, _)| end).chain([rest.len()]);
        if let Some(end) = ends.filter(|end| *end >= WORTH_CUTTING && reason.ends_with(&rest[..*end])).last() {
            let is_news = end < rest.len() || !reason.contains(head);
            return is_news.then(|| format!("{head}: as above{}", &rest[end..]));
        }
    }
    Some(cause)
}
