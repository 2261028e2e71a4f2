//! The table from a built-in kind to its rule.
//!
//! Each rule cites the code that writes the status which it reads or, where that code is not part of Kubernetes, the
//! type that specifies it. A path with no `k8s.io/` is in github.com/kubernetes/kubernetes.

mod job;
mod other_kinds;

pub use job::has_ended as job_has_ended;

use super::{check, endpoints, evaluate::Finding, pod, workloads};
use crate::k8s::object::{Condition, Fields};
use crate::k8s::resource::Resource;
use crate::model::{criteria::MinReplicas, verdict::Verdict};
use serde_json::Value;

enum Rule {
    Plain(fn(&Value) -> Verdict),
    /// This condition has this status.
    Condition(&'static str, &'static str),
    Workload(fn(&Value) -> Option<workloads::Rollout>),
    Endpoints,
    Service,
    Exists,
}

/// Every kind that Kubernetes 1.34 stores, in any version.
#[rustfmt::skip]
fn rule(kind: &str) -> Option<Rule> {
    Some(match kind {
        "Pod" => Rule::Plain(pod::ready),
        "Job" => Rule::Plain(job::ready),
        "Deployment" => Rule::Workload(workloads::deployment),
        "ReplicaSet" | "ReplicationController" => Rule::Workload(workloads::replica_set),
        "StatefulSet" => Rule::Workload(workloads::stateful_set),
        "DaemonSet" => Rule::Workload(workloads::daemon_set),
        "Service" => Rule::Service,
        "EndpointSlice" | "Endpoints" => Rule::Endpoints,
        "Ingress" => Rule::Plain(other_kinds::ingress),
        "PersistentVolumeClaim" => Rule::Plain(other_kinds::volume_claim),
        "PersistentVolume" => Rule::Plain(other_kinds::volume),
        "VolumeAttachment" => Rule::Plain(other_kinds::volume_attachment),
        "ResourceClaim" => Rule::Plain(other_kinds::resource_claim),
        "ResourceQuota" => Rule::Plain(other_kinds::resource_quota),
        "PodDisruptionBudget" => Rule::Plain(other_kinds::disruption_budget),
        "HorizontalPodAutoscaler" => Rule::Plain(other_kinds::autoscaler),
        "Namespace" => Rule::Plain(other_kinds::namespace),
        "CustomResourceDefinition" => Rule::Plain(other_kinds::definition),
        "CertificateSigningRequest" => Rule::Plain(other_kinds::signing_request),
        "PodCertificateRequest" => Rule::Plain(other_kinds::pod_certificate_request),
        "StorageVersionMigration" => Rule::Plain(other_kinds::storage_migration),
        // k8s.io/api/core/v1/types.go, NodeReady.
        "Node" => Rule::Condition("Ready", "True"),
        // k8s.io/kube-aggregator/pkg/controllers/status/remote/remote_available_controller.go.
        "APIService" => Rule::Condition("Available", "True"),
        // pkg/controller/servicecidrs/servicecidrs_controller.go, sync.
        "ServiceCIDR" => Rule::Condition("Ready", "True"),
        // k8s.io/apiserver/pkg/util/flowcontrol/apf_controller.go, presyncFlowSchemaStatus. Dangling heals once the
        // priority level exists.
        "FlowSchema" => Rule::Condition("Dangling", "False"),
        // k8s.io/apiserver/pkg/storageversion/updater.go, SetCommonEncodingVersion.
        "StorageVersion" => Rule::Condition("AllEncodingVersionsEqual", "True"),

        // Its status is a record of past runs.
        "CronJob" => Rule::Exists,
        // Nothing writes its status.
        "PriorityLevelConfiguration" => Rule::Exists,
        // Its status is only advice from the type checker: pkg/controller/validatingadmissionpolicystatus/controller.go.
        "ValidatingAdmissionPolicy" => Rule::Exists,
        // These have no status.
        "ClusterRole" | "ClusterRoleBinding" | "ClusterTrustBundle" | "ConfigMap" | "ControllerRevision" | "CSIDriver"
        | "CSINode" | "CSIStorageCapacity" | "DeviceClass" | "DeviceTaintRule" | "Event" | "IngressClass" | "IPAddress"
        | "Lease" | "LeaseCandidate" | "LimitRange" | "MutatingAdmissionPolicy" | "MutatingAdmissionPolicyBinding"
        | "MutatingWebhookConfiguration" | "NetworkPolicy" | "PodTemplate" | "PriorityClass" | "ResourceClaimTemplate"
        | "ResourceSlice" | "Role" | "RoleBinding" | "RuntimeClass" | "Secret" | "ServiceAccount" | "StorageClass"
        | "ValidatingAdmissionPolicyBinding" | "ValidatingWebhookConfiguration" | "VolumeAttributesClass" => Rule::Exists,
        _ => return None,
    })
}

/// Any other kind takes the rules for custom kinds, even in one of Kubernetes' own groups: it may be newer than we are.
pub fn has_rule(resource: &Resource) -> bool {
    resource.is_builtin() && rule(&resource.kind).is_some()
}

pub fn is_ready_on_existence(resource: &Resource) -> bool {
    resource.is_builtin() && matches!(rule(&resource.kind), Some(Rule::Exists))
}

pub fn ready(kind: &str, object: &Value, min_replicas: Option<MinReplicas>) -> Finding {
    Finding::Verdict(match rule(kind) {
        Some(Rule::Plain(rule)) => rule(object),
        Some(Rule::Condition(kind, status)) => check::condition(object, kind, status),
        Some(Rule::Workload(rule)) => workloads::ready(rule(object), min_replicas),
        Some(Rule::Endpoints) => endpoints::ready(object, min_replicas),
        Some(Rule::Service) if object.text("spec.type") == "ExternalName" => Verdict::ready("an ExternalName"),
        Some(Rule::Service) => return Finding::AskEndpoints,
        Some(Rule::Exists) => Verdict::ready("exists"),
        None => Verdict::pending(format!("there is no rule for a {kind}")),
    })
}

/// Why the status does not speak of the current spec, if it shows that it does not.
pub fn stale(kind: &str, object: &Value) -> Option<String> {
    let always_observed = matches!(rule(kind), Some(Rule::Workload(_))) || kind == "PodDisruptionBudget";
    let reason = match (object.integer("status.observedGeneration"), object.generation()) {
        // The kubelet no longer looks at a Pod that has ended, whatever is edited.
        _ if kind == "Pod" && matches!(object.text("status.phase"), "Succeeded" | "Failed") => return None,
        (None, _) if always_observed => "its controller has not observed it yet".into(),
        (Some(seen), Some(now)) if seen < now => {
            format!("its status is older than its spec (generation {seen} observed, {now} current)")
        }
        _ => return None,
    };
    // A budget whose sync fails is never marked as observed, so the failure is the better reason.
    Some(other_kinds::sync_failure(object).unwrap_or(reason))
}

pub fn finished(kind: &str, object: &Value) -> Verdict {
    let (has_ended, verdict) = match kind {
        "Job" => (job::has_ended(object), job::ready(object)),
        "Pod" => (matches!(object.text("status.phase"), "Succeeded" | "Failed"), pod::ready(object)),
        _ => return Verdict::pending(format!("a {kind} never finishes")),
    };
    if has_ended {
        Verdict::ready(verdict.reason)
    } else {
        Verdict::pending(format!("not finished: {}", verdict.reason))
    }
}

/// The first of these conditions that is True.
fn true_condition<'a>(object: &'a Value, kinds: &[&str]) -> Option<Condition<'a>> {
    kinds.iter().find_map(|kind| object.condition(kind).filter(|condition| condition.is_true()))
}

#[cfg(test)]
mod tests {
    use crate::k8s::builtins::BUILTINS;

    #[test]
    fn every_built_in_kind_has_a_rule() {
        for builtin in BUILTINS {
            assert!(super::has_rule(&builtin.into()), "{}", builtin.kind);
        }
    }
}
