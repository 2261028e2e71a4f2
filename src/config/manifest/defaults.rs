//! What only the whole manifest can tell: which objects need only exist, and what its custom kinds are.

use super::entry::{Entry, Identity, Role};
use crate::config::keys::Keys;
use crate::k8s::kind::{Kind, KindRef, Spelling, builtin_kind};
use crate::k8s::{names::is_dns_subdomain, resource::Resource};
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
    /// Workloads, with their Pods' labels.
    scaled_to_zero: Vec<(&'a Identity, &'a [String])>,
    serving: Vec<(&'a Identity, &'a [String])>,
    /// With their replicas too.
    stateful_sets: Vec<(&'a Identity, &'a [String], i64)>,
    /// Workloads, with a claim that they mount.
    cron_job_mounts: Vec<(&'a Identity, &'a str)>,
    other_mounts: Vec<(&'a Identity, &'a str)>,
    /// Those of them that want a Pod now.
    running_mounts: Vec<(&'a Identity, &'a str)>,
    /// Everything with Pods, with their labels.
    with_pods: Vec<(&'a Identity, &'a [String])>,
    governing_services: BTreeSet<&'a str>,
    /// The workloads that are waited for, and whose want of Pods can be read.
    scalable: BTreeSet<&'a Identity>,
}

impl<'a> Others<'a> {
    fn among(entries: &'a [Entry], targets: &[Option<Target>]) -> Self {
        let mut others = Others::default();
        for (Entry { identity, role, .. }, target) in entries.iter().zip(targets) {
            match role {
                Role::Definition { .. } => others.definitions.push(role),
                Role::Workload { pod_labels, replicas, claims, service_name, is_parked } => {
                    others.with_pods.push((identity, pod_labels));
                    others.governing_services.insert(service_name);
                    if identity.group == "apps" && target.is_some() {
                        others.scalable.insert(identity);
                    }
                    let is_idle = *replicas == Some(0) || *is_parked || identity.kind == "CronJob";
                    if !is_idle && (target.is_some() || !identity.is_hook) {
                        others.running_mounts.extend(claims.iter().map(|claim| (identity, claim.as_str())));
                    }
                    match replicas {
                        Some(0) => others.scaled_to_zero.push((identity, pod_labels)),
                        Some(_) => others.serving.push((identity, pod_labels)),
                        None => {}
                    }
                    if identity.kind == "StatefulSet" {
                        others.stateful_sets.push((identity, pod_labels, replicas.unwrap_or(1)));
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
            (_, _, Role::Service { selector, is_headless }) => {
                let selects = |labels: &[String]| selector.iter().all(|label| labels.contains(label));
                let has_pods = || {
                    self.with_pods.iter().any(|(it, labels)| selects(labels) && may_be_beside(identity, it))
                        || self.selects_one_replica(identity, selector)
                };
                if *is_headless && !self.governing_services.contains(identity.name.as_str()) && !has_pods() {
                    return Some("it is headless, and selects no workload of the manifest");
                }
                if self.selects_only_jobs(identity, selector) {
                    return Some("it selects only a Job's Pods, which end");
                }
                only_among(identity, &self.scaled_to_zero, &self.serving, selects)
                    .then_some("its workloads are scaled to zero")
            }
            // With WaitForFirstConsumer, it is not bound before the first run.
            ("", "PersistentVolumeClaim", _) => {
                only_among(identity, &self.cron_job_mounts, &self.other_mounts, |claim| claim == identity.name)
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
        let Role::Service { selector, .. } = role else { return };
        let selected = self.serving.iter().filter(|(_, labels)| selector.iter().all(|label| labels.contains(label)));
        object.selects_a_workload =
            selected.clone().any(|(it, _)| may_be_beside(identity, it)) || self.selects_one_replica(identity, selector);
        let backend = |(workload, _): &(&Identity, _)| {
            let is_followed = self.scalable.contains(workload) && workload.namespace == identity.namespace;
            Some((builtin_kind(&workload.kind).filter(|_| is_followed)?, workload.name.clone()))
        };
        // If we cannot follow one of them, we cannot know that none wants a Pod.
        let backends: Option<_> = selected.filter(|(it, _)| may_be_beside(identity, it)).map(backend).collect();
        object.backends = backends.unwrap_or_default();
    }

    fn selects_only_jobs(&self, service: &Identity, selector: &[String]) -> bool {
        let is_job = |workload: &Identity| matches!(workload.kind.as_str(), "Job" | "CronJob");
        let mut selected = self.with_pods.iter().filter(|(workload, labels)| {
            // The controller adds these two.
            let is_its_name = |label: &str| {
                label.trim_start_matches("batch.kubernetes.io/").strip_prefix("job-name=") == Some(&workload.name)
            };
            may_be_beside(service, workload)
                && selector.iter().all(|label| labels.contains(label) || is_job(workload) && is_its_name(label))
        });
        selected.clone().next().is_some() && selected.all(|(workload, _)| is_job(workload))
    }

    /// A StatefulSet's controller adds labels that tell its Pods apart, and a Service may select by those.
    fn selects_one_replica(&self, service: &Identity, selector: &[String]) -> bool {
        self.stateful_sets.iter().any(|(set, labels, replicas)| {
            let is_on_a_pod = |label: &String| {
                let ordinal = match label.split_once('=') {
                    Some(("apps.kubernetes.io/pod-index", ordinal)) => Some(ordinal),
                    Some(("statefulset.kubernetes.io/pod-name", pod)) => pod.strip_prefix(&format!("{}-", set.name)),
                    _ => return labels.contains(label),
                };
                ordinal.and_then(|it| it.parse().ok()).is_some_and(|ordinal: i64| ordinal < *replicas)
            };
            *replicas > 0 && may_be_beside(service, set) && selector.iter().all(is_on_a_pod)
        })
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

/// Whether some of `these` workloads and none of `those` are related to `object`.
/// In doubt, the answer is no, which is the stricter one.
fn only_among<T: Copy>(
    object: &Identity,
    these: &[(&Identity, T)],
    those: &[(&Identity, T)],
    is_related: impl Fn(T) -> bool,
) -> bool {
    these.iter().any(|(other, detail)| is_related(*detail) && other.namespace == object.namespace)
        && !those.iter().any(|(other, detail)| is_related(*detail) && may_be_beside(object, other))
}

/// An object with no namespace may turn out to be in any.
fn may_be_beside(one: &Identity, other: &Identity) -> bool {
    one.namespace == other.namespace || one.namespace.is_none() || other.namespace.is_none()
}
