//! The rules for built-in kinds that run no Pods and have no endpoints.

use super::true_condition;
use crate::k8s::object::{Condition, Fields, join_present};
use crate::model::verdict::{Caveat, Verdict};
use crate::readiness::{check, workloads};
use k8s_openapi::api::policy::v1::PodDisruptionBudgetStatus;
use serde_json::{Value, json};

/// k8s.io/api/networking/v1/types.go, IngressStatus.
pub fn ingress(ingress: &Value) -> Verdict {
    if ingress.items("status.loadBalancer.ingress").is_empty() {
        return Verdict::pending("no load balancer entry yet");
    }
    Verdict::ready("has a load balancer entry")
}

/// k8s.io/api/core/v1/types.go, PersistentVolumeClaimPhase.
pub fn volume_claim(claim: &Value) -> Verdict {
    phase(claim, &["Bound"], &["Lost"])
}

/// k8s.io/api/core/v1/types.go, PersistentVolumePhase.
pub fn volume(volume: &Value) -> Verdict {
    phase(volume, &["Bound", "Available"], &["Failed"])
}

/// k8s.io/api/core/v1/types.go, NamespacePhase.
pub fn namespace(namespace: &Value) -> Verdict {
    phase(namespace, &["Active"], &[])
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

/// k8s.io/api/storage/v1/types.go, VolumeAttachmentStatus. An error is only that of the last try.
pub fn volume_attachment(attachment: &Value) -> Verdict {
    if attachment.is_true("status.attached") {
        return Verdict::ready("attached");
    }
    Verdict::pending(join_present("not attached", attachment.text("status.attachError.message")))
}

/// k8s.io/api/resource/v1/types.go, ResourceClaimStatus.
pub fn resource_claim(claim: &Value) -> Verdict {
    if claim.at("status.allocation").is_object() {
        return Verdict::ready("allocated");
    }
    Verdict::pending("not allocated; that happens when a Pod that uses it is scheduled")
}

/// pkg/controller/resourcequota/resource_quota_controller.go, syncResourceQuota. Admission enforces the limits in the
/// status, not those in the spec, and there is no generation to tell whether they have been copied.
pub fn resource_quota(quota: &Value) -> Verdict {
    let limits = |path: &str| quota.at(path).as_object().filter(|limits| !limits.is_empty());
    if limits("status.hard") == limits("spec.hard") {
        return Verdict::ready("its limits are in force");
    }
    Verdict::pending("its limits are not in force yet: status.hard differs from spec.hard")
}

/// pkg/controller/disruption/disruption.go, updatePdbStatus.
pub fn disruption_budget(budget: &Value) -> Verdict {
    if let Some(failure) = sync_failure(budget) {
        return Verdict::pending(failure);
    }
    let Some(PodDisruptionBudgetStatus { current_healthy, desired_healthy, .. }) = budget.decode("status") else {
        return Verdict::pending(workloads::UNREADABLE);
    };
    let reason = match current_healthy > desired_healthy {
        true => crate::text::share(current_healthy.into(), desired_healthy.into(), "Pod", "healthy"),
        false => format!("{current_healthy} of {desired_healthy} desired Pods healthy"),
    };
    if current_healthy >= desired_healthy { Verdict::ready(reason) } else { Verdict::pending(reason) }
}

/// pkg/controller/disruption/disruption.go, failSafe, which leaves the old counters standing.
pub fn sync_failure(budget: &Value) -> Option<String> {
    budget.conditions().find(|condition| condition.reason() == "SyncFailed").map(Condition::detail)
}

/// pkg/controller/podautoscaler/horizontal.go, reconcileAutoscaler. Scaling is disabled while the target has 0 replicas.
pub fn autoscaler(scaler: &Value) -> Verdict {
    // autoscaling/v1 carries the conditions in an annotation.
    let annotation = scaler.at("metadata.annotations")["autoscaling.alpha.kubernetes.io/conditions"].as_str();
    let annotated = annotation.and_then(|text| serde_json::from_str::<Value>(text).ok());
    let annotated =
        annotated.filter(|_| scaler.conditions().next().is_none()).map(|list| json!({"status": {"conditions": list}}));
    let scaler = annotated.as_ref().unwrap_or(scaler);
    let able = check::condition(scaler, "AbleToScale", "True");
    if !able.is_ready() {
        return able;
    }
    if scaler.condition("ScalingActive").is_some_and(|active| active.reason() == "ScalingDisabled") {
        return Verdict::ready("able to scale, and scaling is disabled");
    }
    check::condition(scaler, "ScalingActive", "True")
}

/// k8s.io/apiextensions-apiserver/pkg/controller/status/naming_controller.go, calculateNamesAndConditions. A clash
/// keeps a new definition from being established. One that is established stays served, under the names that it had.
pub fn definition(definition: &Value) -> Verdict {
    let established = check::condition(definition, "Established", "True");
    let Some(clash) = definition.condition("NamesAccepted").filter(|names| names.is_false()) else {
        return established;
    };
    if established.is_ready() {
        return Verdict::ready(format!("established, but {}", clash.describe())).with(Caveat::Warning);
    }
    Verdict::failed(clash.describe())
}

/// k8s.io/api/certificates/v1/types.go, CertificateSigningRequestStatus. Denied and Failed can never be taken back.
pub fn signing_request(request: &Value) -> Verdict {
    if let Some(refusal) = true_condition(request, &["Denied", "Failed"]) {
        return Verdict::failed(refusal.describe());
    }
    if !request.text("status.certificate").is_empty() {
        return Verdict::ready("issued");
    }
    if true_condition(request, &["Approved"]).is_some() {
        return Verdict::pending(format!("approved, but {} has not issued it", request.text("spec.signerName")));
    }
    Verdict::pending("not approved yet")
}

/// k8s.io/api/certificates/v1alpha1/types.go, PodCertificateRequestStatus.
pub fn pod_certificate_request(request: &Value) -> Verdict {
    match true_condition(request, &["Denied", "Failed"]) {
        Some(refusal) => Verdict::failed(refusal.describe()),
        None => check::condition(request, "Issued", "True"),
    }
}

/// k8s.io/api/storagemigration/v1alpha1/types.go, MigrationConditionType.
pub fn storage_migration(migration: &Value) -> Verdict {
    match true_condition(migration, &["Failed"]) {
        Some(failure) => Verdict::failed(failure.describe()),
        None => check::condition(migration, "Succeeded", "True"),
    }
}
