//! Keeps the log of a large manifest short: its blockers get their lines, and the rest are counted.

use crate::explain::Causes;
use crate::gate::Gate;
use crate::model::verdict::{Caveat, State};
use std::collections::{BTreeMap, BTreeSet};

/// A manifest of up to this many objects is listed in full. Of a larger one, so many blockers are followed.
const MOST_OBJECTS: usize = 20;
/// Some lines come in droves, as when the server is away, or every object was deleted before we looked.
const MOST_ALIKE: usize = 3;

pub struct Listing {
    pub targets: Vec<usize>,
    pub omitted: Vec<usize>,
}

/// Every blocker is listed, and so is a ready target that was slow or of which there is something to say.
pub fn summary(gate: &Gate, causes: &Causes) -> Listing {
    let mut quota = Quota { slow: MOST_OBJECTS, ..Quota::new(gate, usize::MAX) };
    // Where there is no room for all the slow ones, the slowest get it.
    let slowness = |target| gate.ready_since(target).filter(|_| gate.was_slow(target)).unwrap_or_default();
    let targets = sorted((0..gate.verdicts().len()).collect(), &|target| -(slowness(target).as_millis() as i64));
    let is_listed = |target: &usize| quota.admits(gate, *target) || !causes.of(*target).is_empty();
    let (targets, omitted) = targets.into_iter().partition(is_listed);
    Listing { targets, omitted }
}

/// Ties are in the order given. One sort serves every order, as each would add kilobytes.
pub fn sorted(mut targets: Vec<usize>, rank: &dyn Fn(usize) -> i64) -> Vec<usize> {
    targets.sort_by_key(|target| (rank(*target), *target));
    targets
}

pub fn reminder(gate: &Gate, targets: Vec<usize>) -> Listing {
    let mut quota = Quota::new(gate, MOST_OBJECTS);
    let (targets, omitted) = targets.into_iter().partition(|target| quota.admits(gate, *target));
    Listing { targets, omitted }
}

/// "and 2 more pending, 60 more ready" or, where it `is_first` in its list, "60 ready".
pub fn count(gate: &Gate, targets: &[usize], is_first: bool) -> String {
    let (and, more) = if is_first { ("", "") } else { ("and ", "more ") };
    let in_state = |state: State| {
        let count = targets.iter().filter(|target| gate.verdicts()[**target].state == state).count();
        (count > 0).then(|| format!("{count} {more}{}", state.as_str()))
    };
    let counts = [State::Failed, State::Unknown, State::Pending, State::Ready].into_iter().filter_map(in_state);
    format!("{and}{}", counts.collect::<Vec<String>>().join(", "))
}

/// Chooses the changes that get a line as they happen. A target that has had one is followed to the end.
pub struct News {
    quota: Quota,
    followed: BTreeSet<usize>,
}

impl News {
    pub fn new(gate: &Gate) -> Self {
        News { quota: Quota::new(gate, MOST_OBJECTS), followed: BTreeSet::new() }
    }

    pub fn admits(&mut self, gate: &Gate, target: usize) -> bool {
        let has_failed = gate.verdicts()[target].state == State::Failed;
        let is_admitted = self.followed.contains(&target) || has_failed || self.quota.admits(gate, target);
        if is_admitted {
            self.followed.insert(target);
        }
        is_admitted
    }
}

/// How many more lines of each sort a large manifest may have.
struct Quota {
    is_large: bool,
    blockers: usize,
    warnings: usize,
    remarks: usize,
    slow: usize,
    /// For each reason why an object cannot be seen.
    unknown: BTreeMap<String, usize>,
}

impl Quota {
    fn new(gate: &Gate, blockers: usize) -> Self {
        let objects = gate.plan().targets.iter().filter(|target| target.from_manifest.is_some()).count();
        Quota {
            is_large: objects > MOST_OBJECTS,
            blockers,
            warnings: MOST_ALIKE,
            remarks: MOST_OBJECTS,
            slow: 0,
            unknown: BTreeMap::new(),
        }
    }

    fn admits(&mut self, gate: &Gate, target: usize) -> bool {
        if !self.is_large || gate.plan().targets[target].from_manifest.is_none() {
            return true;
        }
        let verdict = &gate.verdicts()[target];
        match verdict.state {
            State::Failed | State::Pending => take_one(&mut self.blockers),
            State::Unknown => {
                self.blockers > 0
                    && take_one(self.unknown.entry(verdict.reason.to_string()).or_insert(MOST_ALIKE))
                    && take_one(&mut self.blockers)
            }
            State::Ready => match verdict.caveat {
                Some(Caveat::Warning) => take_one(&mut self.warnings),
                Some(Caveat::Remark) => take_one(&mut self.remarks),
                _ => gate.was_slow(target) && take_one(&mut self.slow),
            },
        }
    }
}

fn take_one(left: &mut usize) -> bool {
    left.checked_sub(1).map(|fewer| *left = fewer).is_some()
}
