operator: Argo CD
repository: argoproj/argo-cd
groups: [argoproj.io]
rules:
  # It fails only when it is stuck: Argo CD retries a sync, and a Degraded application often heals.
  - kind: Application
    source: [controller/appcontroller.go, controller/state.go, controller/hydrator/hydrator.go]
    doc: Synced and Healthy, compared with its present sources, destination and (since 2.8) ignored differences. No refresh,
      hydration or sync is outstanding, there is no error condition, and the last sync, if any, succeeded or was of another revision.
    staleOn:
      # The controller removes each annotation when it has handled it.
      - jsonpath={.metadata.annotations.argocd\.argoproj\.io/refresh}: a refresh is requested
      - code=uncompared
    pendingOn:
      - code=error_condition
      - code=unsuccessful_sync
      - code=sync_requested
      - code=unhydrated
      - code=namespace_unsynced
    stuckOn:
      - code=error_condition
      - code=failed_sync
      - jsonpath={.status.health.status}=Degraded: "health is Degraded: {.status.health.message}"
    warnOn: code=withdrawn_sync
    for:
      - jsonpath={.status.sync.status}=Synced: sync status is {.status.sync.status}
      - jsonpath={.status.health.status}=Healthy: "health is {.status.health.status}: {.status.health.message}"

  - kind: ApplicationSet
    source: applicationset/controllers/applicationset_controller.go
    doc: ResourcesUpToDate, with no error, rollout or refresh outstanding. Wait for its Applications separately.
    pendingOn:
      - condition=ErrorOccurred|RolloutProgressing|InvalidRolloutConfig
      # An error leaves this in place, so it comes second.
      - jsonpath={.metadata.annotations.argocd\.argoproj\.io/application-set-refresh}: a refresh is requested
    for: condition=ResourcesUpToDate

  - kind: AppProject
    source: pkg/apis/application/v1alpha1/app_project_types.go
    doc: It exists.
    for: exists
