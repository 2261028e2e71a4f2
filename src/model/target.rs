//! What to wait for. Every way to write a target ends as these types.

use super::check::Criteria;
use super::{kind::KindRef, selector::Selector, url::Url};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub subject: Subject,
    pub criteria: Criteria,
    pub min_objects: Option<usize>,
    pub assume_done_after: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Objects(Query),
    Url(Url),
}

/// Which objects a target is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub kinds: Vec<KindRef>,
    pub name: Option<String>,
    pub selector: Selector,
    pub field_selector: Option<String>,
    pub namespace: Namespace,
    pub same_node: bool,
    pub cluster_scoped: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Namespace {
    Default,
    Named(String),
    All,
}

impl Target {
    pub fn query(&self) -> Option<&Query> {
        match &self.subject {
            Subject::Objects(query) => Some(query),
            Subject::Url(_) => None,
        }
    }

    pub fn is_named(&self) -> bool {
        self.query().is_some_and(|query| query.name.is_some())
    }
}
