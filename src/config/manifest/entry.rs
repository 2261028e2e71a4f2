//! What is kept of one object of a manifest: its target, and what the defaults of other objects depend on.

use super::annotations::Annotations;
use crate::config::keys::{Checks, Keys};
use crate::config::scalar::{self, parse};
use crate::k8s::builtins::{self, split_api_version};
use crate::k8s::kind::{Kind, KindRef, Spelling};
use crate::k8s::object::Fields;
use crate::k8s::pod_labels;
use crate::manifest::{hook::Hook, pod_template};
use crate::model::check::Check;
use crate::model::target::{FromManifest, Namespace, Subject, Target};
use crate::readiness::gitops::{self, revision::SHORTEST_COMMIT};
use crate::{readiness::compare, text::quote};
use anyhow::{Context, Result, bail};
use serde_json::Value;
use std::time::Duration;

pub struct Entry {
    pub identity: Identity,
    /// `None` if the object is left out.
    pub target: Option<Target>,
    /// Whether neither a flag nor an annotation says what to wait for.
    pub has_default_check: bool,
    pub role: Role,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub group: String,
    pub kind: String,
    /// `None` if only the kubeconfig can tell.
    pub namespace: Option<String>,
    pub name: String,
    /// A chart may have a hook and a lasting object of one name, and the hook must not stand in for the other.
    pub is_hook: bool,
}

/// Labels and selectors are lists of `key=value`.
pub enum Role {
    Service {
        selector: Vec<String>,
        /// The one replica of a StatefulSet that it selects.
        ordinal: Option<i64>,
        is_headless: bool,
    },
    /// Anything with a Pod's spec in it. `replicas` is `None` for what is not meant to serve: a Job or a hook.
    Workload {
        pod_labels: Vec<String>,
        replicas: Option<i64>,
        first_ordinal: i64,
        claims: Vec<String>,
        /// A StatefulSet's governing Service.
        service_name: String,
        /// A Job that is shipped suspended, for somebody to start by hand.
        is_parked: bool,
    },
    Definition {
        group: String,
        kind: String,
        plural: String,
        is_cluster_scoped: bool,
    },
    Other,
}

impl Entry {
    pub fn of(object: &Value, flags: &Keys, default_namespace: Option<&str>) -> Result<Self> {
        let (group, kind) = (split_api_version(object.text("apiVersion")).0, object.text("kind"));
        let (annotations, hook) = (Annotations::of(object)?, Hook::of(object));
        let is_hook = hook.is_hook();
        let has_default_check = flags.checks.asks_nothing() && annotations.checks.asks_nothing();
        let is_deletion = flags.checks.for_all.contains(&Check::Deleted);
        // With `--for`, a hook is as optional as without. Only its own annotation makes it a must.
        let is_optional = is_hook && annotations.checks.asks_nothing() && !is_deletion;
        let is_compared = flags.checks.asks_nothing()
            && ![flags.manifest.compare, annotations.compare].contains(&Some(false))
            && hook.is_made_by_every_release();
        let is_kept =
            object.annotation("helm.sh/resource-policy").is_some_and(|it| it.trim().eq_ignore_ascii_case("keep"));
        let is_left_out = annotations.skip
            || flags.manifest.skip.iter().any(|skip| skip.is_for(group, kind, object.name()))
            || is_kept && is_deletion
            || is_optional && !hook.is_deployed()
            // Nobody can tell which name it was given.
            || is_hook && object.name().is_empty() && !object.text("metadata.generateName").is_empty()
            || flags.objects.selector.as_ref().is_some_and(|selector| !selector.matches(object.at("metadata.labels")));

        let builtin = builtins::find(kind, Some(group));
        let mut keys = Keys { checks: checks(&flags.checks, annotations.checks, is_deletion), ..Keys::default() };
        // A number is a Deployment's revision, and anything else can only be a commit, a tag or a version.
        keys.thresholds.revision = flags.thresholds.revision.clone().filter(|revision| {
            let is_number = revision.len() < SHORTEST_COMMIT && revision.parse::<u64>().is_ok();
            gitops::has_revisions(group, kind) || (group, kind) == ("apps", "Deployment") && is_number
        });
        keys.objects.namespace = match object.namespace() {
            // Charts often give every object a namespace, and the server ignores it.
            _ if builtin.is_some_and(|builtin| !builtin.namespaced) => None,
            "" => flags.objects.namespace.clone(),
            own => Some(Namespace::Named(scalar::namespace(own).context("metadata.namespace")?)),
        };
        let namespace = match &keys.objects.namespace {
            Some(Namespace::Named(namespace)) => Some(namespace.clone()),
            _ => default_namespace.map(str::to_owned),
        };
        let mut target = if is_left_out { None } else { Some(named_target(object, keys)?) };
        if let Some(target) = &mut target {
            // A deleted custom resource is like a removed Job once its kind has gone too: there is no evidence left.
            let may_leave_no_trace =
                (group, kind) == ("batch", "Job") || builtin.is_none() && target.criteria.is_deletion();
            let asked = flags.thresholds.assume_done_after.filter(|_| may_leave_no_trace);
            target.assume_done_after = asked.or(is_optional.then_some(Duration::ZERO));
            let is_compared = is_compared && !target.criteria.is_deletion();
            target.from_manifest = Some(FromManifest {
                may_be_absent: is_optional,
                version: if is_compared { compare::version_of(object, builtin.is_some()) } else { None },
                has_ttl: (group, kind) == ("batch", "Job") && !object.at("spec.ttlSecondsAfterFinished").is_null(),
                ..FromManifest::default()
            });
        }
        Ok(Entry {
            identity: Identity {
                group: group.into(),
                kind: kind.into(),
                namespace,
                name: object.name().into(),
                is_hook,
            },
            target,
            has_default_check,
            role: Role::of(object, builtin.map(|builtin| builtin.kind), is_hook),
        })
    }

    /// Besides its target's.
    pub fn memory(&self) -> usize {
        const STRING: usize = 56;
        let Identity { group, kind, name, .. } = &self.identity;
        let texts: Vec<&String> = match &self.role {
            Role::Service { selector, .. } => selector.iter().collect(),
            Role::Workload { pod_labels, claims, .. } => pod_labels.iter().chain(claims).collect(),
            Role::Definition { group, kind, plural, .. } => vec![group, kind, plural],
            Role::Other => Vec::new(),
        };
        let traits = self.target.iter().filter_map(Target::version).flat_map(|version| &version.traits);
        let traits: usize = traits.map(|it| 2 * STRING + it.place.len() + it.what.len()).sum();
        traits + texts.into_iter().chain([group, kind, name]).map(|text| STRING + text.len()).sum::<usize>()
    }
}

/// `--for` is for every object, so it wins over an annotation. The two kinds of `failOn` add up.
fn checks(flags: &Checks, annotated: Checks, is_deletion: bool) -> Checks {
    let mut fail_on = flags.fail_on.clone();
    if !is_deletion {
        fail_on.extend(annotated.fail_on.iter().cloned());
    }
    Checks { fail_on, ..if flags.asks_nothing() { annotated } else { flags.clone() } }
}

fn named_target(object: &Value, mut keys: Keys) -> Result<Target> {
    let kind = object.text("kind");
    match (object.name(), object.text("metadata.generateName")) {
        ("", "") => bail!("the {} has no name", quote(kind)),
        ("", _) => bail!(
            "the {} has no name, only a generateName: annotate it with readygate/skip: \"true\", and select it by label",
            quote(kind)
        ),
        (name, _) => keys.objects.name = Some(parse(name).context("metadata.name")?),
    }
    // An object is the same in every version, and the manifest's may be one that the cluster has dropped since. So
    // `v1` only stands in while the keys are checked.
    let group = split_api_version(object.text("apiVersion")).0;
    keys.objects.api_version = Some(format!("{group}/v1").trim_start_matches('/').to_owned());
    keys.objects.kind = vec![kind.to_owned()];
    let mut target = keys.into_target()?;
    if let Subject::Objects(query) = &mut target.subject
        && let [KindRef::One(kind)] = &mut query.kinds[..]
    {
        match kind {
            Kind::Builtin(_, version) => *version = None,
            Kind::Custom(custom) => (custom.version, custom.spelling) = (None, Spelling::Kind),
        }
    }
    Ok(target)
}

impl Role {
    fn of(object: &Value, builtin_kind: Option<&str>, is_hook: bool) -> Self {
        let pod = match builtin_kind {
            Some("Service") => {
                let is_headless = object.text("spec.clusterIP") == "None";
                let (selector, ordinal) = pod_labels::unnumbered(object.at("spec.selector"));
                return Role::Service { selector, ordinal, is_headless };
            }
            Some("CustomResourceDefinition") => {
                return Role::Definition {
                    group: object.text("spec.group").into(),
                    kind: object.text("spec.names.kind").into(),
                    plural: object.text("spec.names.plural").into(),
                    is_cluster_scoped: object.text("spec.scope") == "Cluster",
                };
            }
            _ => pod_template(object),
        };
        if !pod.is_object() {
            return Role::Other;
        }
        let serves = !is_hook && !matches!(builtin_kind, Some("Job" | "CronJob"));
        let claims = pod.items("spec.volumes").iter().map(|volume| volume.text("persistentVolumeClaim.claimName"));
        Role::Workload {
            pod_labels: pod_labels::of(builtin_kind.unwrap_or_default(), object.name(), pod),
            first_ordinal: object.integer("spec.ordinals.start").unwrap_or(0),
            replicas: serves.then(|| object.integer("spec.replicas").unwrap_or(1)),
            claims: claims.filter(|claim| !claim.is_empty()).map(str::to_owned).collect(),
            service_name: object.text("spec.serviceName").into(),
            is_parked: builtin_kind == Some("Job") && object.is_true("spec.suspend") && !is_queued(object),
        }
    }
}

/// Kueue and its like have Jobs created suspended, and start them in their turn.
fn is_queued(job: &Value) -> bool {
    let mut names = job.at("metadata.labels").as_object().into_iter().flat_map(|labels| labels.keys());
    names.any(|name| matches!(name.rsplit('/').next(), Some("queue-name" | "queue")))
}
