//! An object, reduced to the few facts that the gate keeps of it.

use super::verdict::Verdict;
use std::rc::Rc;

/// An object's namespace and name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(Rc<str>);

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Key(format!("{namespace}/{name}").into())
    }

    pub fn namespace(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().0
    }

    pub fn name(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().1
    }
}

#[derive(Debug)]
pub struct Fact {
    pub key: Key,
    pub uid: Box<str>,
    pub version: Box<str>,
    /// As JSON text, which is far smaller than a map, and only if there is to be a report.
    pub labels: Option<Box<str>>,
    pub terminating: bool,
    pub details: Details,
    /// One for each use of the view, in order. They take no account of `terminating`.
    pub judgements: Box<[Judgement]>,
}

/// What the gate needs to know of some kinds, beyond a verdict.
#[derive(Debug)]
pub enum Details {
    None,
    Job { finished: bool, has_ttl: bool, from_cron_job: bool },
    PodOfJob { job_uid: Box<str> },
    Slice(Box<Slice>),
}

#[derive(Debug)]
pub struct Slice {
    pub service: Key,
    /// The Service that owns it, if one does.
    pub service_uid: Option<Box<str>>,
    pub endpoints: Endpoints,
}

#[derive(Debug, Default)]
pub struct Endpoints {
    pub usable: Vec<Backend>,
    pub unusable: usize,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backend {
    Pod(Box<str>),
    /// An endpoint that names no Pod.
    Address {
        is_ipv6: bool,
        address: Box<str>,
    },
}

/// What one target makes of one object.
#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    Verdict(Verdict),
    /// A Service of which all else holds: its EndpointSlices decide.
    AskEndpoints,
    /// It matches, but does not count, for this reason.
    LeftOut(&'static str),
    /// It is no concern of the target's, for this reason.
    Unrelated(&'static str),
}

impl Slice {
    /// A slice can outlive its Service for a moment, and must not speak for a new one of the same name.
    pub fn serves(&self, service: &Key, uid: &str) -> bool {
        self.service == *service && self.service_uid.as_deref().is_none_or(|owner| owner == uid)
    }
}
