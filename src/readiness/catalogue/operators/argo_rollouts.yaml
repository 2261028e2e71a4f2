operator: Argo Rollouts
repository: argoproj/argo-rollouts
groups: [argoproj.io]
rules:
  - kind: Rollout
    source: [rollout/sync.go, utils/rollout/rolloututil.go]
    doc: Healthy and not paused. Before 1.0, promoted with all replicas updated and available. Fails† when it is aborted
      or misses its progress deadline.
    staleOn: code=workload_unseen
    provisionalFailOn: code=given_up
    pendingOn:
      - condition=InvalidSpec
      - jsonpath={.spec.paused}=true: suspended by spec.paused
      - jsonpath={.status.pauseConditions}: "paused: {.status.pauseConditions[*].reason}"
      - jsonpath={.status.controllerPause}=true: resuming from a pause
      - jsonpath={.status.phase}!=Healthy: &phase "phase is {.status.phase}: {.status.message}"
      - code=unfinished_without_phase
    forAny:
      - jsonpath={.status.phase}=Healthy: *phase
      - jsonpath={.status.currentPodHash}: "{.status.currentPodHash} is promoted"
    replicas: {available: .status.availableReplicas, desired: .spec.replicas, ifReported: true}

  - kind: [AnalysisRun, Experiment]
    source: [analysis/analysis.go, experiments/experiment.go]
    doc: Successful. Fails on Failed, Error or Inconclusive.
    failOn:
      - jsonpath={.status.phase}=Failed|Error|Inconclusive: *phase
    for:
      - jsonpath={.status.phase}=Successful: *phase
    finishedOn:
      - jsonpath={.status.phase}=Successful|Failed|Error|Inconclusive: "{.status.phase}"

  - kind: [AnalysisTemplate, ClusterAnalysisTemplate]
    source: pkg/apis/rollouts/v1alpha1/analysis_types.go
    doc: It exists.
    for: exists
