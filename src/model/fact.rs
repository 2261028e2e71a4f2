//! An object, reduced to the few facts that the gate keeps of it.

pub use super::key::Key;
use super::{custom::Custom, verdict::Verdict};
use crate::k8s::resource::Resource;
use std::{rc::Rc, time::Duration};

#[derive(Debug)]
pub struct Fact {
    pub key: Key,
    pub uid: Box<str>,
    pub version: Box<str>,
    /// As JSON text, which is far smaller than a map, and only if there is to be a report.
    pub labels: Option<Box<str>>,
    /// What the template of `-o` needs of it, also as JSON text.
    pub excerpt: Option<Box<str>>,
    pub terminating: bool,
    pub details: Details,
    /// For a workload or a Job.
    pub pods: Option<Box<PodSet>>,
    /// For a Pod that is Ready.
    pub unsettled: Option<Box<Unsettled>>,
    /// One for each use of the view, in order, or none if it is read only for its endpoints. They take no account of `terminating`.
    pub judgements: Box<[Rc<Judgement>]>,
}

impl Fact {
    pub fn custom(&self) -> Option<&Custom> {
        if let Details::Custom(custom) = &self.details { Some(custom) } else { None }
    }
}

/// An object, with its kind and what was made of it.
#[derive(Clone)]
pub struct Entry {
    pub resource: Rc<Resource>,
    pub fact: Rc<Fact>,
    pub verdict: Verdict,
}

/// Enough to look for the Pods of a workload without reading it again.
#[derive(Debug)]
pub struct PodSet {
    pub selector: Box<str>,
    pub desired: i64,
    /// There are more than desired while a rollout surges.
    pub created: i64,
    pub updated: i64,
    pub generation: i64,
    pub template: Template,
    /// Why the server refuses its Pods, if its status says.
    pub cannot_create: Option<Box<str>>,
}

/// How a workload names its current revision.
#[derive(Debug, PartialEq)]
pub enum Template {
    /// It has no revisions.
    Only,
    /// Its controller has yet to say.
    Unobserved,
    Deployment {
        revision: Box<str>,
    },
    StatefulSet {
        hash: Box<str>,
        is_ordered: bool,
    },
    DaemonSet {
        generation: Box<str>,
    },
}

/// Why a Ready Pod does not count yet.
#[derive(Clone, Debug)]
pub struct Unsettled {
    pub why: Box<str>,
    /// At most, from when the Pod was read.
    pub left: Duration,
    /// Changes when any of its containers restarts.
    pub runs: u64,
}

/// What the gate needs to know of some kinds, beyond a verdict.
#[derive(Debug, PartialEq)]
pub enum Details {
    None,
    /// Also a Pod that is a hook.
    Job {
        finished: bool,
        has_ttl: bool,
        /// Its uid, if `all` may leave it out, and its Pods with it.
        bystander: Option<Key>,
    },
    /// Only under `all`.
    PodOfJob {
        /// The Job's uid.
        job: Key,
    },
    /// Only under `all`, or behind a manifest's Service.
    Workload(Workload),
    /// A claim that names no volume, and for which the scheduler has chosen no node.
    UnplacedClaim {
        class: Box<str>,
    },
    Service(Box<Service>),
    Slice(Box<Slice>),
    Custom(Box<Custom>),
}

impl Details {
    /// The keys under which an object of another kind looks for this one.
    pub fn join_keys(&self) -> &[Key] {
        match self {
            Details::None | Details::UnplacedClaim { .. } | Details::Custom(_) => &[],
            Details::Job { bystander, .. } => bystander.as_slice(),
            Details::PodOfJob { job } => std::slice::from_ref(job),
            Details::Workload(workload) => &workload.pod_labels,
            // Whatever it selects has all of its labels, so any one of them leads to it.
            Details::Service(service) => service.selector.last().map_or(&[], std::slice::from_ref),
            Details::Slice(slice) => std::slice::from_ref(&slice.service),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Workload {
    pub pod_labels: Box<[Key]>,
    pub wants_pods: bool,
    pub has_ready_pod: bool,
}

#[derive(Debug, PartialEq)]
pub struct Service {
    pub ports: Box<[ServicePort]>,
    /// Only where its workloads are read too.
    pub selector: Box<[Key]>,
    /// It is a LoadBalancer that has been given none.
    pub lacks_address: bool,
}

#[derive(Debug, PartialEq)]
pub struct ServicePort {
    /// Its name and protocol, which is how a slice refers to it.
    pub id: Box<str>,
    /// As a reason names it: `80 (targetPort http)`.
    pub description: Box<str>,
}

#[derive(Debug, PartialEq)]
pub struct Slice {
    pub service: Key,
    /// The Service that owns it, if one does.
    pub service_uid: Option<Box<str>>,
    pub endpoints: Endpoints,
}

#[derive(Debug, Default, PartialEq)]
pub struct Endpoints {
    /// The ids of the Service's ports that these endpoints have.
    pub ports: Box<[Box<str>]>,
    pub usable: Vec<Backend>,
    pub unusable: usize,
    /// How many of the unusable ones are on their way out.
    pub terminating: usize,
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Judgement {
    Verdict(Verdict),
    /// A Service of which all else holds: its EndpointSlices decide.
    AskEndpoints,
    /// A workload or a Pod that holds by its status, and so with this verdict, once its Pods have settled.
    AskPods(Verdict),
    /// A custom resource whose workloads have a say. If its own verdict is pending, they are the only evidence.
    AskWorkloads(Verdict),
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
