//! Finds the workloads below custom resources: those that they own, at any depth, and those that they have deployed.
//!
//! Nothing can be listed by its owner. So each kind of workload is listed once for all the roots in a namespace, and the
//! way is found from there up. The gate's evidence and the search for causes both come here.

mod ancestry;
mod applications;
mod candidate;
mod claims;
mod listing;
mod operators;

use super::reader::{PAGE_SIZE, Reader, Selection};
use super::{api::Api, discovery::Discovery, error::Error};
use crate::k8s::resource::Resource;
use crate::model::criteria::Criteria;
use crate::model::evidence::Root;
use crate::model::fact::{Entry, Fact, Key, Unsettled};
use crate::model::{update::Seen, verdict::Verdict};
use crate::plan::{Plan, permission::Permission};
use crate::readiness::{own_pod::PodName, reduce};
use claims::Claims;
use std::{collections::BTreeSet, rc::Rc};

/// The kinds that can hold a custom resource back.
pub const WORKLOADS: [&str; 3] = ["Deployment", "StatefulSet", "DaemonSet"];
/// These can only be in trouble, but for a Kustomization's own Jobs. The Pods are those of none of the other kinds.
pub const OTHERS: [&str; 2] = ["Job", "Pod"];
const AT_ONCE: usize = 8;

pub struct Descent<'a, A> {
    pub reader: &'a Reader<'a, A>,
    pub discovery: &'a Discovery,
    pub plan: &'a Plan,
    pub own_pod: Option<&'a PodName>,
    /// Then it also finds what does not count: Jobs, Pods, and all that is below what a root has deployed.
    pub seeks_trouble: bool,
}

/// What was found for one root.
#[derive(Default)]
pub struct Below {
    pub found: Vec<Descendant>,
    /// What it would take to see the rest.
    pub missing_rules: BTreeSet<Permission>,
    /// Why the owners of what seems to be a neighbour's workload could not be read.
    pub errors: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Descendant {
    pub entry: Entry,
    /// The root is not ready unless this is.
    pub counts: bool,
    /// It is ready by our own rule, so its Pods must have settled too.
    pub settles: bool,
    /// What is left of the settle time since it turned ready, and since it was created.
    pub since_ready: Option<Unsettled>,
    pub since_created: Option<Unsettled>,
}

impl Descendant {
    fn with_no_pods(entry: Entry, counts: bool) -> Self {
        Descendant { entry, counts, settles: false, since_ready: None, since_created: None }
    }
}

impl<A: Api> Descent<'_, A> {
    /// One for each of `roots`.
    pub async fn below(&self, roots: &[Root]) -> Result<Vec<Below>, Error> {
        let mut claims = Claims::new(roots, self.seeks_trouble);
        self.follow_applications(&mut claims).await?;
        let candidates = self.candidates(&mut claims).await?;
        let ancestry = self.ancestry(&candidates, &claims).await;
        let workloads = candidates.iter().filter(|it| is_counted_kind(&it.descendant.entry.resource));
        self.ask_operators(workloads.flat_map(|it| ancestry.of(it)), &mut claims).await?;
        for candidate in &candidates {
            if !claims.award(candidate, &ancestry.of(candidate)) {
                ancestry.note_gaps(candidate, &mut claims)?;
            }
        }
        Ok(claims.into_findings())
    }

    /// What `ready` means for a descendant, by the user's rule if there is one.
    fn criteria(&self) -> Criteria {
        Criteria { rules: self.plan.rules(), ..Criteria::ready() }
    }

    /// Gives the rule that is missing, if one is.
    async fn list(&self, selection: Selection<'_>, each: &mut dyn FnMut(Seen)) -> Result<Option<Permission>, Error> {
        match self.reader.list(selection, Some(PAGE_SIZE), each).await {
            Ok(_) => Ok(None),
            Err(error) if error.is_forbidden() => {
                Ok(Some(Permission::new(selection.resource, selection.namespace, &["list"])))
            }
            Err(error) => Err(error),
        }
    }
}

/// `deployment/web`, and its namespace where that is not the root's.
pub fn label(Entry { resource, fact, .. }: &Entry, root: &Root) -> String {
    match fact.key.namespace() {
        namespace if namespace == root.fact.key.namespace() => resource.label(fact.key.name()),
        namespace => format!("{} in namespace {namespace}", resource.label(fact.key.name())),
    }
}

/// A pending object of which nothing else is known, or counts.
fn only_named(resource: Rc<Resource>, key: Key, reason: impl Into<String>) -> Entry {
    let fact = Rc::new(Fact { key, ..reduce::identify(&resource, &Default::default()) });
    Entry { resource, fact, verdict: Verdict::pending(reason.into()) }
}

fn is_counted_kind(resource: &Resource) -> bool {
    WORKLOADS.iter().any(|kind| resource.is(kind))
}
