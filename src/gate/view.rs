//! Whether one view is in step with the cluster, and when we last heard from it.

use super::index::Index;
use crate::k8s::resource::Resource;
use crate::model::update::Change;
use std::{rc::Rc, time::Duration};

#[derive(Default)]
pub struct ViewState {
    pub status: ViewStatus,
    /// Set once the kind has been served.
    pub resource: Option<Rc<Resource>>,
    /// When it last told us anything, a failure included.
    pub heard_at: Option<Duration>,
    /// The moment that what it last told us is known to describe.
    pub as_of: Duration,
    /// When its last list began.
    listed_at: Duration,
    pub list_took: Duration,
    pub index: Index,
}

#[derive(Default)]
pub enum ViewStatus {
    /// Its first list has not ended.
    #[default]
    Unsynced,
    Synced,
    Unserved {
        reason: String,
        certain: bool,
    },
    /// We may not read it, and can do without.
    Withheld,
    /// Its last list or watch failed, for this reason.
    Broken(String),
}

impl ViewState {
    /// One that a list, which `took` so long, has shown as it was at `as_of`.
    pub fn listed(as_of: Duration, took: Duration) -> Self {
        ViewState { status: ViewStatus::Synced, heard_at: Some(as_of), as_of, list_took: took, ..ViewState::default() }
    }

    /// `resumed_at` is the end of the last pause of this process.
    pub fn apply(&mut self, change: &Change, as_of: Duration, now: Duration, resumed_at: Duration) {
        self.index.apply(change);
        if change.ends_a_list() {
            (self.listed_at, self.list_took) = (as_of, now.saturating_sub(as_of));
        } else if self.listed_at < resumed_at {
            // The event may have lain in a buffer through the pause, and nothing marks where the backlog ends.
            return;
        }
        (self.heard_at, self.as_of) = (Some(now), as_of);
        match change {
            Change::Listed { resource, .. } => (self.status, self.resource) = (ViewStatus::Synced, resource.clone()),
            Change::Unserved { reason, certain } => {
                self.status = ViewStatus::Unserved { reason: reason.clone(), certain: *certain }
            }
            Change::Withheld => self.status = ViewStatus::Withheld,
            Change::Broken(reason) | Change::Fatal(reason) => self.status = ViewStatus::Broken(reason.clone()),
            Change::Applied(_) | Change::Deleted(_) | Change::Bookmark => {}
        }
    }

    pub fn is_known(&self) -> bool {
        matches!(self.status, ViewStatus::Synced | ViewStatus::Unserved { .. } | ViewStatus::Withheld)
    }

    /// Whether what it shows may be from more than `age` before `moment`.
    pub fn is_older_than(&self, age: Duration, moment: Duration) -> bool {
        self.heard_at.is_none() || self.as_of + age < moment
    }
}
