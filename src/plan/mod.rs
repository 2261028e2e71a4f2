//! From targets to reads. The one place that knows what will be asked of the cluster.

pub mod feed;
pub mod permission;
pub mod scope;

use crate::k8s::kind::{Kind, KindRef, builtin_kind};
use crate::k8s::resource::Resource;
use crate::k8s::selector::{Requirement, Selector, Test};
use crate::model::criteria::Rules;
use crate::model::target::{Namespace, Query, Subject, Target};
use crate::model::{check::Check, output::Output, probe::Probe};
use anyhow::{Context, Result};
use std::{collections::BTreeMap, time::Duration};

pub const SERVICE_NAME_LABEL: &str = "kubernetes.io/service-name";

/// A pair of a target and an object that it matches takes about 60 bytes, so these fill half of the chart's memory limit.
const MAX_PAIRS: usize = 500_000;

pub fn check_pairs(pairs: usize) -> Result<(), String> {
    if pairs <= MAX_PAIRS {
        return Ok(());
    }
    Err(format!(
        "the targets match more than the limit of {MAX_PAIRS} objects, where an object counts once for each target; \
         narrow the selectors, or put the checks on the same objects in one target"
    ))
}

pub struct Plan {
    pub targets: Vec<Target>,
    /// The targets as lines for people name them.
    pub names: Vec<String>,
    pub output: Option<Output>,
    pub views: Vec<View>,
    pub patience: Patience,
}

/// The settings that make Pods evidence. By default neither does.
#[derive(Clone, Copy, Default)]
pub struct Patience {
    pub settle: Duration,
    pub fail_stuck_after: Option<Duration>,
}

/// One thing that is followed for the whole run, and every target that needs it.
pub struct View {
    pub source: Source,
    pub uses: Vec<Use>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Cluster(Read),
    Url(Box<Probe>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub kind: Kind,
    /// `None` is every namespace, or a kind that is known to have none.
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub selector: Selector,
    /// Field requirements other than the name.
    pub fields: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub target: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The target's own objects, for the entry at `entry` of its list of kinds.
    Objects { entry: usize, among_all: bool },
    /// The EndpointSlices of the target's Services.
    Endpoints,
    /// A workload that the target's Service selects.
    Backend,
}

/// Where the gate runs.
pub struct Location {
    pub namespace: String,
    pub node: Option<String>,
}

impl Plan {
    pub fn new(targets: Vec<Target>, location: &Location) -> Result<Self> {
        let mut uses: BTreeMap<Source, Vec<Use>> = BTreeMap::new();
        for (index, target) in targets.iter().enumerate() {
            for (source, purpose) in sources(target, location).with_context(|| target.to_string())? {
                uses.entry(source).or_insert_with(|| Vec::with_capacity(1)).push(Use { target: index, purpose });
            }
        }
        let views = uses.into_iter().map(|(source, uses)| View { source, uses }).collect();
        Ok(Plan { names: names(&targets), output: None, targets, views, patience: Patience::default() })
    }

    /// Every target of objects has the same.
    pub fn rules(&self) -> Rules {
        let of_objects = self.targets.iter().find(|target| target.query().is_some());
        of_objects.map(|target| target.criteria.rules.clone()).unwrap_or_default()
    }

    pub fn url_views(&self) -> impl Iterator<Item = usize> {
        (0..self.views.len()).filter(|view| matches!(self.views[*view].source, Source::Url(_)))
    }

    /// The targets whose own objects `view` holds.
    pub fn targets_of(&self, view: &View) -> impl Iterator<Item = &Target> {
        view.uses
            .iter()
            .filter(|usage| matches!(usage.purpose, Purpose::Objects { .. }))
            .map(|usage| &self.targets[usage.target])
    }

    /// Whether a selector in `view` could match our own Pod, its owners or a Service in front of it.
    pub fn may_match_own_pod(&self, view: &View, own_namespace: &str) -> bool {
        let Source::Cluster(read) = &view.source else { return false };
        let is_related = |kind: &str| crate::k8s::builtins::ALL.contains(&kind) || kind == "ReplicationController";
        read.kind.builtin().is_none_or(|builtin| is_related(builtin.kind))
            && read.namespace.as_deref().is_none_or(|namespace| namespace == own_namespace)
            && self
                .targets_of(view)
                .filter_map(Target::query)
                .any(|query| query.name.is_none() && !query.cluster_scoped)
    }

    /// Whether the objects of `view` have webhooks that must be seen to serve. That takes polls, as no watch tells of it.
    pub fn checks_webhooks(&self, view: &View) -> bool {
        let Source::Cluster(read) = &view.source else { return false };
        self.targets_of(view).flat_map(|target| target.criteria.checks_on(&read.kind)).any(|it| *it == Check::Serving)
    }

    pub fn asks_drained(&self, target: &Target, view: &View) -> bool {
        let Source::Cluster(read) = &view.source else { return false };
        target.criteria.checks_on(&read.kind).any(|check| *check == Check::Drained)
    }

    pub fn can_do_without(&self, view: &View) -> bool {
        view.uses
            .iter()
            .all(|it| it.purpose == Purpose::Endpoints && self.targets[it.target].can_do_without_endpoints())
    }

    /// Whether every check on `view` can do without specs, statuses and data.
    pub fn needs_only_metadata(&self, view: &View) -> bool {
        let Source::Cluster(Read { kind, .. }) = &view.source else { return false };
        let suffices = |check: &Check| match check {
            Check::Deleted => true,
            // Only its spec shows that a Service selects our own Pod, or that it is to have a load balancer.
            Check::Exists => !kind.is("Service"),
            _ => kind.holds_data() && check.paths().all(|path| path.stays_in_metadata()),
        };
        view.uses.iter().all(|usage| matches!(usage.purpose, Purpose::Objects { .. }))
            && self.targets_of(view).all(|target| target.version().is_none())
            && !self.output.as_ref().is_some_and(|output| output.needs_more_than_metadata(kind))
            && self.targets_of(view).flat_map(|target| target.criteria.checks_on(kind)).all(suffices)
    }
}

/// A reason repeats its check, so long checks are left out, unless only they tell two targets apart.
fn names(targets: &[Target]) -> Vec<String> {
    const SHORT_CHECKS: usize = 24;
    let mut namesakes: BTreeMap<String, usize> = BTreeMap::new();
    targets.iter().for_each(|target| *namesakes.entry(format!("{target:#}")).or_default() += 1);
    let name = |target: &Target| {
        let (whole, subject) = (target.to_string(), format!("{target:#}"));
        if whole.len() > subject.len() + SHORT_CHECKS && namesakes.get(&subject) == Some(&1) { subject } else { whole }
    };
    targets.iter().map(name).collect()
}

fn sources(target: &Target, location: &Location) -> Result<Vec<(Source, Purpose)>> {
    let query = match &target.subject {
        Subject::Url(probe) => {
            return Ok(vec![(Source::Url(probe.clone()), Purpose::Objects { entry: 0, among_all: false })]);
        }
        Subject::Objects(query) => query,
    };
    let mut sources = Vec::new();
    for (entry, kinds) in query.kinds.iter().enumerate() {
        for kind in kinds.expand() {
            let read = Read::of(kind, query, location)?;
            if read.kind.is("Service") && target.criteria.wants_own_rule(&read.kind) {
                sources.extend(read.endpoint_slices().map(|slices| (Source::Cluster(slices), Purpose::Endpoints)));
                for (kind, name) in target.backends().iter().cloned() {
                    sources.push((Source::Cluster(Read { kind, name: Some(name), ..read.clone() }), Purpose::Backend));
                }
            }
            sources.push((Source::Cluster(read), Purpose::Objects { entry, among_all: *kinds == KindRef::All }));
        }
    }
    Ok(sources)
}

impl Read {
    fn of(kind: Kind, query: &Query, location: &Location) -> Result<Self> {
        let is_namespaced = kind.builtin().is_none_or(|builtin| builtin.namespaced);
        let namespace = match &query.namespace {
            Namespace::Default => Some(location.namespace.clone()),
            Namespace::Named(namespace) => Some(namespace.clone()),
            Namespace::All => None,
        };
        let mut fields: Vec<String> = query.field_selector.iter().cloned().collect();
        if query.same_node {
            let node = location
                .node
                .as_ref()
                .context("sameNode needs our node: set NODE_NAME from the field spec.nodeName")?;
            fields.push(format!("spec.nodeName={node}"));
        }
        Ok(Read {
            kind,
            namespace: namespace.filter(|_| is_namespaced),
            name: query.name.clone(),
            selector: query.selector.clone(),
            fields: Some(fields.join(",")).filter(|fields| !fields.is_empty()),
        })
    }

    /// Slices that are not made by the controller lack their Service's labels, so a selector cannot narrow them.
    fn endpoint_slices(&self) -> Option<Read> {
        let requirement = match &self.name {
            Some(name) => Requirement::equals(SERVICE_NAME_LABEL, name),
            None => Requirement { key: SERVICE_NAME_LABEL.into(), test: Test::Exists },
        };
        let (kind, selector) = (builtin_kind("EndpointSlice")?, Selector::from_iter([requirement]));
        Some(Read { kind, namespace: self.namespace.clone(), name: None, selector, fields: None })
    }

    /// The namespace to ask in, now that the kind's scope is known.
    pub fn namespace_for(&self, resource: &Resource) -> Option<&str> {
        self.namespace.as_deref().filter(|_| resource.namespaced)
    }
}

/// The plan for `text`, as written in `WAIT_FOR`, in the namespace `shop`.
#[cfg(test)]
pub fn plan_of(text: &str) -> Plan {
    let location = Location { namespace: "shop".into(), node: Some("node-1".into()) };
    Plan::new(crate::config::parse_targets(text).unwrap(), &location).unwrap()
}

#[cfg(test)]
mod tests {
    use super::plan_of;

    #[test]
    fn targets_that_need_the_same_read_share_it() {
        let plan = plan_of("pod -l a=1,b=2\npo -l 'b in (2),a==1' -n shop --for=exists\nsvc -l a=1\nsvc -l a=2");
        let uses: Vec<usize> = plan.views.iter().map(|view| view.uses.len()).collect();
        assert_eq!(uses, [2, 2, 1, 1]);
    }

    #[test]
    fn data_is_read_only_when_a_check_needs_it() {
        for (target, only_metadata) in [
            ("secret/a", true),
            ("cm/a --for=jsonpath={.metadata.labels.x}", true),
            ("secret/a --for=jsonpath={.data.x}", false),
            ("secret/a --fail-on=jsonpath={..x}", false),
            ("pod -l a=b --for=delete", true),
            ("pod -l a=b", false),
        ] {
            let plan = plan_of(target);
            assert_eq!(plan.needs_only_metadata(&plan.views[0]), only_metadata, "{target}");
        }
    }
}
