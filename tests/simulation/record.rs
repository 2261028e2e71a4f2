//! What passed between client and server, as a packet capture would show it. Nothing here comes from the gate.

use crate::history::{Ms, Query};
use crate::server::News;

#[derive(Default)]
pub struct Record {
    pub connections: Vec<Traffic>,
    /// When each answer arrived, and how long it had taken while the process ran. A list's requests count as one.
    pub transits: Vec<(Ms, Ms)>,
    pub first_strike: Option<Ms>,
    /// From the API server.
    pub last_byte: Option<Ms>,
    pub last_probe: Option<Ms>,
    pub trace: Vec<String>,
}

/// The connection of one watcher or probe.
#[derive(Default)]
pub struct Traffic {
    /// Known from its first list.
    pub query: Option<Query>,
    /// It asks for every object of a kind, on behalf of many names.
    pub is_shared: bool,
    /// It carries a shared watcher's requests for one name, which only try what the Role allows.
    pub is_trial: bool,
    /// When each watch, get, first page or round of discovery was asked for.
    pub requests: Vec<Ms>,
    pub news: Vec<(Ms, News)>,
    /// When its last whole list was asked for, or its last event came.
    pub known_as_of: Option<Ms>,
    /// A request that came sooner than `Retry-After` allowed.
    pub too_soon: Option<Ms>,
}

impl Record {
    /// All that the client has been told about `query`, in order: by a shared read, and then by one of its own.
    pub fn news(&self, query: Query) -> Vec<&(Ms, News)> {
        let news = |query: Query, is_shared: bool| {
            let found = self.connections.iter().find(|line| (line.query, line.is_shared) == (Some(query), is_shared));
            found.map(|line| &line.news)
        };
        let (shared, own) = (query.name.and(news(Query { name: None, ..query }, true)), news(query, false));
        // The refusal that ends a shared read leads to no polling.
        let shared = shared.into_iter().flatten().filter(|(_, news)| own.is_none() || !matches!(news, News::Forbidden));
        shared.chain(own.into_iter().flatten()).collect()
    }

    /// The latest moment that anything the client was told about `query` may be taken to describe.
    pub fn known_as_of(&self, query: Query) -> Option<Ms> {
        let is_about = |line: &&Traffic| {
            line.query
                == Some(if line.is_shared && query.name.is_some() { Query { name: None, ..query } } else { query })
        };
        self.connections.iter().filter(is_about).filter_map(|line| line.known_as_of).max()
    }

    /// The longest that an answer took, of those that arrived since `from`.
    pub fn slowest_since(&self, from: Ms) -> Ms {
        let recent = self.transits.iter().rev().take_while(|(arrived, _)| *arrived >= from);
        recent.map(|(_, took)| *took).max().unwrap_or(0)
    }

    pub fn was_struck_by(&self, at: Ms) -> bool {
        self.first_strike.is_some_and(|strike| strike <= at)
    }
}
