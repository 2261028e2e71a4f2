//! What to wait for. Every way to write a target ends as these types.

use super::{criteria::Criteria, probe::Probe};
use crate::k8s::kind::{Kind, KindRef};
use crate::k8s::selector::Selector;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub subject: Subject,
    pub criteria: Criteria,
    pub min_objects: Option<usize>,
    pub assume_done_after: Option<Duration>,
    pub revision: Option<String>,
    pub from_manifest: Option<FromManifest>,
}

/// What is special about a target that stands for an object in a manifest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FromManifest {
    /// A hook may have been deleted, or may not run this time.
    pub may_be_absent: bool,
    /// Set where we chose `exists` in place of `ready`.
    pub why_existence_suffices: Option<&'static str>,
    /// The kind is a custom one whose CRD is elsewhere, so only a cluster knows its plural and its scope.
    pub lacks_definition: bool,
    /// What it must run, unless that is not to be compared.
    pub version: Option<Version>,
    /// For a Service: the kinds and names of the manifest's workloads that it selects.
    pub backends: Vec<(Kind, String)>,
    /// For a Service: it selects something that the manifest runs, whether or not we can follow that.
    pub selects_a_workload: bool,
    /// For a claim: nothing that the manifest runs mounts it.
    pub lacks_consumer: bool,
    /// For a Job: it may have come and gone.
    pub has_ttl: bool,
}

/// All that is kept of an object's spec or data.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    /// Empty for a built-in kind.
    pub api_version: Box<str>,
    pub traits: Box<[Trait]>,
}

/// As a reason names it: the `place` "container web" has the `what` "image".
#[derive(Clone, Debug, PartialEq)]
pub struct Trait {
    pub place: Box<str>,
    pub what: Box<str>,
    pub value: TraitValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TraitValue {
    Present,
    /// The server may drop it.
    Empty,
    Digest(u64),
    Image(Box<str>),
    Text(Box<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Objects(Query),
    Url(Box<Probe>),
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
    /// Only the Pods of the DaemonSet of this name count.
    pub daemon_set: Option<String>,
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

    pub fn probe(&self) -> Option<&Probe> {
        if let Subject::Url(probe) = &self.subject { Some(probe) } else { None }
    }

    pub fn may_be_absent(&self) -> bool {
        self.from_manifest.as_ref().is_some_and(|object| object.may_be_absent)
    }

    pub fn version(&self) -> Option<&Version> {
        self.from_manifest.as_ref()?.version.as_ref()
    }

    pub fn backends(&self) -> &[(Kind, String)] {
        self.from_manifest.as_ref().map_or(&[], |object| &object.backends)
    }

    /// Whether it is a manifest's Service for which its workloads can speak, if EndpointSlices may not be read.
    pub fn can_do_without_endpoints(&self) -> bool {
        self.from_manifest.as_ref().is_some_and(|service| service.selects_a_workload)
    }

    pub fn is_named(&self) -> bool {
        self.query().is_some_and(|query| query.name.is_some())
    }
}
