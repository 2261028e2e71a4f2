//! Whether the evidence is recent enough to pass on.
//!
//! A dead connection looks like a quiet one, and an answer is as old as its request. So once every target holds, the
//! views with old evidence are listed again, all together, in a round. A round is over when each view's evidence is
//! from about its start or later. None can then be much older than the round is long, however many views there are.

use super::view::ViewState;
use crate::model::update::FRESH;
use std::{collections::BTreeSet, time::Duration};

/// A round lists the views that are older than this. It leaves the rest of `FRESH` for lists to wait their turn.
const RECENT: Duration = Duration::from_millis(500);
/// A round that took this much longer than was to be expected is followed by another, in case the delay was a passing one.
pub const SLOW_ROUND: Duration = Duration::from_secs(2);
/// Against a server that is always slow, more rounds would end no fresher.
const MAX_SLOW_ROUNDS: u8 = 2;
/// A pause of this process spoils a round. But one that is starved of CPU is paused by the round's own work.
const MAX_PAUSED_ROUNDS: u8 = 5;
/// Many lists wait their turn. A round may take this long for each, if the first lists did too.
const TURN: Duration = Duration::from_millis(10);

pub struct Round {
    number: u8,
    began: Duration,
    /// When it should be over, going by the lists before it. One may have to end before the next can begin.
    due: Duration,
    /// The views whose lists are still to come.
    pub awaited: BTreeSet<usize>,
}

/// The views that a pass rests on, each with its number.
pub type Needed<'a> = [(usize, &'a ViewState)];

impl Round {
    /// `None` if the evidence needs no confirming. `first_lists` is how long it took to hear from every view.
    pub fn first(needed: &Needed, now: Duration, first_lists: Duration) -> Option<Round> {
        let is_stale = needed.iter().any(|(_, view)| view.is_older_than(FRESH, now));
        let slowest = needed.iter().map(|(_, view)| view.list_took).max().unwrap_or_default();
        let awaited = older_than_recent(needed, now);
        let queue = (2 * first_lists).min(TURN * awaited.len() as u32);
        is_stale.then(|| Round { number: 1, began: now, due: now + queue + 2 * slowest, awaited })
    }

    /// Notes an update of `view`. A watch event can answer for it as well as a list.
    pub fn hear(&mut self, number: usize, view: &ViewState, ends_a_list: bool) {
        if ends_a_list || !view.is_older_than(RECENT, self.began) {
            self.awaited.remove(&number);
        }
    }

    /// Once nothing is awaited: what must be listed next, or `None` if the evidence is confirmed.
    pub fn next(&self, needed: &Needed, now: Duration, resumed_at: Duration, first_lists: Duration) -> Option<Round> {
        // A list that was already on its way when the round began is no answer to it.
        let awaited = older_than_recent(needed, self.began);
        if !awaited.is_empty() {
            return Some(Round { awaited, ..*self });
        }
        let is_enough = if resumed_at > self.began {
            self.number >= MAX_PAUSED_ROUNDS
        } else {
            now <= self.due + SLOW_ROUND || self.number >= MAX_SLOW_ROUNDS
        };
        if is_enough {
            return None;
        }
        Round::first(needed, now, first_lists).map(|round| Round { number: self.number + 1, ..round })
    }
}

fn older_than_recent(needed: &Needed, moment: Duration) -> BTreeSet<usize> {
    needed.iter().filter(|(_, view)| view.is_older_than(RECENT, moment)).map(|(number, _)| *number).collect()
}
