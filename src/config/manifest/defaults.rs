//! What only the whole manifest can tell: which objects need only exist, and what its custom kinds are.

use super::entry::{Entry, Identity, Role};
use crate::config::keys::Keys;
use crate::k8s::kind::{Kind, KindRef, Spelling, builtin_kind};
use crate::k8s::{names::is_dns_subdomain, pod_labels, resource::Resource};
use crate::model::target::{FromManifest, Namespace, Subject, Target};
use crate::model::{check::Check, criteria::Rules};
use std::{collections::BTreeSet, time::Duration};

pub fn targets(mut entries: Vec<Entry>, flags: &Keys, rules: &Rules) -> Vec<Target> {
    let targets: Vec<Option<Target>> = entries.iter_mut().map(|entry| entry.target.take()).collect();
    let others = Others::among(&entries, &targets);
    let complete = |(entry, target): (&Entry, Option<Target>)| {
        let mut target = target?;
        let has_our_default = entry.has_default_check && rules.find(&resource_of(&entry.identity)).is_none();
        if has_our_default && let Some(why) = others.why_existence_suffices(entry) {
            target.criteria.checks = vec![Check::Exists];
            target.from_manifest.as_mut()?.why_existence_suffices = Some(why);
        } else if has_our_default {
            others.relate(entry, target.from_manifest.as_mut()?);
        }
        others.settle_custom_kind(&entry.identity, &mut target, flags);
        Some(target)
    };
    entries.iter().zip(targets).filter_map(complete).collect()
}

/// Enough to find the user's rule for one of the kinds that may need only exist.
fn resource_of(Identity { group, kind, .. }: &Identity) -> Resource {
    Resource {
        group: group.clone(),
        kind: kind.clone(),
        plural: Resource::usual_plural(kind),
        other_names: Vec::from_iter((kind == "VerticalPodAutoscaler").then(|| "vpa".into())),
        ..Resource::default()
    }
}

/// The objects that others depend on. Most lists are short, so that thousands of objects need no index.
#[derive(Default)]
struct Others<'a> {
    definitions: Vec<&'a Role>,
    workloads: Vec<Workload<'a>>,
    /// Workloads, with a claim that they mount.
    cron_job_mounts: Vec<(&'a Identity, &'a str)>,
    other_mounts: Vec<(&'a Identity, &'a str)>,
    /// Those of them that want a Pod now.
    running_mounts: Vec<(&'a Identity, &'a str)>,
    governing_services: BTreeSet<&'a str>,
    /// The workloads that are waited for, and whose want of Pods can be read.
    scalable: BTreeSet<&'a Identity>,
}

/// Anything with Pods.
struct Workload<'a> {
    identity: &'a Identity,
    pod_labels: &'a [String],
    /// `None` for a Job or a hook.
    replicas: Option<i64>,
    first_ordinal: i64,
}

impl<'a> Others<'a> {
    fn among(entries: &'a [Entry], targets: &[Option<Target>]) -> Self {
        let mut others = Others::default();
        for (Entry { identity, role, .. }, target) in entries.iter().zip(targets) {
            match role {
                Role::Definition { .. } => others.definitions.push(role),
                Role::Workload { pod_labels, replicas, first_ordinal, claims, service_name, is_parked } => {
                    let workload =
                        Workload { identity, pod_labels, replicas: *replicas, first_ordinal: *first_ordinal };
                    others.workloads.push(workload);
                    others.governing_services.insert(service_name);
                    if identity.group == "apps" && target.is_some() {
                        others.scalable.insert(identity);
                    }
                    let is_idle = *replicas == Some(0) || *is_parked || identity.kind == "CronJob";
                    if !is_idle && (target.is_some() || !identity.is_hook) {
                        others.running_mounts.extend(claims.iter().map(|claim| (identity, claim.as_str())));
                    }
                    let mounts =
                        if identity.kind == "CronJob" { &mut others.cron_job_mounts } else { &mut others.other_mounts };
                    mounts.extend(claims.iter().map(|claim| (identity, claim.as_str())));
                }
                _ => {}
            }
        }
        others
    }

    /// Nobody chose these objects one by one, so we do not wait for what may never be ready in a healthy release.
    fn why_existence_suffices(&self, Entry { identity, role, .. }: &Entry) -> Option<&'static str> {
        match (identity.group.as_str(), identity.kind.as_str(), role) {
            ("networking.k8s.io", "Ingress", _)
            | ("autoscaling", "HorizontalPodAutoscaler", _)
            | ("autoscaling.k8s.io", "VerticalPodAutoscaler", _)
            | ("policy", "PodDisruptionBudget", _) => Some("it depends on a controller that the cluster may lack"),
            (_, _, Role::Workload { is_parked: true, .. }) => Some("the manifest ships it suspended"),
            (_, _, Role::Service { selector, .. }) if selector.is_empty() => Some("it has no selector"),
            (_, _, Role::Service { selector, ordinal, is_headless }) => {
                let selected = self.selected(identity, selector, *ordinal);
                let is_loose = *is_headless && !self.governing_services.contains(identity.name.as_str());
                if selected.is_empty() {
                    return is_loose.then_some("it is headless, and selects no workload of the manifest");
                }
                // A chart's common labels are on its migration too, so a mistyped selector may match only that.
                let has_no_other_use = || {
                    selected.iter().all(|it| it.identity.kind == "CronJob")
                        && self.workloads.iter().all(|it| it.replicas.is_none())
                };
                let is_meant_for_jobs =
                    is_loose || has_no_other_use() || selector.iter().any(|label| pod_labels::names_a_job(label));
                if is_meant_for_jobs && selected.iter().all(|it| matches!(&*it.identity.kind, "Job" | "CronJob")) {
                    return Some("it selects only a Job's Pods, which end");
                }
                let is_idle = |it: &&Workload| it.replicas == Some(0) && it.identity.namespace == identity.namespace;
                (selected.iter().any(is_idle) && selected.iter().all(|it| it.replicas <= Some(0)))
                    .then_some("its workloads are scaled to zero")
            }
            // With WaitForFirstConsumer, it is not bound before the first run.
            ("", "PersistentVolumeClaim", _) => {
                let is_beside = |job: &Identity| job.namespace == identity.namespace;
                let mut others = self.other_mounts.iter();
                (self.cron_job_mounts.iter().any(|(job, claim)| *claim == identity.name && is_beside(job))
                    && !others.any(|(it, claim)| *claim == identity.name && may_be_beside(identity, it)))
                .then_some("only CronJobs mount it")
            }
            _ => None,
        }
    }

    /// Notes what only the cluster can tell may excuse a Service or a claim.
    fn relate(&self, Entry { identity, role, .. }: &Entry, object: &mut FromManifest) {
        if (identity.group.as_str(), identity.kind.as_str()) == ("", "PersistentVolumeClaim") {
            let mut mounts = self.running_mounts.iter();
            object.lacks_consumer = !mounts.any(|(it, claim)| *claim == identity.name && may_be_beside(identity, it));
        }
        let Role::Service { selector, ordinal, .. } = role else { return };
        let mut serving = self.selected(identity, selector, *ordinal);
        serving.retain(|workload| workload.replicas > Some(0));
        object.selects_a_workload = !serving.is_empty();
        let backend = |Workload { identity: workload, .. }: &Workload| {
            let is_followed = self.scalable.contains(workload) && workload.namespace == identity.namespace;
            Some((builtin_kind(&workload.kind).filter(|_| is_followed)?, workload.name.clone()))
        };
        // If we cannot follow one of them, we cannot know that none wants a Pod.
        let backends: Option<_> = serving.into_iter().map(backend).collect();
        object.backends = backends.unwrap_or_default();
    }

    fn selected(&self, service: &Identity, selector: &[String], ordinal: Option<i64>) -> Vec<&Workload<'a>> {
        let has_that_replica = |workload: &Workload| match (ordinal, workload.replicas) {
            (Some(ordinal), Some(replicas @ 1..)) if workload.identity.kind == "StatefulSet" => {
                (0..replicas).contains(&ordinal.saturating_sub(workload.first_ordinal))
            }
            _ => true,
        };
        let labelled = self.workloads.iter().filter(|it| selector.iter().all(|label| it.pod_labels.contains(label)));
        labelled.filter(|it| may_be_beside(service, it.identity) && has_that_replica(it)).collect()
    }

    /// A definition in the manifest gives a custom kind's plural and scope, which `rbac` has no cluster to ask for.
    fn settle_custom_kind(&self, identity: &Identity, target: &mut Target, flags: &Keys) {
        let (Subject::Objects(query), Some(from_manifest)) = (&mut target.subject, &mut target.from_manifest) else {
            return;
        };
        let [KindRef::One(Kind::Custom(custom))] = &mut query.kinds[..] else { return };
        let defined = self.definitions.iter().find_map(|role| match role {
            Role::Definition { group, kind, plural, is_cluster_scoped }
                if (group, kind) == (&identity.group, &identity.kind) && is_dns_subdomain(plural) =>
            {
                Some((plural, *is_cluster_scoped))
            }
            _ => None,
        });
        let Some((plural, is_cluster_scoped)) = defined else {
            (from_manifest.lacks_definition, query.cluster_scoped) = (true, flags.objects.cluster_scoped);
            return;
        };
        (custom.name, custom.spelling, query.cluster_scoped) = (plural.clone(), Spelling::Plural, is_cluster_scoped);
        if is_cluster_scoped {
            query.namespace = Namespace::Default;
        }
        // The definition is deleted with its objects. A kind that is not served is then no typing mistake.
        if target.criteria.is_deletion() {
            target.assume_done_after.get_or_insert(Duration::ZERO);
        }
    }
}

/// An object with no namespace may turn out to be in any.
fn may_be_beside(one: &Identity, other: &Identity) -> bool {
    one.namespace == other.namespace || one.namespace.is_none() || other.namespace.is_none()
}
