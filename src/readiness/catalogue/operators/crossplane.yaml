operator: Crossplane
repository: [crossplane/crossplane, crossplane/crossplane-runtime, crossplane/upjet]
groups: ["*.crossplane.io", "*.upbound.io"]
rules:
  # Healthy alone may speak of the revision that is being replaced.
  - kind: [Provider.pkg.crossplane.io, Function.pkg.crossplane.io, Configuration.pkg.crossplane.io]
    source: internal/controller/pkg/manager/reconciler.go
    doc: Installed and Healthy, for the package in the spec.
    pendingOn:
      - &paused
        jsonpath={.metadata.annotations.crossplane\.io/paused}=true: reconciliation is paused
      - condition=Installed=False
      - jsonpath={.status.currentIdentifier}!={.spec.package}: "{.status.currentIdentifier} is installed, not {.spec.package}"
    for: [condition=Installed, condition=Healthy]

  # Crossplane 2 split a revision's Healthy in two.
  - kind: "*Revision.pkg.crossplane.io"
    when: condition=RevisionHealthy=True|False|Unknown
    pendingOn: condition=RuntimeHealthy=False|Unknown
    for: condition=RevisionHealthy

  - kind: "*Revision.pkg.crossplane.io"
    source: apis/pkg/v1/conditions.go
    doc: Healthy, or RevisionHealthy with a healthy runtime.
    for: condition=Healthy

  - kind: CompositeResourceDefinition
    when: jsonpath={.spec.claimNames}
    for: [condition=Established, condition=Offered]

  - kind: [CompositeResourceDefinition, ManagedResourceDefinition]
    source: [internal/controller/apiextensions/definition/reconciler.go, internal/controller/apiextensions/managed/reconciler.go]
    doc: Established, and Offered if it has a claim.
    for: condition=Established

  # Before Crossplane 2 it has no conditions.
  - kind: CompositionRevision
    source: internal/controller/apiextensions/revision/reconciler.go
    doc: It exists, and its pipeline is not invalid.
    pendingOn: [condition=ValidPipeline=False|Unknown, condition=Synced=False|Unknown]
    for: exists

  - kind: ManagedResourceActivationPolicy
    source: internal/controller/apiextensions/activationpolicy/reconciler.go
    doc: Healthy.
    for: condition=Healthy

  - kind: Operation.ops.crossplane.io
    source: internal/controller/ops/operation/reconciler.go
    doc: Succeeded. Fails when it has given up.
    failOn: condition=Succeeded=False
    for: condition=Succeeded
    finishedOn: condition=Succeeded=True|False

  - kind: [CronOperation, WatchOperation]
    source: [internal/controller/ops/cronoperation/reconciler.go, internal/controller/ops/watchoperation/reconciler.go]
    doc: Synced, and Scheduling or Watching.
    for: condition=Synced
    forAny: [condition=Scheduling, condition=Watching]

  # A provider's configuration only counts its users, and its status stays empty until there is one.
  # The names are exact, since a managed resource can be called anything, such as IdentityProviderConfig.
  - kind: [ProviderConfig, ClusterProviderConfig, Composition.apiextensions.crossplane.io, EnvironmentConfig.apiextensions.crossplane.io,
      DeploymentRuntimeConfig, ControllerConfig.pkg.crossplane.io, ImageConfig.pkg.crossplane.io]
    source:
      - pkg/reconciler/providerconfig/reconciler.go
      - apis/apiextensions/v1/composition_types.go
      - apis/apiextensions/v1beta1/environment_config_types.go
      - apis/pkg/v1beta1/deployment_runtime_config_types.go
      - apis/pkg/v1beta1/image_config_types.go
    doc: It exists, and does not report itself unready.
    pendingOn: [condition=Ready=False|Unknown, condition=Healthy=False|Unknown]
    for: exists

  # Ready says that the external resource can be used, and stays True through an update that fails or is under way.
  - kind: "*"
    source: [pkg/reconciler/managed/reconciler.go, pkg/controller/external.go, pkg/controller/api.go]
    doc: A managed resource is Ready and Synced, and not paused. No asynchronous operation is under way or has failed.
    when: condition=Synced=True|False
    staleOn:
      # Older providers never record a request, so it is waited for only where one has been recorded before.
      - jsonpath={.status.lastHandledReconcileAt}!={.metadata.annotations.crossplane\.io/reconcile-requested-at}: a reconciliation is requested
    pendingOn:
      - *paused
      - condition=Synced=False
      - condition=LastAsyncOperation=False
      - condition=AsyncOperation=False
      - condition=Healthy=False|Unknown
    for: [condition=Ready, condition=Synced]
