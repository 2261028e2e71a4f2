//! Whether one view is in step with the cluster, and when we last heard from it.

use super::index::Index;
use crate::model::resource::Resource;
use crate::model::update::{Change, FRESH};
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
    pub list_took: Duration,
    pub index: Index,
}

#[derive(Default)]
pub enum ViewStatus {
    #[default]
    /// Its first list has not ended.
    Unsynced,
    Synced,
    Unserved {
        reason: String,
        certain: bool,
    },
    /// Its last list or watch failed, for this reason.
    Broken(String),
}

impl ViewState {
    pub fn apply(&mut self, change: &Change, now: Duration, age: Duration) {
        (self.heard_at, self.as_of) = (Some(now), now.saturating_sub(age));
        self.index.apply(change);
        match change {
            Change::Listed { resource, .. } => (self.status, self.resource) = (ViewStatus::Synced, resource.clone()),
            Change::Unserved { reason, certain } => {
                self.status = ViewStatus::Unserved { reason: reason.clone(), certain: *certain }
            }
            Change::Broken(reason) | Change::Fatal(reason) => self.status = ViewStatus::Broken(reason.clone()),
            Change::Applied(_) | Change::Deleted(_) | Change::Bookmark => {}
        }
    }

    pub fn is_known(&self) -> bool {
        matches!(self.status, ViewStatus::Synced | ViewStatus::Unserved { .. })
    }

    /// Whether it shows how things were no more than a second before `moment`.
    pub fn is_fresh_at(&self, moment: Duration) -> bool {
        self.heard_at.is_some() && self.as_of + FRESH >= moment
    }
}
