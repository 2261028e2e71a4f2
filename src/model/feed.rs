//! The channel between the views' tasks and the gate. Updates go up; requests to list or to watch come down.

use super::update::{Change, Update};
use std::{cell::RefCell, collections::BTreeSet, rc::Rc, time::Duration};
use tokio::sync::{Notify, mpsc};

/// Small, so that a busy view waits for the gate and nothing piles up.
const QUEUE_LENGTH: usize = 64;

/// One view's end of the channel.
pub struct Feed {
    pub view: usize,
    updates: mpsc::Sender<Update>,
    requests: Rc<Requests>,
}

/// The gate's end of the channel.
pub struct Inbox {
    pub updates: mpsc::Receiver<Update>,
    requests: Rc<Requests>,
}

struct Requests {
    /// The views that owe the gate a list. At first, that is all of them.
    lists_due: RefCell<BTreeSet<usize>>,
    /// One for each view.
    list_wanted: Vec<Notify>,
    watches_wanted: Notify,
}

pub fn channel(views: usize) -> (Vec<Feed>, Inbox) {
    let (sender, updates) = mpsc::channel(QUEUE_LENGTH);
    let requests = Rc::new(Requests {
        lists_due: RefCell::new((0..views).collect()),
        list_wanted: (0..views).map(|_| Notify::new()).collect(),
        watches_wanted: Notify::new(),
    });
    let feed = |view| Feed { view, updates: sender.clone(), requests: requests.clone() };
    ((0..views).map(feed).collect(), Inbox { updates, requests })
}

impl Feed {
    pub async fn send(&self, change: Change, age: Duration) {
        if change.ends_a_list() {
            self.requests.lists_due.borrow_mut().remove(&self.view);
        }
        // The gate hangs up only when the run is over.
        let _ = self.updates.send(Update { view: self.view, change, age }).await;
    }

    /// Returns as soon as the view owes the gate a list.
    pub async fn list_requested(&self) {
        while !self.requests.lists_due.borrow().contains(&self.view) {
            self.requests.list_wanted[self.view].notified().await;
        }
    }

    /// Returns the next time that the gate has judged every list, and must wait for a change.
    pub async fn watch_requested(&self) {
        self.requests.watches_wanted.notified().await;
    }
}

impl Inbox {
    pub fn request_lists(&self, views: &[usize]) {
        self.requests.lists_due.borrow_mut().extend(views);
        views.iter().for_each(|view| self.requests.list_wanted[*view].notify_one());
    }

    /// Has no effect while a list that may yet decide the run is due or unread.
    pub fn request_watches(&self) {
        if self.updates.is_empty() && self.requests.lists_due.borrow().is_empty() {
            self.requests.watches_wanted.notify_waiters();
        }
    }
}
