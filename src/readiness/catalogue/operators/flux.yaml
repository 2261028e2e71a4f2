operator: Flux
repository:
  - fluxcd/source-controller
  - fluxcd/kustomize-controller
  - fluxcd/helm-controller
  - fluxcd/notification-controller
  - fluxcd/image-reflector-controller
  - fluxcd/image-automation-controller
groups: ["*.toolkit.fluxcd.io"]
rules:
  - kind: [Alert, Provider, HelmRepository]
    source: [internal/controller/alert_controller.go, internal/controller/helmrepository_controller.go]
    doc: An Alert or Provider since v1beta3, or a HelmRepository of type `oci`, only has to exist.
    when: code=static_object
    for: exists

  - kind:
      - GitRepository
      - OCIRepository
      - HelmRepository
      - HelmChart
      - Bucket
      - Kustomization
      - HelmRelease
      - Receiver
      - ImageRepository
      - ImagePolicy
      - ImageUpdateAutomation
    source:
      - internal/reconcile/summarize/processor.go
      - internal/controller/kustomization_controller.go
      - internal/controller/helmrelease_controller.go
      - internal/controller/receiver_controller.go
      - internal/controller/imagepolicy_controller.go
      - internal/controller/imageupdateautomation_controller.go
    doc: Ready, not suspended or reconciling, and any `reconcile.fluxcd.io/requestedAt` is handled. Fails on Stalled.
    staleOn: code=unhandled_request
    stuckOn: code=failed_run
    # The general rule knows Stalled, Reconciling and spec.suspend, but would take other evidence than Ready.
    for: [condition=Ready, ready]
