//! `readygate rbac`: the least Roles and bindings, printed from the plan that the watches follow.

use crate::cluster::{config::Cluster, inquiry, logs};
use crate::config::{environment::Environment, settings::Settings};
use crate::k8s::kind::{CustomKind, Kind};
use crate::k8s::resource::Resource;
use crate::model::target::Target;
use crate::plan::permission::{Permission, rule_line};
use crate::plan::{Location, Plan, Read, Source, View};
use crate::{k8s::names::is_dns_subdomain, readiness::custom, text::quote};
use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};

const NOTICE: &str =
    "# Applying this replaces what was printed for this account before: give it the targets of all its gates.\n";
const NAMED_NOTICE: &str = "# Applying this replaces the Roles and bindings that have this name.\n";
/// Kubernetes' own, which `kubectl apply` would replace.
const TAKEN_NAMES: [&str; 4] = ["admin", "cluster-admin", "edit", "view"];

pub struct Account {
    name: String,
    namespace: Option<String>,
    /// From any `-n`, a target's too.
    flag_namespace: Option<String>,
    role_name: Option<String>,
}

/// Each is a group, a resource, a name and a verb.
type Grants<'a> = BTreeSet<(&'a str, &'a str, Option<&'a str>, &'a str)>;

impl Account {
    pub fn parse(account: Option<&str>, role_name: Option<String>, flag_namespace: Option<&str>) -> Result<Self> {
        if let Some(name) = &role_name {
            ensure!(is_dns_subdomain(name), "--name: {} is not a name of a-z, 0-9, '-' and '.'", quote(name));
            ensure!(!TAKEN_NAMES.contains(&name.as_str()), "--name: {name} is one of Kubernetes' own ClusterRoles");
        }
        let account =
            account.context("rbac needs --service-account NAME")?.trim_start_matches("system:serviceaccount:");
        let (namespace, name) = account.split_once(['/', ':']).map_or((None, account), |(ns, name)| (Some(ns), name));
        for part in namespace.into_iter().chain([name]) {
            ensure!(is_dns_subdomain(part), "--service-account: {} is not an account's name", quote(account));
        }
        Ok(Account {
            name: name.into(),
            namespace: namespace.map(Into::into),
            flag_namespace: flag_namespace.map(Into::into),
            role_name,
        })
    }
}

pub fn run(targets: Vec<Target>, account: Account, settings: &Settings, environment: &Environment) -> Result<String> {
    let namespace = match settings.namespace.clone().or(account.namespace.clone()).or(account.flag_namespace.clone()) {
        Some(namespace) => namespace,
        // No cluster is needed, but a context that was asked for must exist.
        None => match Cluster::find(environment) {
            Err(_) if environment.flags.context.is_none() => "default".into(),
            cluster => cluster?.config.default_namespace,
        },
    };
    let home = account.namespace.clone().unwrap_or(namespace.clone());
    // Which node it will be makes no difference to the rules.
    let plan = Plan::new(targets, &Location { namespace, node: Some(String::new()) })?;
    let plan = Plan { patience: settings.patience(), ..plan };
    warn_of_guesses(&plan);
    let permissions = permissions(&plan, settings, &home)?;
    let mut by_namespace: BTreeMap<Option<&str>, Grants> = BTreeMap::new();
    for Permission { namespace, group, resource, name, verbs } in &permissions {
        let grants = verbs.iter().map(|verb| (group.as_str(), resource.as_str(), name.as_deref(), *verb));
        by_namespace.entry(namespace.as_deref()).or_default().extend(grants);
    }
    let none = Grants::new();
    let cluster_wide = by_namespace.get(&None).unwrap_or(&none);
    let roles: Vec<String> = by_namespace
        .iter()
        .map(|(namespace, wanted)| (namespace, rules(wanted, if namespace.is_some() { cluster_wide } else { &none })))
        .filter(|(_, rules)| !rules.is_empty())
        .map(|(namespace, rules)| role_and_binding(*namespace, &rules, &account, &home))
        .collect();
    Ok(if roles.is_empty() {
        "# These targets need no permissions.\n".into()
    } else {
        format!("{}{}", if account.role_name.is_some() { NAMED_NOTICE } else { NOTICE }, roles.join("---\n"))
    })
}

fn permissions(plan: &Plan, settings: &Settings, home: &str) -> Result<Vec<Permission>> {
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

fn warn_of_guesses(plan: &Plan) {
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

/// One rule for each resource and set of verbs, less what a wider rule already grants.
fn rules(wanted: &Grants, cluster_wide: &Grants) -> Vec<String> {
    let mut verbs_of: BTreeMap<(&str, &str, Option<&str>), BTreeSet<&str>> = BTreeMap::new();
    for &(group, resource, name, verb) in wanted {
        let for_any_name = (group, resource, None, verb);
        let is_covered = cluster_wide.contains(&for_any_name)
            || cluster_wide.contains(&(group, resource, name, verb))
            || name.is_some() && wanted.contains(&for_any_name);
        if !is_covered {
            verbs_of.entry((group, resource, name)).or_default().insert(verb);
        }
    }
    let mut names_of: BTreeMap<(&str, &str, bool, Vec<&str>), Vec<&str>> = BTreeMap::new();
    for ((group, resource, name), verbs) in verbs_of {
        names_of.entry((group, resource, name.is_some(), verbs.into_iter().collect())).or_default().extend(name);
    }
    names_of.iter().map(|((group, resource, _, verbs), names)| rule_line(group, resource, names, verbs)).collect()
}

fn role_and_binding(namespace: Option<&str>, rules: &[String], account: &Account, account_namespace: &str) -> String {
    let account_name = &account.name;
    // Outside its own namespace, an account's name alone could be another's.
    let name = match namespace {
        _ if let Some(name) = &account.role_name => format!("\"{name}\""),
        Some(namespace) if namespace == account_namespace => format!("readygate-{account_name}"),
        _ => format!("readygate-{account_namespace}.{account_name}"),
    };
    let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
    let place = namespace.map(|namespace| format!("  namespace: \"{namespace}\"\n")).unwrap_or_default();
    let head = |kind: &str| {
        format!("apiVersion: rbac.authorization.k8s.io/v1\nkind: {kind}\nmetadata:\n  name: {name}\n{place}")
    };
    let rules: String = rules.iter().map(|rule| format!("  - {rule}\n")).collect();
    format!(
        "{}rules:\n{rules}---\n{}\
         roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: {kind}, name: {name}}}\n\
         subjects:\n  - {{kind: ServiceAccount, name: \"{account_name}\", namespace: \"{account_namespace}\"}}\n",
        head(kind),
        head(&format!("{kind}Binding"))
    )
}
