//! What a watcher or a probe tells the gate about its views.

use super::verdict::Verdict;
use super::{evidence::Answer, fact::Fact};
use crate::k8s::resource::Resource;
use serde_json::Value;
use std::{rc::Rc, time::Duration};
use tokio::time::Instant;

/// An update of this age or less needs no confirming list.
pub const FRESH: Duration = Duration::from_secs(1);

/// An object as it was read, with what its JSON does not say.
#[derive(Default)]
pub struct Seen {
    pub object: Value,
    /// Then only its metadata was decoded.
    pub is_too_large: bool,
    /// For a webhook configuration, if a target asks: whether its webhooks can be called.
    pub serving: Option<Verdict>,
    /// Unless it is from a watch: the server's clock as it answered, in seconds since the epoch.
    pub server_time: Option<i64>,
}

/// What one answer or one watch event says, for each view that it bears on.
pub struct Update {
    pub changes: Vec<(usize, Change)>,
    /// To the gate's last questions, in their order. Then there are no changes.
    pub answers: Vec<Answer>,
    /// This was so then or later: a list is as old as its request, and a late watch starts with old events.
    pub as_of: Instant,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// A complete, consistent list. A URL's response is a list of one, with no `resource`.
    Listed {
        resource: Option<Rc<Resource>>,
        objects: Vec<Rc<Fact>>,
        continuity: Continuity,
    },
    /// An object was added or modified.
    Applied(Rc<Fact>),
    Deleted(Rc<Fact>),
    /// The watch is alive, and nothing has changed.
    Bookmark,
    /// The server does not have this kind. It is not `certain` if part of the API could not be asked.
    Unserved {
        reason: String,
        certain: bool,
    },
    /// We may not list these EndpointSlices, and their Service's workloads are to speak for it.
    Withheld,
    /// A list or a watch failed, so the view is out of date until the next list.
    Broken(String),
    /// No retry can help, so the run must end.
    Fatal(String),
}

impl Change {
    /// Whether this is the result of a list, good or bad, and not a watch event.
    pub fn ends_a_list(&self) -> bool {
        !matches!(self, Change::Applied(_) | Change::Deleted(_) | Change::Bookmark)
    }
}

/// How a list follows on from what came before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Continuity {
    /// It ends a watch, which should have told of every change.
    Watched,
    /// It is one of a series of polls, which is all that we may do.
    Polled,
    /// Changes may have gone unseen.
    Broken,
}
