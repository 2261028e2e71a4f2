- kind: [Provider.pkg.crossplane.io, Function.pkg.crossplane.io, Configuration.pkg.crossplane.io]
  object: {spec: {package: "sql:v2"}, status: {currentIdentifier: "sql:v2", conditions: [Installed=True, Healthy=True]}}
  cases:
    - {ready: Healthy}
    - {pending: "sql:v2 is installed, not sql:v3", spec: {package: "sql:v3"}}
    - {pending: paused, metadata: {annotations: {crossplane.io/paused: "true"}}}
    - {pending: Installed is False, status: {conditions: [Installed=False, Healthy=True]}}
    - {pending: no Healthy condition, status: {conditions: [Installed=True]}}
    - {pending: Healthy is Unknown, status: {conditions: [Installed=True, Healthy=Unknown]}}

- kind: ProviderRevision.pkg.crossplane.io
  cases:
    - {ready: Healthy, status: {conditions: [Healthy=True]}}
    - {ready: RevisionHealthy, status: {conditions: [RevisionHealthy=True, RuntimeHealthy=True]}}
    - {pending: RevisionHealthy is False, status: {conditions: [Healthy=True, RevisionHealthy=False]}}
    - {pending: RuntimeHealthy, status: {conditions: [RevisionHealthy=True, RuntimeHealthy=False]}}

- kind: CompositeResourceDefinition.apiextensions.crossplane.io
  object: {status: {conditions: [Established=True]}}
  cases:
    - {ready: Established}
    - {pending: Offered, spec: {claimNames: {kind: Db}}}
    - {ready: Offered, spec: {claimNames: {kind: Db}}, status: {conditions: [Established=True, Offered=True]}}

- kind: ManagedResourceDefinition.apiextensions.crossplane.io
  cases:
    - {ready: Established, status: {conditions: [Established=True]}}
    - {pending: Inactive, status: {conditions: [Established=False/InactiveManagedResource]}}

- kind: CompositionRevision.apiextensions.crossplane.io
  cases:
    - {ready: exists}
    - {pending: MissingCapabilities, status: {conditions: [Synced=True, ValidPipeline=False/MissingCapabilities]}}
    - {pending: Synced is False, status: {conditions: [Synced=False]}}

- kind: ManagedResourceActivationPolicy.apiextensions.crossplane.io
  cases:
    - {ready: Healthy, status: {conditions: [Healthy=True]}}
    - {pending: Healthy is False, status: {conditions: [Healthy=False]}}

- kind: Operation.ops.crossplane.io
  cases:
    - {ready: Succeeded, finished: true, status: {conditions: [Synced=True, Succeeded=True]}}
    - {pending: Unknown, finished: false, status: {conditions: [Synced=False, Succeeded=Unknown]}}
    - {failed: Succeeded is False, finished: true, status: {conditions: [Synced=True, Succeeded=False]}}

- kind: CronOperation.ops.crossplane.io
  cases:
    - {ready: Scheduling, status: {conditions: [Synced=True, Scheduling=True]}}
    - {pending: Scheduling is False, status: {conditions: [Synced=True, Scheduling=False]}}

- kind: WatchOperation.ops.crossplane.io
  cases:
    - {ready: Watching, status: {conditions: [Synced=True, Watching=True]}}
    - {pending: Synced is False, status: {conditions: [Synced=False, Watching=False]}}

- kind: [ProviderConfig.aws.upbound.io, ClusterProviderConfig.helm.m.crossplane.io]
  cases:
    - {ready: exists, status: {users: 2}}
    - {pending: Ready is False, status: {conditions: [Ready=False]}}
    - {pending: Healthy is False, status: {conditions: [Healthy=False]}}

- kind: [Composition.apiextensions.crossplane.io, EnvironmentConfig.apiextensions.crossplane.io,
    DeploymentRuntimeConfig.pkg.crossplane.io, ControllerConfig.pkg.crossplane.io, ImageConfig.pkg.crossplane.io]
  cases: [{ready: exists}]

- kind: [Bucket.s3.aws.upbound.io, IdentityProviderConfig.eks.aws.upbound.io, Release.helm.crossplane.io]
  object: {metadata: {generation: 2}, status: {conditions: [Ready=True, Synced=True@2]}}
  cases:
    - {ready: Ready}
    - {ready: Ready, metadata: {annotations: {crossplane.io/reconcile-requested-at: noon}}}
    - {ready: Ready, metadata: {annotations: {crossplane.io/reconcile-requested-at: noon}}, status: {lastHandledReconcileAt: noon}}
    - {pending: requested, metadata: {annotations: {crossplane.io/reconcile-requested-at: noon}}, status: {lastHandledReconcileAt: dawn}}
    - {pending: paused, metadata: {annotations: {crossplane.io/paused: "true"}}}
    - {pending: Synced is False, status: {conditions: [Ready=True, Synced=False]}}
    - {pending: Synced is from before, metadata: {generation: 3}}
    - {pending: no status yet, status: null}
    - {pending: Creating, status: {conditions: [Ready=False/Creating, Synced=True]}}
    - {pending: Healthy is False, status: {conditions: [Ready=True, Synced=True, Healthy=False]}}
    - {pending: Ongoing, status: {conditions: [Ready=True, Synced=True, AsyncOperation=False/Ongoing]}}
    - {pending: ApplyFailure, status: {conditions: [Ready=True, Synced=True, LastAsyncOperation=False/ApplyFailure]}}
