//! What passed between client and server, as a packet capture would show it. Nothing here comes from the gate.

use crate::history::{Ms, Query};
use crate::server::News;

#[derive(Default)]
pub struct Record {
    pub connections: Vec<Traffic>,
    /// When each answer arrived, and how long it had taken. The requests of one list count as one.
    pub transits: Vec<(Ms, Ms)>,
    pub first_strike: Option<Ms>,
    pub last_byte: Option<Ms>,
    pub trace: Vec<String>,
}

/// One view's connection.
#[derive(Default)]
pub struct Traffic {
    /// Known from its first list.
    pub query: Option<Query>,
    /// When each watch, get, first page or round of discovery was asked for.
    pub requests: Vec<Ms>,
    pub news: Vec<(Ms, News)>,
    /// A request that came sooner than `Retry-After` allowed.
    pub too_soon: Option<Ms>,
}

impl Record {
    /// All that the client has been told about `query`, in order.
    pub fn news(&self, query: Query) -> &[(Ms, News)] {
        self.connections.iter().find(|line| line.query == Some(query)).map_or(&[], |line| &line.news)
    }

    /// The longest that an answer took, of those that arrived since `from`.
    pub fn slowest_since(&self, from: Ms) -> Ms {
        self.transits.iter().filter(|(arrived, _)| *arrived >= from).map(|(_, took)| *took).max().unwrap_or(0)
    }

    pub fn was_struck_by(&self, at: Ms) -> bool {
        self.first_strike.is_some_and(|strike| strike <= at)
    }
}
