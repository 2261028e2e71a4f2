//! When a reminder is due, and whether it is worth a new search for causes.

use crate::model::verdict::Verdict;
use std::time::Duration;
use tokio::time::Instant;

const INTERVAL: Duration = Duration::from_secs(30);
/// On a terminal, somebody is watching.
const FIRST_LIVE: Duration = Duration::from_secs(2);
const LIVE_INTERVAL: Duration = Duration::from_secs(5);
/// While no verdict changes, causes seldom do, and thousands of gates may be waiting for the same thing. So searches
/// come this many times further apart each time, up to every tenth reminder.
const SPACING: u32 = 4;
const MOST_APART: u32 = 10;

#[derive(PartialEq)]
pub enum Reminder {
    Plain,
    WithCauses,
}

pub struct Reminders {
    pub next: Instant,
    is_live: bool,
    deadline: Option<Instant>,
    /// The verdicts at the last search.
    explained: Vec<Verdict>,
    since_search: u32,
    between_searches: u32,
}

impl Reminders {
    pub fn new(started: Instant, deadline: Option<Instant>, is_live: bool) -> Self {
        let next = started + if is_live { FIRST_LIVE } else { INTERVAL };
        Reminders { next, is_live, deadline, explained: Vec::new(), since_search: 0, between_searches: 1 }
    }

    pub fn take_due(&mut self, verdicts: &[Verdict], now: Instant) -> Option<Reminder> {
        if now < self.next {
            return None;
        }
        self.next = now + if self.is_live { LIVE_INTERVAL } else { INTERVAL };
        // The summary is about to say the same.
        if self.deadline.is_some_and(|deadline| deadline <= now + Duration::from_secs(1)) {
            return None;
        }
        self.since_search += 1;
        if self.explained != verdicts {
            (self.explained, self.between_searches) = (verdicts.to_vec(), SPACING);
        } else if self.is_live || self.since_search >= self.between_searches {
            self.between_searches = MOST_APART.min(self.between_searches * SPACING);
        } else {
            return Some(Reminder::Plain);
        }
        self.since_search = 0;
        Some(Reminder::WithCauses)
    }
}
