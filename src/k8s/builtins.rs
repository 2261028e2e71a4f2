//! The kinds that Kubernetes itself serves, so that waiting on them costs no discovery request.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Builtin {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub short_names: &'static [&'static str],
    pub namespaced: bool,
}

type Word = &'static str;

const fn namespaced(api_version: Word, kind: Word, plural: Word, short_names: &'static [Word]) -> Builtin {
    Builtin { api_version, kind, plural, short_names, namespaced: true }
}

const fn cluster_wide(api_version: Word, kind: Word, plural: Word, short_names: &'static [Word]) -> Builtin {
    Builtin { api_version, kind, plural, short_names, namespaced: false }
}

pub static BUILTINS: &[Builtin] = &[
    namespaced("v1", "Pod", "pods", &["po"]),
    namespaced("v1", "Service", "services", &["svc"]),
    namespaced("v1", "Endpoints", "endpoints", &["ep"]),
    namespaced("v1", "ReplicationController", "replicationcontrollers", &["rc"]),
    namespaced("v1", "PersistentVolumeClaim", "persistentvolumeclaims", &["pvc"]),
    cluster_wide("v1", "PersistentVolume", "persistentvolumes", &["pv"]),
    cluster_wide("v1", "Node", "nodes", &["no"]),
    cluster_wide("v1", "Namespace", "namespaces", &["ns"]),
    namespaced("v1", "ConfigMap", "configmaps", &["cm"]),
    namespaced("v1", "Secret", "secrets", &[]),
    namespaced("v1", "ServiceAccount", "serviceaccounts", &["sa"]),
    namespaced("v1", "Event", "events", &["ev"]),
    namespaced("v1", "LimitRange", "limitranges", &["limits"]),
    namespaced("v1", "ResourceQuota", "resourcequotas", &["quota"]),
    namespaced("v1", "PodTemplate", "podtemplates", &[]),
    namespaced("apps/v1", "Deployment", "deployments", &["deploy"]),
    namespaced("apps/v1", "ReplicaSet", "replicasets", &["rs"]),
    namespaced("apps/v1", "StatefulSet", "statefulsets", &["sts"]),
    namespaced("apps/v1", "DaemonSet", "daemonsets", &["ds"]),
    namespaced("apps/v1", "ControllerRevision", "controllerrevisions", &[]),
    namespaced("batch/v1", "Job", "jobs", &[]),
    namespaced("batch/v1", "CronJob", "cronjobs", &["cj"]),
    namespaced("discovery.k8s.io/v1", "EndpointSlice", "endpointslices", &[]),
    namespaced("networking.k8s.io/v1", "Ingress", "ingresses", &["ing"]),
    cluster_wide("networking.k8s.io/v1", "IngressClass", "ingressclasses", &[]),
    namespaced("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", &["netpol"]),
    cluster_wide("networking.k8s.io/v1", "ServiceCIDR", "servicecidrs", &[]),
    cluster_wide("networking.k8s.io/v1", "IPAddress", "ipaddresses", &["ip"]),
    namespaced("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", &["pdb"]),
    namespaced("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", &["hpa"]),
    cluster_wide("apiregistration.k8s.io/v1", "APIService", "apiservices", &[]),
    cluster_wide("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", &["crd", "crds"]),
    namespaced("rbac.authorization.k8s.io/v1", "Role", "roles", &[]),
    namespaced("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", &[]),
    cluster_wide("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", &[]),
    cluster_wide("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", &[]),
    cluster_wide("storage.k8s.io/v1", "StorageClass", "storageclasses", &["sc"]),
    cluster_wide("storage.k8s.io/v1", "CSIDriver", "csidrivers", &[]),
    cluster_wide("storage.k8s.io/v1", "CSINode", "csinodes", &[]),
    namespaced("storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", &[]),
    cluster_wide("storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", &[]),
    cluster_wide("storage.k8s.io/v1", "VolumeAttributesClass", "volumeattributesclasses", &["vac"]),
    cluster_wide("resource.k8s.io/v1", "DeviceClass", "deviceclasses", &[]),
    namespaced("resource.k8s.io/v1", "ResourceClaim", "resourceclaims", &[]),
    namespaced("resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates", &[]),
    cluster_wide("resource.k8s.io/v1", "ResourceSlice", "resourceslices", &[]),
    namespaced("coordination.k8s.io/v1", "Lease", "leases", &[]),
    cluster_wide("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", &["pc"]),
    cluster_wide("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", &[]),
    cluster_wide("certificates.k8s.io/v1", "CertificateSigningRequest", "certificatesigningrequests", &["csr"]),
    cluster_wide(
        "admissionregistration.k8s.io/v1",
        "MutatingWebhookConfiguration",
        "mutatingwebhookconfigurations",
        &[],
    ),
    cluster_wide(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "validatingwebhookconfigurations",
        &[],
    ),
    cluster_wide("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", &[]),
    cluster_wide(
        "admissionregistration.k8s.io/v1",
        "ValidatingAdmissionPolicyBinding",
        "validatingadmissionpolicybindings",
        &[],
    ),
    cluster_wide("flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "flowschemas", &[]),
    cluster_wide("flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "prioritylevelconfigurations", &[]),
];

/// What `all` stands for.
pub const ALL: [&str; 7] = ["Pod", "Service", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"];

/// The kinds that run Pods which they find by a selector.
pub const WORKLOADS: [&str; 6] =
    ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"];

/// The kinds whose data must never be printed.
pub const WITH_DATA: [&str; 2] = ["Secret", "ConfigMap"];

/// Built-in groups with no row above; their kinds are found by discovery.
pub const OTHER_BUILTIN_GROUPS: [&str; 3] = ["events.k8s.io", "internal.apiserver.k8s.io", "storagemigration.k8s.io"];

impl Builtin {
    pub fn group(&self) -> &'static str {
        split_api_version(self.api_version).0
    }

    pub fn version(&self) -> &'static str {
        split_api_version(self.api_version).1
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> {
        [self.kind, self.plural].into_iter().chain(self.short_names.iter().copied())
    }
}

/// The built-in kind spelt `name`, in any case, within `group` if one is given.
pub fn find(name: &str, group: Option<&str>) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| {
        builtin.spellings().any(|spelling| spelling.eq_ignore_ascii_case(name))
            && group.is_none_or(|group| group == builtin.group())
    })
}

/// The built-in kind that a misspelt `name` most likely means.
pub fn nearest(name: &str) -> Option<&'static str> {
    let spellings = BUILTINS.iter().flat_map(|builtin| [builtin.kind, builtin.plural]);
    find(crate::text::nearest(name, spellings)?, None).map(|builtin| builtin.kind)
}

pub fn is_builtin_group(group: &str) -> bool {
    OTHER_BUILTIN_GROUPS.contains(&group) || BUILTINS.iter().any(|builtin| builtin.group() == group)
}

/// `apps/v1` is ("apps", "v1"), and `v1` is ("", "v1").
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}
