use super::{Table, check, replicas};
use crate::model::verdict::State::{Failed, Pending, Ready};

#[rustfmt::skip]
pub const CASES: Table = &[
    ("Certificate.cert-manager.io", &[
        (Ready, "Ready", "status: {conditions: [Ready=True, Issuing=True/Renewing]}"),
        (Pending, "Expired", "status: {conditions: [Ready=False/Expired, Issuing=False/Failed]}"),
    ]),
    ("ClusterIssuer.cert-manager.io", &[
        (Ready, "Ready", "status: {conditions: [Ready=True]}"),
    ]),
    ("CertificateRequest.cert-manager.io", &[
        (Ready, "Ready", "status: {conditions: [Approved=True, Ready=True]}"),
        (Pending, "Pending", "status: {conditions: [Ready=False/Pending]}"),
        (Failed, "Denied", "status: {conditions: [Denied=True]}"),
        (Failed, "Failed", "status: {conditions: [Ready=False/Failed]}"),
    ]),
    ("SealedSecret.bitnami.com", &[
        (Ready, "Synced", "status: {conditions: [Synced=True]}"),
        (Pending, "Synced is False", "status: {conditions: [Synced=False]}"),
    ]),
    ("ExternalSecret.external-secrets.io", &[
        (Ready, "Ready", "metadata: {generation: 3}, status: {syncedResourceVersion: 3-ab, conditions: [Ready=True]}"),
        (Pending, "generation 3",
            "metadata: {generation: 3}, status: {syncedResourceVersion: 2-ab, conditions: [Ready=True]}"),
        (Ready, "Ready",
            "metadata: {generation: 3}, spec: {refreshPolicy: CreatedOnce}, status: {syncedResourceVersion: 2-ab, \
             conditions: [Ready=True]}"),
        (Pending, "SecretSyncedError", "status: {conditions: [Ready=False/SecretSyncedError]}"),
    ]),
    ("Cluster.cluster.x-k8s.io", &[
        (Ready, "Available",
            "status: {phase: Provisioned, conditions: [Available=True, Paused=False, RollingOut=False]}"),
        (Pending, "RollingOut", "status: {phase: Provisioned, conditions: [Available=True, RollingOut=True]}"),
        (Pending, "Ready is False", "status: {phase: Provisioned, conditions: [Ready=False]}"),
    ]),
    ("MachineDeployment.cluster.x-k8s.io", &[
        (Ready, "Running", "spec: {replicas: 2}, status: {phase: Running, availableReplicas: 2, upToDateReplicas: 2}"),
        (Pending, "ScalingUp", "status: {phase: ScalingUp, conditions: [Available=True]}"),
    ]),
    ("MachineHealthCheck.cluster.x-k8s.io", &[
        (Ready, "4 of 4", "status: {expectedMachines: 4, currentHealthy: 4}"),
        (Pending, "0 of 4", "status: {expectedMachines: 4}"),
        (Pending, "no machine", "status: {expectedMachines: 0}"),
    ]),
    ("Bucket.s3.aws.upbound.io", &[
        (Ready, "Ready", "status: {conditions: [Ready=True, Synced=True]}"),
        (Pending, "Synced is False", "status: {conditions: [Ready=True, Synced=False]}"),
        (Pending, "Synced is from before",
            "metadata: {generation: 2}, status: {conditions: [Ready=True, Synced=True@1]}"),
    ]),
    ("ProviderConfig.aws.upbound.io", &[
        (Ready, "exists", "status: {users: 2}"),
        (Pending, "Ready is False", "status: {conditions: [Ready=False]}"),
    ]),
    ("ProviderConfig.helm.crossplane.io", &[
        (Ready, "exists", "spec: {}"),
        (Pending, "Healthy is False", "status: {conditions: [Healthy=False]}"),
    ]),
    ("CompositeResourceDefinition.apiextensions.crossplane.io", &[
        (Ready, "Established", "status: {conditions: [Established=True]}"),
        (Pending, "Offered", "spec: {claimNames: {kind: Db}}, status: {conditions: [Established=True]}"),
    ]),
    ("Provider.pkg.crossplane.io", &[
        (Ready, "Healthy", "status: {conditions: [Installed=True, Healthy=True]}"),
        (Pending, "Installed is False", "status: {conditions: [Installed=False, Healthy=True]}"),
    ]),
    ("Function.pkg.crossplane.io", &[
        (Ready, "Healthy", "status: {conditions: [Installed=True, Healthy=True]}"),
        (Pending, "Healthy is not reported", "status: {conditions: [Installed=True]}"),
    ]),
    ("Configuration.pkg.crossplane.io", &[
        (Ready, "Healthy", "status: {conditions: [Installed=True, Healthy=True]}"),
        (Pending, "Healthy is Unknown", "status: {conditions: [Installed=True, Healthy=Unknown]}"),
    ]),
    ("ProviderRevision.pkg.crossplane.io", &[
        (Ready, "Healthy", "status: {conditions: [Healthy=True]}"),
        (Ready, "RevisionHealthy", "status: {conditions: [RevisionHealthy=True, RuntimeHealthy=True]}"),
        (Pending, "RuntimeHealthy", "status: {conditions: [RevisionHealthy=True, RuntimeHealthy=False]}"),
    ]),
    ("HelmRelease.helm.toolkit.fluxcd.io", &[
        (Ready, "Ready",
            "metadata: {generation: 2}, status: {observedGeneration: 2, conditions: [Ready=True@2, Released=True@1]}"),
        (Pending, "spec.suspend", "spec: {suspend: true}, status: {conditions: [Ready=True]}"),
        (Failed, "RetriesExceeded", "status: {conditions: [Ready=False, Stalled=True/RetriesExceeded]}"),
    ]),
    ("Kustomization.kustomize.toolkit.fluxcd.io", &[
        (Ready, "Ready", "status: {conditions: [Ready=True, Healthy=True]}"),
        (Pending, "BuildFailed",
            "metadata: {generation: 1}, status: {observedGeneration: -1, conditions: [Ready=False/BuildFailed]}"),
    ]),
    ("HelmRepository.source.toolkit.fluxcd.io", &[
        (Ready, "exists", "metadata: {generation: 1}, spec: {type: oci}, status: {observedGeneration: -1}"),
        (Ready, "Ready", "status: {conditions: [Ready=True]}"),
        (Pending, "no status yet", "status: {}"),
    ]),
    ("ScaledObject.keda.sh", &[
        (Ready, "Ready", "status: {conditions: [Ready=True, Active=False, Fallback=Unknown]}"),
        (Pending, "Fallback", "status: {conditions: [Ready=True, Fallback=True]}"),
        (Pending, "Paused", "status: {conditions: [Ready=True, Paused=True]}"),
    ]),
    ("Service.serving.knative.dev", &[
        (Ready, "Ready", "status: {conditions: [ConfigurationsReady=True, RoutesReady=True, Ready=True]}"),
        (Pending, "RevisionMissing", "status: {conditions: [Ready=False/RevisionMissing]}"),
    ]),
    ("Subscription.operators.coreos.com", &[
        (Ready, "db.v2 is installed", "status: {state: AtLatestKnown, installedCSV: db.v2, currentCSV: db.v2}"),
        (Pending, "not installed", "status: {state: AtLatestKnown, installedCSV: db.v1, currentCSV: db.v2}"),
        (Pending, "RequiresApproval",
            "status: {state: UpgradePending, conditions: [InstallPlanPending=True/RequiresApproval]}"),
        (Pending, "CatalogSourcesUnhealthy", "status: {conditions: [CatalogSourcesUnhealthy=True]}"),
        (Failed, "InstallPlanFailed", "status: {conditions: [InstallPlanFailed=True]}"),
    ]),
    ("ClusterServiceVersion.operators.coreos.com", &[
        (Ready, "Succeeded", "status: {phase: Succeeded, conditions: [{phase: Pending}, {phase: Succeeded}]}"),
        (Pending, "Failed", "status: {phase: Failed}"),
    ]),
    ("InstallPlan.operators.coreos.com", &[
        (Ready, "Complete", "status: {phase: Complete}"),
        (Pending, "Installing", "status: {phase: Installing}"),
    ]),
    ("CatalogSource.operators.coreos.com", &[
        (Ready, "READY", "status: {connectionState: {lastObservedState: READY}}"),
        (Pending, "CONNECTING", "status: {connectionState: {lastObservedState: CONNECTING}}"),
    ]),
    ("DeploymentConfig.apps.openshift.io", &[
        (Ready, "1 of 1",
            "status: {availableReplicas: 1, conditions: [Progressing=True/NewReplicationControllerAvailable]}"),
        (Pending, "not finished",
            "status: {availableReplicas: 1, conditions: [Available=True, \
             Progressing=True/ReplicationControllerUpdated]}"),
        (Pending, "0 of 2 replicas updated", "spec: {replicas: 2}, status: {availableReplicas: 2, updatedReplicas: 0}"),
        (Failed, "ProgressDeadlineExceeded", "status: {conditions: [Progressing=False/ProgressDeadlineExceeded]}"),
    ]),
    ("Prometheus.monitoring.coreos.com", &[
        (Ready, "Available", "status: {conditions: [Available=True, Reconciled=True]}"),
        (Pending, "Available is Degraded", "status: {conditions: [Available=Degraded, Reconciled=True]}"),
        (Pending, "Reconciled is False", "status: {conditions: [Available=True, Reconciled=False]}"),
    ]),
    ("ServiceMonitor.monitoring.coreos.com", &[
        (Ready, "exists", "spec: {}"),
        (Pending, "Accepted is False", "status: {bindings: [{conditions: [Accepted=False]}]}"),
    ]),
    ("Probe.monitoring.coreos.com", &[
        (Ready, "exists", "spec: {}"),
        (Pending, "Accepted is False", "status: {bindings: [{conditions: [Accepted=False]}]}"),
    ]),
    ("PrometheusRule.monitoring.coreos.com", &[
        (Ready, "exists", "spec: {}"),
        (Pending, "Accepted is False", "status: {bindings: [{conditions: [Accepted=False]}]}"),
    ]),
    ("ScrapeConfig.monitoring.coreos.com", &[
        (Ready, "exists", "spec: {}"),
        (Pending, "Accepted is False", "status: {bindings: [{conditions: [Accepted=False]}]}"),
    ]),
];

#[test]
fn verdicts() {
    check(CASES);
}

#[test]
fn prometheus_wants_its_replicas_in_every_shard() {
    let fields = "spec: {replicas: 2, shards: 3}, status: {availableReplicas: 4}";
    assert_eq!(replicas("Prometheus.monitoring.coreos.com", fields), Some((4, 6)));
}
