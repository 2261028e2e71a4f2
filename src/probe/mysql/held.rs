//! Logins that the server has yet to answer. After refusals, connection_control holds back its answer for ever longer,
//! and keeps the connection even if we hang up. So a try waits for the last one's, and a URL never takes up two.

use crate::probe::wire::Wire;
use std::{cell::RefCell, collections::BTreeMap, time::Duration};
use tokio::time::Instant;

/// The server may have vanished without a word.
const GIVE_UP_AFTER: Duration = Duration::from_secs(300);

/// By address and user.
#[derive(Default)]
pub struct Held(RefCell<BTreeMap<String, (Wire, Instant)>>);

impl Held {
    pub fn keep(&self, key: &str, wire: Wire, since: Instant) {
        self.0.borrow_mut().insert(key.to_owned(), (wire, since));
    }

    pub fn take(&self, key: &str) -> Option<(Wire, Instant)> {
        self.0.borrow_mut().remove(key).filter(|(_, since)| since.elapsed() < GIVE_UP_AFTER)
    }
}
