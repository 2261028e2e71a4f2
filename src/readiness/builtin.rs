//! The table of rules for built-in kinds, and the short ones.

use super::{check, endpoints, pod, workloads};
use crate::model::check::MinReplicas;
use crate::model::object::{Condition, Fields, join_present};
use crate::model::text::count;
use crate::model::verdict::Verdict;
use k8s_openapi::api::policy::v1::PodDisruptionBudgetStatus;
use serde_json::{Value, json};

enum Rule {
    Plain(fn(&Value) -> Verdict),
    Workload(fn(&Value) -> Option<workloads::Rollout>),
    Endpoints,
    Service,
}

fn rule(kind: &str) -> Option<Rule> {
    Some(match kind {
        "Pod" => Rule::Plain(pod::ready),
        "Job" => Rule::Plain(job),
        "Deployment" => Rule::Workload(workloads::deployment),
        "ReplicaSet" | "ReplicationController" => Rule::Workload(workloads::replica_set),
        "StatefulSet" => Rule::Workload(workloads::stateful_set),
        "DaemonSet" => Rule::Workload(workloads::daemon_set),
        "Service" => Rule::Service,
        "EndpointSlice" | "Endpoints" => Rule::Endpoints,
        "Ingress" => Rule::Plain(ingress),
        "PersistentVolumeClaim" => Rule::Plain(|claim| phase(claim, &["Bound"], &["Lost"])),
        "PersistentVolume" => Rule::Plain(|volume| phase(volume, &["Bound", "Available"], &["Failed"])),
        "PodDisruptionBudget" => Rule::Plain(disruption_budget),
        "HorizontalPodAutoscaler" => Rule::Plain(autoscaler),
        "Node" => Rule::Plain(|node| check::condition(node, "Ready", "True")),
        "Namespace" => Rule::Plain(|namespace| phase(namespace, &["Active"], &[])),
        "APIService" => Rule::Plain(|service| check::condition(service, "Available", "True")),
        "CustomResourceDefinition" => Rule::Plain(definition),
        _ => return None,
    })
}

/// Whether ready means more than existence for this built-in kind.
pub fn has_rule(kind: &str) -> bool {
    rule(kind).is_some()
}

/// `None` for a Service whose EndpointSlices decide.
pub fn ready(kind: &str, object: &Value, min_replicas: Option<MinReplicas>) -> Option<Verdict> {
    match rule(kind) {
        Some(Rule::Plain(rule)) => Some(rule(object)),
        Some(Rule::Workload(rule)) => Some(workloads::ready(rule(object), min_replicas)),
        Some(Rule::Endpoints) => Some(endpoints::verdict([&endpoints::read(object)], min_replicas)),
        Some(Rule::Service) => (object.text("spec.type") == "ExternalName").then(|| Verdict::ready("an ExternalName")),
        None => Some(Verdict::ready("exists")),
    }
}

pub fn stale(kind: &str, object: &Value) -> Option<String> {
    let always_observed = matches!(rule(kind), Some(Rule::Workload(_))) || kind == "PodDisruptionBudget";
    let reason = match (object.integer("status.observedGeneration"), object.generation()) {
        (None, _) if always_observed => Some("its controller has not observed it yet".into()),
        (Some(seen), Some(now)) if seen < now => {
            Some(format!("its status is older than its spec (generation {seen} observed, {now} current)"))
        }
        _ => None,
    };
    // A budget whose sync fails is never marked as observed, so the failure is the better reason.
    reason.map(|reason| sync_failure(object).unwrap_or(reason))
}

fn sync_failure(budget: &Value) -> Option<String> {
    budget.conditions().find(|condition| condition.reason() == "SyncFailed").map(Condition::detail)
}

pub fn finished(kind: &str, object: &Value) -> Verdict {
    let (has_ended, verdict) = match kind {
        "Job" => (job_has_ended(object), job(object)),
        "Pod" => (matches!(object.text("status.phase"), "Succeeded" | "Failed"), pod::ready(object)),
        _ => return Verdict::pending(format!("a {kind} never finishes")),
    };
    if has_ended {
        Verdict::ready(verdict.reason)
    } else {
        Verdict::pending(format!("not finished: {}", verdict.reason))
    }
}

fn true_condition<'a>(object: &'a Value, kind: &str) -> Option<Condition<'a>> {
    object.condition(kind).filter(|condition| condition.is_true())
}

pub fn job_has_ended(job: &Value) -> bool {
    true_condition(job, "Complete").or(true_condition(job, "Failed")).is_some()
}

fn job(job: &Value) -> Verdict {
    if let Some(failure) = true_condition(job, "Failed").or(true_condition(job, "FailureTarget")) {
        let detail = failure.detail();
        return Verdict::failed(if detail.is_empty() { "the Job failed".into() } else { detail });
    }
    if true_condition(job, "Complete").is_some() {
        return Verdict::ready("complete");
    }
    if job.is_true("spec.suspend") {
        return Verdict::pending("suspended");
    }
    let counter = |name: &str| job.at("status").integer(name).unwrap_or(0);
    let past = ["succeeded", "failed"].into_iter().filter(|name| counter(name) > 0);
    let past: String = past.map(|name| format!(", {} {name}", counter(name))).collect();
    let running = if counter("active") > 0 { count(counter("active"), "Pod") } else { "no Pod".into() };
    Verdict::pending(format!("not complete: {running} active{past}"))
}

fn ingress(ingress: &Value) -> Verdict {
    match ingress.items("status.loadBalancer.ingress") {
        [] => Verdict::pending("no load balancer entry yet"),
        _ => Verdict::ready("has a load balancer entry"),
    }
}

fn phase(object: &Value, ready: &[&str], failed: &[&str]) -> Verdict {
    let phase = object.text("status.phase");
    let reason = join_present(&format!("phase {phase}"), object.text("status.message"));
    match phase {
        "" => Verdict::pending("no phase yet"),
        _ if ready.contains(&phase) => Verdict::ready(reason),
        _ if failed.contains(&phase) => Verdict::failed(reason),
        _ => Verdict::pending(reason),
    }
}

fn disruption_budget(budget: &Value) -> Verdict {
    if let Some(failure) = sync_failure(budget) {
        return Verdict::pending(failure);
    }
    let Some(PodDisruptionBudgetStatus { current_healthy, desired_healthy, .. }) = budget.decode("status") else {
        return Verdict::pending(workloads::UNREADABLE);
    };
    let reason = format!("{current_healthy} of {desired_healthy} desired Pods healthy");
    if current_healthy >= desired_healthy { Verdict::ready(reason) } else { Verdict::pending(reason) }
}

fn autoscaler(scaler: &Value) -> Verdict {
    // autoscaling/v1 carries the conditions in an annotation.
    let annotation = scaler.at("metadata.annotations")["autoscaling.alpha.kubernetes.io/conditions"].as_str();
    let annotated = annotation.and_then(|text| serde_json::from_str::<Value>(text).ok());
    let annotated =
        annotated.filter(|_| scaler.conditions().next().is_none()).map(|list| json!({"status": {"conditions": list}}));
    let scaler = annotated.as_ref().unwrap_or(scaler);
    let able = check::condition(scaler, "AbleToScale", "True");
    match scaler.condition("ScalingActive") {
        _ if !able.is_ready() => able,
        Some(active) if active.reason() == "ScalingDisabled" => {
            Verdict::ready("able to scale, and scaling is disabled")
        }
        _ => check::condition(scaler, "ScalingActive", "True"),
    }
}

fn definition(definition: &Value) -> Verdict {
    match definition.condition("NamesAccepted").filter(|names| names.is_false()) {
        Some(names) => Verdict::failed(names.describe()),
        None => check::condition(definition, "Established", "True"),
    }
}
