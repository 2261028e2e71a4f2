//! A workload, a Job or a Pod that may be below a root, with all that could tie it to one.

use super::Descendant;
use crate::k8s::owners::Owner;
use crate::{model::custom::Reference, readiness::gitops};
use serde_json::Value;

pub struct Candidate {
    pub descendant: Descendant,
    pub reference: Reference,
    pub owners: Vec<Link>,
    /// Argo CD has been told to pass over its health.
    pub is_ignored: bool,
}

/// An owner. One that a label only hints at has no uid.
pub struct Link {
    pub uid: Box<str>,
    pub reference: Reference,
}

impl Link {
    pub fn to(owner: Owner, namespace: &str) -> Self {
        Link { uid: owner.uid.into(), reference: Reference::new(owner.group, owner.kind, namespace, owner.name) }
    }

    pub fn to_helm_release(object: &Value) -> Option<Self> {
        Some(Link { uid: Box::default(), reference: gitops::helm_release_of(object)? })
    }
}
