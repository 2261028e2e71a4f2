//! What a plan needs, as far as that can be told with no cluster to ask.

use crate::cluster::{inquiry, logs};
use crate::config::settings::Settings;
use crate::k8s::kind::{CustomKind, Kind};
use crate::k8s::resource::Resource;
use crate::model::target::Target;
use crate::plan::{Plan, Read, Source, View, permission::Permission};
use crate::readiness::{custom, gitops};
use anyhow::{Result, bail};
use std::collections::BTreeSet;

/// `home` is the account's namespace.
pub fn of(plan: &Plan, settings: &Settings, home: &str) -> Result<Vec<Permission>> {
    let mut permissions = Vec::new();
    for view in &plan.views {
        let Source::Cluster(read) = &view.source else { continue };
        let resource = resource_of(plan, view, read)?;
        permissions.push(Permission::to_read(read, &resource, &["list", "watch"]));
        if let Kind::Custom(custom) = &read.kind
            && let Some(group) = custom.with_version_as_group().and_then(|other| other.group)
        {
            // Only a cluster could say which group is meant. A rule for the one that is not there grants nothing.
            permissions.push(Permission::to_read(read, &Resource { group, ..resource.clone() }, &["list", "watch"]));
        }
        if plan.checks_webhooks(view) {
            permissions.extend([Permission::on_webhook_endpoints(), Permission::on_webhook_services()]);
        }
        if plan.may_match_own_pod(view, home) {
            permissions.push(Permission::on_own_pod(home));
        }
        if plan.targets_of(view).any(|target| !target.criteria.is_deletion()) {
            permissions.extend(crate::explain::permissions(&resource, read.namespace.as_deref(), settings.explain));
            if settings.follow_logs && resource.is("Job") {
                permissions.extend(logs::permissions(read.namespace.as_deref()));
            }
            if plan.targets_of(view).any(|target| target.revision.is_some()) {
                permissions.extend(on_children(&resource, read.namespace_for(&resource)));
            }
            let looks_below = plan.targets_of(view).any(|target| looks_below(plan, view, target, read, &resource));
            permissions.extend(inquiry::permissions(
                &resource,
                read.namespace_for(&resource),
                plan.patience,
                looks_below,
            ));
        }
        if plan.targets_of(view).flat_map(|target| &target.from_manifest).any(|it| it.has_ttl || it.lacks_consumer) {
            permissions.push(Permission::new(&Resource::builtin("Event"), read.namespace.as_deref(), &["list"]));
        }
    }
    Ok(permissions)
}

/// The children of an app of apps usually stand beside it, under names that only the cluster knows.
fn on_children(parent: &Resource, namespace: Option<&str>) -> Vec<Permission> {
    let kinds: &[(&str, &str)] = match parent.group.as_str() {
        gitops::ARGO_CD => &[(gitops::ARGO_CD, "applications"), (gitops::ARGO_CD, "applicationsets")],
        group @ "kustomize.toolkit.fluxcd.io" => &[
            (group, "kustomizations"),
            ("helm.toolkit.fluxcd.io", "helmreleases"),
            ("source.toolkit.fluxcd.io", "gitrepositories"),
            ("source.toolkit.fluxcd.io", "ocirepositories"),
        ],
        _ => &[],
    };
    let resource = |(group, plural): &(&str, &str)| Resource {
        group: (*group).into(),
        plural: (*plural).into(),
        ..Resource::default()
    };
    kinds.iter().map(|kind| Permission::new(&resource(kind), namespace, &["list"])).collect()
}

/// Whether `target` rests on the Pods of its workloads, or on the workloads of its custom resources.
fn looks_below(plan: &Plan, view: &View, target: &Target, read: &Read, resource: &Resource) -> bool {
    let criteria = &target.criteria;
    if resource.is_builtin() {
        return criteria.wants_own_rule(&read.kind) && !plan.patience.settle.is_zero()
            || plan.asks_drained(target, view);
    }
    // Only a cluster could say which kind a rule with no group is for.
    let rule =
        criteria.rules.find(resource).filter(|rule| matches!(&rule.kind, Kind::Custom(it) if it.group.is_some()));
    let is_ours = criteria.wants_ready() && rule.is_none_or(|rule| rule.criteria.wants_ready());
    let is_of_release = target.revision.is_some() && !resource.group.starts_with("source.");
    is_ours
        && criteria.min_replicas.is_none()
        && (is_of_release || custom::may_ask_workloads(&resource.group, &resource.plural))
}

fn resource_of(plan: &Plan, view: &View, read: &Read) -> Result<Resource> {
    let Kind::Custom(custom) = &read.kind else { return Ok(Resource::of_builtin(&read.kind).unwrap_or_default()) };
    if plan.targets_of(view).any(lacks_definition) {
        return Ok(guessed_resource(plan, view, custom));
    }
    // A rule for a singular would apply cleanly and grant nothing. A few plurals have no s, though, so that alone
    // is an error only beside a version, where a kind is nearly always spelt as in a manifest.
    let looks_plural = custom.name.ends_with('s') && !custom.name.ends_with("ss") && !custom.name.ends_with("us");
    let Some(group) = custom.group.clone().filter(|_| looks_plural || custom.version.is_none()) else {
        bail!(
            "with no cluster to ask, the kind {custom} must be spelt plural.group, as in certificates.cert-manager.io"
        );
    };
    if !looks_plural {
        tracing::warn!("{} is taken for a plural; a rule for a kind's singular grants nothing", custom.name);
    }
    Ok(Resource {
        group,
        plural: custom.name.clone(),
        namespaced: !is_cluster_scoped(plan, view),
        ..Resource::default()
    })
}

fn is_cluster_scoped(plan: &Plan, view: &View) -> bool {
    plan.targets_of(view).filter_map(Target::query).any(|query| query.cluster_scoped)
}

fn lacks_definition(target: &Target) -> bool {
    target.from_manifest.as_ref().is_some_and(|object| object.lacks_definition)
}

/// By convention, a ClusterIssuer or a GatewayClass has no namespace. If it has one after all, a ClusterRole still serves.
fn guessed_resource(plan: &Plan, view: &View, kind: &CustomKind) -> Resource {
    let sounds_cluster_scoped =
        kind.name.starts_with("cluster") && kind.name != "cluster" || kind.name.ends_with("class");
    // PodLogs and Settings are their own plurals, but Ingress, Prometheus, Redis and Alias are not.
    let is_plural = kind.name.strip_suffix('s').is_some_and(|stem| !stem.ends_with(['s', 'u', 'i', 'a']));
    Resource {
        group: kind.group.clone().unwrap_or_default(),
        plural: if is_plural { kind.name.clone() } else { Resource::usual_plural(&kind.name) },
        namespaced: !sounds_cluster_scoped && !is_cluster_scoped(plan, view),
        ..Resource::default()
    }
}

pub fn warn_of_guesses(plan: &Plan) {
    let mut guesses = BTreeSet::new();
    for view in plan.views.iter().filter(|view| plan.targets_of(view).any(lacks_definition)) {
        if let Source::Cluster(Read { kind: Kind::Custom(kind), .. }) = &view.source {
            let resource = guessed_resource(plan, view, kind);
            let scope = if resource.namespaced { "namespaced" } else { "cluster-scoped" };
            guesses.insert(format!("{} ({scope})", resource.qualified_plural()));
        }
    }
    if !guesses.is_empty() {
        tracing::warn!(
            "the manifest lacks some CRDs, so these are guessed: {}; if one is wrong, add its CRD with another -f",
            Vec::from_iter(guesses).join(", ")
        );
    }
}
