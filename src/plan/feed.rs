//! The channel between the views' tasks and the gate. Updates go up; requests to list or to watch come down,
//! and so do questions.

use crate::model::evidence::{Answer, Question};
use crate::model::update::{Change, FRESH, Update};
use std::cell::{Cell, RefCell};
use std::{collections::BTreeSet, rc::Rc, time::Duration};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, timeout_at};

/// Small, so that a busy view waits for the gate and nothing piles up.
const QUEUE_LENGTH: usize = 64;
const LONGEST_STALL: Duration = FRESH;

/// One task's end of the channel. It speaks for the views that one list reads.
pub struct Feed {
    views: Vec<usize>,
    updates: mpsc::Sender<Update>,
    requests: Rc<Requests>,
}

/// The gate's end of the channel.
pub struct Inbox {
    pub updates: mpsc::Receiver<Update>,
    requests: Rc<Requests>,
    questions: mpsc::UnboundedSender<Vec<Question>>,
}

/// The end of the task that answers questions.
pub struct Desk {
    questions: mpsc::UnboundedReceiver<Vec<Question>>,
    updates: mpsc::Sender<Update>,
}

/// Here, a feed goes by the number of its first view.
struct Requests {
    feed_of: RefCell<Vec<usize>>,
    /// The feeds that owe the gate a list. A new one does.
    lists_due: RefCell<BTreeSet<usize>>,
    /// When one of them last delivered.
    delivered_at: Cell<Instant>,
    list_wanted: Vec<Notify>,
    watches_wanted: Notify,
    all_hold: Cell<bool>,
    all_came_to_hold: Notify,
}

/// The feed has no views yet. [`Feed::for_views`] makes those that do.
pub fn channel(views: usize) -> (Feed, Desk, Inbox) {
    let (sender, updates) = mpsc::channel(QUEUE_LENGTH);
    let requests = Rc::new(Requests {
        feed_of: RefCell::new((0..views).collect()),
        lists_due: RefCell::default(),
        delivered_at: Instant::now().into(),
        list_wanted: (0..views).map(|_| Notify::new()).collect(),
        watches_wanted: Notify::new(),
        all_hold: Cell::new(false),
        all_came_to_hold: Notify::new(),
    });
    let (questions, asked) = mpsc::unbounded_channel();
    let desk = Desk { questions: asked, updates: sender.clone() };
    (
        Feed { views: Vec::new(), updates: sender, requests: requests.clone() },
        desk,
        Inbox { updates, requests, questions },
    )
}

impl Desk {
    pub async fn next_questions(&mut self) -> Option<Vec<Question>> {
        self.questions.recv().await
    }

    pub async fn answer(&self, answers: Vec<Answer>, as_of: Instant) {
        let _ = self.updates.send(Update { changes: Vec::new(), answers, as_of }).await;
    }
}

impl Feed {
    /// A feed on the same channel, which takes `views` over.
    pub fn for_views(&self, views: &[usize]) -> Feed {
        let feed = Feed { views: views.to_vec(), updates: self.updates.clone(), requests: self.requests.clone() };
        views.iter().for_each(|view| self.requests.feed_of.borrow_mut()[*view] = feed.number());
        self.requests.lists_due.borrow_mut().insert(feed.number());
        feed
    }

    fn number(&self) -> usize {
        self.views.first().copied().unwrap_or_default()
    }

    pub async fn send(&self, changes: Vec<(usize, Change)>, as_of: Instant) {
        if changes.iter().any(|(_, change)| change.ends_a_list())
            && self.requests.lists_due.borrow_mut().remove(&self.number())
        {
            self.requests.delivered_at.set(Instant::now());
        }
        // The gate hangs up only when the run is over.
        let _ = self.updates.send(Update { changes, answers: Vec::new(), as_of }).await;
    }

    /// Says the same of each of its views.
    pub async fn send_for_all(&self, change: Change, as_of: Instant) {
        self.send(self.views.iter().map(|view| (*view, change.clone())).collect(), as_of).await;
    }

    /// Returns as soon as the feed owes the gate a list.
    pub async fn list_requested(&self) {
        while !self.requests.lists_due.borrow().contains(&self.number()) {
            self.requests.list_wanted[self.number()].notified().await;
        }
    }

    /// Returns as soon as every target holds and the gate waits all the same, as it does for the stable time.
    pub async fn polls_requested(&self) {
        while !self.requests.all_hold.get() {
            self.requests.all_came_to_hold.notified().await;
        }
    }

    /// Returns the next time that the gate has judged every list, and must wait for a change; or once the lists that it
    /// still awaits have stalled.
    pub async fn watch_requested(&self) {
        let mut since = Instant::now();
        while timeout_at(since + LONGEST_STALL, self.requests.watches_wanted.notified()).await.is_err()
            && self.requests.delivered_at.get() > since
        {
            since = self.requests.delivered_at.get();
        }
    }
}

impl Inbox {
    pub fn ask(&self, questions: Vec<Question>) {
        let _ = self.questions.send(questions);
    }

    pub fn request_lists(&self, views: &[usize]) {
        for view in views {
            let feed = self.requests.feed_of.borrow()[*view];
            self.requests.lists_due.borrow_mut().insert(feed);
            self.requests.list_wanted[feed].notify_one();
        }
    }

    pub fn request_polls(&self, all_hold: bool) {
        if !self.requests.all_hold.replace(all_hold) && all_hold {
            self.requests.all_came_to_hold.notify_waiters();
        }
    }

    /// Has no effect while a list that may yet decide the run is due or unread.
    pub fn request_watches(&self) {
        if self.updates.is_empty() && self.requests.lists_due.borrow().is_empty() {
            self.requests.watches_wanted.notify_waiters();
        }
    }
}
