//! What the gate asks about an object whose own status is not enough, and what it is told.

use super::fact::{Fact, Key, Unsettled};
use super::verdict::Verdict;
use crate::k8s::resource::Resource;
use std::rc::Rc;

pub enum Question {
    /// The Pods of a workload or a Job. Of a Pod, that is the Pod itself.
    Pods { resource: Rc<Resource>, fact: Rc<Fact> },
    /// The workloads that a custom resource owns or has deployed, and their Pods.
    Workloads(Root),
    /// Whether a claim that is not bound only waits for its first consumer.
    Claim(Rc<Fact>),
    /// How a Job that is gone ended. With no `uid`, it is the last of that name.
    RemovedJob { key: Key, uid: Box<str> },
}

/// A custom resource to look below.
#[derive(Clone)]
pub struct Root {
    pub resource: Rc<Resource>,
    pub fact: Rc<Fact>,
    /// The one that is asked for. Then the applications that it has deployed count too.
    pub revision: Option<String>,
    /// Whether its own status says that it is ready.
    pub says_ready: bool,
}

#[derive(Clone)]
pub enum Answer {
    Pods {
        pods: Vec<PodState>,
        suspects: Vec<Suspect>,
        /// For a custom resource: those that count for it, whose Pods these are.
        workloads: Vec<WorkloadState>,
    },
    /// `None` if there is no evidence either way.
    Verdict(Option<Verdict>),
    /// With the rule that is missing.
    Forbidden(String),
    Failed(String),
}

#[derive(Clone)]
pub struct WorkloadState {
    pub label: Box<str>,
    pub uid: Box<str>,
    pub verdict: Verdict,
    pub desired: i64,
    /// For one that is ready: how much longer it must stay so, with no other added.
    pub unproven: Option<Unsettled>,
}

/// A Pod that has not ended.
#[derive(Clone)]
pub struct PodState {
    pub name: Box<str>,
    pub uid: Box<str>,
    pub revision: Revision,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Revision {
    Current,
    Old,
    /// It has to settle as if it were current, and can fail nothing.
    Unknown,
}

#[derive(Clone)]
pub enum Stage {
    /// With what keeps it from being ready.
    Unready(Box<str>),
    /// With a word on its restarts, if it has any.
    Ready {
        unsettled: Option<Unsettled>,
        restarts: Option<Box<str>>,
    },
    Terminating,
}

/// Something in trouble, for `WAIT_FAIL_STUCK_AFTER` to keep a clock on.
#[derive(Clone)]
pub struct Suspect {
    /// The same from one answer to the next. For a Pod, it is the uid.
    pub id: Box<str>,
    /// As a reason names it, unless it is the very object that was asked about.
    pub who: Option<Box<str>>,
    pub trouble: String,
    /// False between two crashes, since this run may be the good one.
    pub is_stuck: bool,
    pub crashes: i64,
    /// How many of the workload's replicas it costs.
    pub replicas: i64,
}
