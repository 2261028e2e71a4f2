//! What is kept of one object of a manifest: its target, and what the defaults of other objects depend on.

use super::annotations::{Annotations, Hook};
use crate::config::draft::{Draft, Key};
use crate::config::limits;
use crate::model::builtins::{self, split_api_version};
use crate::model::kind::{Kind, KindRef};
use crate::model::object::Fields;
use crate::model::target::{FromManifest, Namespace, Subject, Target};
use crate::model::text::quote;
use anyhow::{Context, Result, bail, ensure};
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
    },
    /// Anything with a Pod's spec in it. `replicas` is `None` for what is not meant to serve: a Job or a hook.
    Workload {
        pod_labels: Vec<String>,
        replicas: Option<i64>,
        claims: Vec<String>,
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
    pub fn of(object: &Value, flags: &Draft, default_namespace: Option<&str>) -> Result<Self> {
        let (group, kind) = (split_api_version(object.text("apiVersion")).0, object.text("kind"));
        let annotations = Annotations::of(object)?;
        let has_default_check = !flags.has_checks() && !annotations.checks.has_checks();
        let is_left_out = annotations.skip
            || annotations.is_kept && flags.criteria()?.is_deletion()
            || has_default_check && annotations.hook == Some(Hook::Otherwise)
            || !flags.selector.matches(object.at("metadata.labels"));

        let builtin = builtins::find(kind, Some(group));
        let mut draft = Draft { namespace: flags.namespace.clone(), ..checks(flags, &annotations.checks)? };
        if builtin.is_some_and(|builtin| !builtin.namespaced) {
            // Charts often give every object a namespace, and the server ignores it.
            draft.namespace = None;
        } else if !object.namespace().is_empty() {
            ensure!(object.namespace() != "*", "metadata.namespace cannot be *");
            draft.set(Key::Namespace, object.namespace()).context("metadata.namespace")?;
        }
        let namespace = match &draft.namespace {
            Some(Namespace::Named(namespace)) => Some(namespace.clone()),
            _ => default_namespace.map(str::to_owned),
        };
        let is_hook = annotations.hook.is_some();
        let mut target = (!is_left_out).then(|| named_target(object, draft)).transpose()?;
        if let Some(target) = &mut target {
            let may_be_absent = is_hook && has_default_check;
            // A deleted custom resource is like a removed Job once its kind has gone too: there is no evidence left.
            let may_leave_no_trace =
                (group, kind) == ("batch", "Job") || builtin.is_none() && target.criteria.is_deletion();
            let asked = flags.assume_done_after.filter(|_| may_leave_no_trace);
            target.assume_done_after = asked.or(may_be_absent.then_some(Duration::ZERO));
            target.from_manifest = Some(FromManifest { may_be_absent, ..FromManifest::default() });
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

    pub fn memory(&self) -> usize {
        const STRING: usize = 56;
        let Identity { group, kind, name, .. } = &self.identity;
        let texts: Vec<&String> = match &self.role {
            Role::Service { selector } => selector.iter().collect(),
            Role::Workload { pod_labels, claims, .. } => pod_labels.iter().chain(claims).collect(),
            Role::Definition { group, kind, plural, .. } => vec![group, kind, plural],
            Role::Other => Vec::new(),
        };
        let texts: usize = texts.into_iter().chain([group, kind, name]).map(|text| STRING + text.len()).sum();
        texts + self.target.as_ref().map_or(0, limits::memory_of)
    }
}

/// `--for` is for every object, so it wins over an annotation. The two kinds of `failOn` add up.
fn checks(flags: &Draft, annotated: &Draft) -> Result<Draft> {
    let chosen = if flags.has_checks() { flags } else { annotated };
    let mut fail_on = flags.fail_on.clone();
    if !flags.criteria()?.is_deletion() {
        fail_on.extend(annotated.fail_on.iter().cloned());
    }
    Ok(Draft { checks: chosen.checks.clone(), any_of: chosen.any_of.clone(), fail_on, ..Draft::default() })
}

fn named_target(object: &Value, mut draft: Draft) -> Result<Target> {
    let kind = object.text("kind");
    match (object.name(), object.text("metadata.generateName")) {
        ("", "") => bail!("the {} has no name", quote(kind)),
        ("", _) => bail!(
            "the {} has no name, only a generateName: annotate it with readygate/skip: \"true\", and select it by label",
            quote(kind)
        ),
        (name, _) => draft.set(Key::Name, name).context("metadata.name")?,
    }
    // An object is the same in every version, and the manifest's may be one that the cluster has dropped since. So
    // `v1` only stands in while the draft is checked.
    let group = split_api_version(object.text("apiVersion")).0;
    draft.set(Key::ApiVersion, format!("{group}/v1").trim_start_matches('/')).context("apiVersion")?;
    draft.kinds = vec![kind.to_owned()];
    let mut target = draft.finish()?;
    if let Subject::Objects(query) = &mut target.subject
        && let [KindRef::One(kind)] = &mut query.kinds[..]
    {
        match kind {
            Kind::Builtin(_, version) => *version = None,
            Kind::Custom(custom) => custom.version = None,
        }
    }
    Ok(target)
}

impl Role {
    fn of(object: &Value, builtin_kind: Option<&str>, is_hook: bool) -> Self {
        let pod = match builtin_kind {
            Some("Service") => return Role::Service { selector: labels(object.at("spec.selector")) },
            Some("CustomResourceDefinition") => {
                return Role::Definition {
                    group: object.text("spec.group").into(),
                    kind: object.text("spec.names.kind").into(),
                    plural: object.text("spec.names.plural").into(),
                    is_cluster_scoped: object.text("spec.scope") == "Cluster",
                };
            }
            Some("Pod") => object,
            Some("CronJob") => object.at("spec.jobTemplate.spec.template"),
            // Custom workloads, such as an Argo Rollout, have their template where a Deployment has.
            _ => object.at("spec.template"),
        };
        if !pod.is_object() {
            return Role::Other;
        }
        let serves = !is_hook && !matches!(builtin_kind, Some("Job" | "CronJob"));
        let claims = pod.items("spec.volumes").iter().map(|volume| volume.text("persistentVolumeClaim.claimName"));
        Role::Workload {
            pod_labels: labels(pod.at("metadata.labels")),
            replicas: serves.then(|| object.integer("spec.replicas").unwrap_or(1)),
            claims: claims.filter(|claim| !claim.is_empty()).map(str::to_owned).collect(),
        }
    }
}

fn labels(map: &Value) -> Vec<String> {
    let entries = map.as_object().into_iter().flatten();
    entries.map(|(key, value)| format!("{key}={}", value.as_str().unwrap_or_default())).collect()
}
