//! Readiness of custom kinds: one general rule, and a table of the kinds that it would get wrong.

mod argo;
mod data;
mod evidence;
mod flink;
mod platform;
mod routing;
#[cfg(test)]
mod tests;

use crate::model::object::{Fields, join_present};
use crate::model::verdict::Verdict;
use crate::readiness::general;
use evidence::Judged;
use serde_json::Value;

type OperatorRule = fn(&Value) -> Judged;

/// Group, kind and rule. A leading `*` matches any start.
const RULES: &[(&str, &str, OperatorRule)] = &[
    ("*.crossplane.io", "*ProviderConfig", platform::provider_config),
    ("*.upbound.io", "*ProviderConfig", platform::provider_config),
    ("acid.zalan.do", "postgresql", data::zalando_postgres),
    ("apiextensions.crossplane.io", "CompositeResourceDefinition", platform::composite_definition),
    ("apps.openshift.io", "DeploymentConfig", platform::deployment_config),
    ("argoproj.io", "AnalysisRun", argo::run),
    ("argoproj.io", "Application", argo::application),
    ("argoproj.io", "ApplicationSet", argo::application_set),
    ("argoproj.io", "CronWorkflow", argo::cron_workflow),
    ("argoproj.io", "Experiment", argo::run),
    ("argoproj.io", "Rollout", argo::rollout),
    ("argoproj.io", "Workflow", argo::run),
    ("bitnami.com", "SealedSecret", platform::sealed_secret),
    ("cert-manager.io", "CertificateRequest", platform::certificate_request),
    ("cluster.x-k8s.io", "MachineHealthCheck", platform::machine_health_check),
    ("elasticsearch.k8s.elastic.co", "Elasticsearch", data::elasticsearch),
    ("flink.apache.org", "FlinkDeployment", flink::deployment),
    ("flink.apache.org", "FlinkSessionJob", flink::session_job),
    ("flinkoperator.k8s.io", "FlinkCluster", flink::cluster),
    ("gateway.networking.k8s.io", "Gateway", routing::gateway),
    ("gateway.networking.k8s.io", "GatewayClass", routing::gateway_class),
    ("gateway.networking.k8s.io", "*Policy", routing::policy),
    ("gateway.networking.k8s.io", "*Route", routing::route),
    ("keda.sh", "ScaledObject", platform::scaled_object),
    ("monitoring.coreos.com", "*Monitor", platform::prometheus_configuration),
    ("monitoring.coreos.com", "Probe", platform::prometheus_configuration),
    ("monitoring.coreos.com", "PrometheusRule", platform::prometheus_configuration),
    ("monitoring.coreos.com", "ScrapeConfig", platform::prometheus_configuration),
    ("operators.coreos.com", "CatalogSource", platform::catalog_source),
    ("operators.coreos.com", "Subscription", platform::subscription),
    ("pkg.crossplane.io", "*Revision", platform::package_revision),
    ("pkg.crossplane.io", "Configuration", platform::package),
    ("pkg.crossplane.io", "Function", platform::package),
    ("pkg.crossplane.io", "Provider", platform::package),
    ("postgresql.cnpg.io", "Cluster", data::cloudnative_pg),
    ("rabbitmq.com", "RabbitmqCluster", data::rabbitmq),
    ("route.openshift.io", "Route", routing::openshift_route),
    ("snapshot.storage.k8s.io", "VolumeSnapshot", data::snapshot),
    ("snapshot.storage.k8s.io", "VolumeSnapshotContent", data::snapshot),
    ("source.toolkit.fluxcd.io", "HelmRepository", platform::helm_repository),
    ("sparkoperator.k8s.io", "SparkApplication", data::spark),
];

fn row_of(group: &str, kind: &str) -> Option<usize> {
    let fits = |pattern: &str, name: &str| pattern.strip_prefix('*').map_or(pattern == name, |end| name.ends_with(end));
    RULES.iter().position(|row| fits(row.0, group) && fits(row.1, kind))
}

/// Judges an object that is neither being deleted nor [`stale`].
pub fn ready(group: &str, kind: &str, object: &Value, has_status_subresource: bool) -> Verdict {
    // Rules come first: Argo's kinds have no status subresource, and yet a status is on its way.
    let (Ok(verdict) | Err(verdict)) = match row_of(group, kind) {
        Some(row) => RULES[row].2(object),
        None if !has_status_subresource && object["status"].is_null() => evidence::exists(),
        None => Ok(general::ready(group, kind, object)),
    };
    verdict
}

/// Why the status is older than the spec, if the object shows that it is.
pub fn stale(group: &str, kind: &str, object: &Value) -> Option<String> {
    let own = match (group, kind) {
        ("argoproj.io", "Application") => argo::application_stale(object),
        ("argoproj.io", "Rollout") => argo::rollout_stale(object),
        ("external-secrets.io", "ExternalSecret") => platform::external_secret_stale(object),
        ("flinkoperator.k8s.io", "FlinkCluster") => flink::cluster_stale(object),
        ("source.toolkit.fluxcd.io", "HelmRepository") if platform::is_oci_repository(object) => return None,
        _ => None,
    };
    let why = own.or_else(|| general::stale(object))?;
    // Some operators record a generation only once it works, so the error is the real news.
    let trouble = ["Ready", "ReconcileSuccess"].iter().find_map(|kind| object.condition(kind).filter(|c| c.is_false()));
    Some(join_present(&why, &trouble.map(|condition| condition.describe()).unwrap_or_default()))
}

/// Ready when a run-once kind has ended, well or badly. Never failed.
pub fn finished(group: &str, kind: &str, object: &Value) -> Verdict {
    let (state, ended) = match (group, kind) {
        ("argoproj.io", "Workflow" | "AnalysisRun" | "Experiment") => argo::run_state(object),
        ("flink.apache.org", "FlinkDeployment" | "FlinkSessionJob") => flink::apache_job_state(object),
        ("flinkoperator.k8s.io", "FlinkCluster") => flink::cluster_job_state(object),
        ("sparkoperator.k8s.io", "SparkApplication") => data::spark_state(object),
        _ => general::run_state(object),
    };
    if ended {
        Verdict::ready(join_present("finished", state))
    } else {
        Verdict::pending(join_present("not finished", state))
    }
}

/// The available and the desired replicas, if the object shows them.
pub fn replicas(group: &str, kind: &str, object: &Value) -> Option<(i64, i64)> {
    match (group, kind) {
        ("argoproj.io", "Rollout") | ("apps.openshift.io", "DeploymentConfig") => Some(evidence::workload(object)),
        ("elasticsearch.k8s.elastic.co", "Elasticsearch") => Some(data::elasticsearch_nodes(object)),
        ("postgresql.cnpg.io", "Cluster") => Some(data::cloudnative_pg_instances(object)),
        // The spec counts one shard, and the status all of them.
        ("monitoring.coreos.com", _) => general::replicas(object).map(|(available, desired)| {
            let shards = object.integer("spec.replicas").and(object.integer("spec.shards")).unwrap_or(1).max(1);
            (available, desired.saturating_mul(shards))
        }),
        _ => general::replicas(object),
    }
}
