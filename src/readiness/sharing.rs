//! Keeps each distinct judgement in memory once.
//!
//! There is a judgement for every pair of a target and an object, but nearly all are alike: "Ready", "complete". A run
//! has one thread, so the pool is the thread's, and whoever makes a fact needs no handle to it.

use crate::model::{fact::Judgement, verdict::Verdict};
use std::{borrow::Cow, cell::RefCell, collections::HashSet, rc::Rc};

/// A quarter of the chart's memory limit. Beyond it, a new verdict keeps its state and loses its reason.
const MAX_BYTES: usize = 16 << 20;
/// What an entry takes beside its reason's text.
const ENTRY_BYTES: usize = 100;
const NO_ROOM: &str = "no reason is kept, as the others fill the limit of 16 MiB";
const FEWEST_BETWEEN_SWEEPS: usize = 256;

#[derive(Default)]
struct Pool {
    entries: HashSet<Rc<Judgement>>,
    bytes: usize,
    misses_until_sweep: usize,
}

thread_local!(static POOL: RefCell<Pool> = RefCell::default());

pub fn shared(judgement: Judgement) -> Rc<Judgement> {
    POOL.with_borrow_mut(|pool| pool.share(judgement))
}

impl Pool {
    fn share(&mut self, mut judgement: Judgement) -> Rc<Judgement> {
        if let Some(entry) = self.entries.get(&judgement) {
            return entry.clone();
        }
        match self.misses_until_sweep.checked_sub(1) {
            Some(fewer) => self.misses_until_sweep = fewer,
            None => self.sweep(),
        }
        if let Judgement::Verdict(verdict) = &mut judgement
            && let Cow::Owned(reason) = &mut verdict.reason
        {
            reason.shrink_to_fit();
            if self.bytes > MAX_BYTES {
                return self.share(Judgement::Verdict(Verdict { reason: NO_ROOM.into(), ..*verdict }));
            }
        }
        self.bytes += bytes_of(&judgement);
        let entry = Rc::new(judgement);
        self.entries.insert(entry.clone());
        entry
    }

    /// Drops what no fact uses any more. Sweeps are spaced by the pool's size, so they cost a constant for each miss.
    fn sweep(&mut self) {
        self.entries.retain(|entry| Rc::strong_count(entry) > 1);
        self.bytes = self.entries.iter().map(|entry| bytes_of(entry)).sum();
        self.misses_until_sweep = FEWEST_BETWEEN_SWEEPS.max(self.entries.capacity() / 8);
    }
}

fn bytes_of(judgement: &Judgement) -> usize {
    ENTRY_BYTES
        + if let Judgement::Verdict(verdict) | Judgement::AskPods(verdict) | Judgement::AskWorkloads(verdict) =
            judgement
        {
            verdict.reason.len()
        } else {
            0
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(number: usize) -> Judgement {
        Judgement::Verdict(Verdict::failed(format!("{number:600}")))
    }

    #[test]
    fn equal_judgements_are_one_and_unused_ones_go() {
        let mut pool = Pool::default();
        let first = pool.share(failure(0));
        for number in 1..50_000 {
            assert_eq!(*pool.share(failure(number)), failure(number));
        }
        assert!(Rc::ptr_eq(&first, &pool.share(failure(0))));
        assert!(pool.entries.len() < 2 * FEWEST_BETWEEN_SWEEPS);
    }

    #[test]
    fn a_full_pool_keeps_the_state_and_has_room_again_later() {
        let mut pool = Pool::default();
        let held: Vec<Rc<Judgement>> = (0..30_000).map(|number| pool.share(failure(number))).collect();
        assert_eq!(*held[20_000], failure(20_000));
        assert_eq!(*held[29_999], Judgement::Verdict(Verdict::failed(NO_ROOM)));
        drop(held);
        (30_000..40_000).for_each(|number| drop(pool.share(failure(number))));
        assert_eq!(*pool.share(failure(0)), failure(0));
    }
}
