- kind:
    - GitRepository.source.toolkit.fluxcd.io
    - OCIRepository.source.toolkit.fluxcd.io
    - HelmRepository.source.toolkit.fluxcd.io
    - HelmChart.source.toolkit.fluxcd.io
    - Bucket.source.toolkit.fluxcd.io
    - Kustomization.kustomize.toolkit.fluxcd.io
    - HelmRelease.helm.toolkit.fluxcd.io
    - Receiver.notification.toolkit.fluxcd.io
    - ImageRepository.image.toolkit.fluxcd.io
    - ImagePolicy.image.toolkit.fluxcd.io
    - ImageUpdateAutomation.image.toolkit.fluxcd.io
  object:
    metadata: {generation: 6, annotations: {reconcile.fluxcd.io/requestedAt: noon}}
    status: {observedGeneration: 6, lastHandledReconcileAt: noon, conditions: [Ready=True@6]}
  cases:
    - {ready: Ready}
    - {ready: Ready, metadata: {annotations: null}}
    - {pending: (noon) is not handled, status: {lastHandledReconcileAt: dawn}}
    - {pending: (noon) is not handled, status: {lastHandledReconcileAt: null}}
    # The request may be what mends it.
    - {pending: not handled, status: {lastHandledReconcileAt: dawn, conditions: [Ready=False@6, Stalled=True@6]}}
    - {pending: generation, metadata: {generation: 7}}
    - {pending: suspend, spec: {suspend: true}}
    - {pending: Reconciling, status: {conditions: [Ready=True@6, Reconciling=True/Progressing@6]}}
    - {pending: DependencyNotReady, status: {conditions: [Ready=False/DependencyNotReady@6]}}
    - {pending: Ready, status: {conditions: [Healthy=True@6]}}
    - {failed: RetriesExceeded, status: {conditions: [Ready=False@6, Stalled=True/RetriesExceeded@6]}}

- kind: HelmRelease.helm.toolkit.fluxcd.io
  object:
    metadata: {generation: 2}
    status: {observedGeneration: 2}
  cases:
    # With spec.test.ignoreFailures.
    - {ready: Ready, status: {conditions: [Ready=True@2, Released=True@1, TestSuccess=False/TestFailed@2]}}
    - {pending: RollbackSucceeded, status: {conditions: [Ready=False/RollbackSucceeded@2, Remediated=True@2]}}

- kind: ImagePolicy.image.toolkit.fluxcd.io
  object:
    apiVersion: image.toolkit.fluxcd.io/v1beta2
    kind: ImagePolicy
    metadata: {annotations: {reconcile.fluxcd.io/requestedAt: noon}}
    status: {conditions: [Ready=True]}
  cases:
    - {ready: Ready}
    - {pending: not handled, apiVersion: image.toolkit.fluxcd.io/v1}
    - {pending: not handled, status: {lastHandledReconcileAt: dawn}}

- kind: HelmRepository.source.toolkit.fluxcd.io
  object:
    metadata: {generation: 2, annotations: {reconcile.fluxcd.io/requestedAt: noon}}
    spec: {type: oci}
  cases:
    - {ready: exists}
    - {ready: exists, status: {observedGeneration: -1}}
    - {pending: AuthenticationFailed, status: {lastHandledReconcileAt: noon, conditions: [Ready=False/AuthenticationFailed@2]}}

- kind: [Alert.notification.toolkit.fluxcd.io, Provider.notification.toolkit.fluxcd.io]
  object:
    apiVersion: notification.toolkit.fluxcd.io/v1beta3
    metadata: {generation: 1}
  cases:
    - {ready: exists}
    - {pending: generation, apiVersion: notification.toolkit.fluxcd.io/v1beta2, status: {observedGeneration: -1}}
