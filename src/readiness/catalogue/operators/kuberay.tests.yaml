- kind: RayCluster.ray.io
  object:
    metadata: {generation: 2}
    status:
      observedGeneration: 2
      state: ready
      desiredWorkerReplicas: 4
      readyWorkerReplicas: 4
      conditions: [HeadPodReady=True, RayClusterProvisioned=True, RayClusterSuspended=False]
  cases:
    - {ready: state is ready}
    - {ready: state is ready, status: {desiredWorkerReplicas: null, readyWorkerReplicas: null}}
    - {ready: state is ready, status: {conditions: null}}
    - {pending: 3 of 4 workers, status: {readyWorkerReplicas: 3}}
    - {pending: 0 of 4 workers, status: {readyWorkerReplicas: null}}
    - {ready: state is ready, status: {readyWorkerReplicas: null, availableWorkerReplicas: 4, conditions: null}}
    - {pending: 0 of 4 workers, status: {readyWorkerReplicas: null, availableWorkerReplicas: 4, stateTransitionTimes: {ready: "2026-01-01T00:00:00Z"}}}
    - {pending: HeadPodNotFound, status: {conditions: [HeadPodReady=False/HeadPodNotFound, RayClusterProvisioned=True]}}
    - {pending: ReplicaFailure, status: {conditions: [HeadPodReady=True, ReplicaFailure=True]}}
    - {pending: spec.suspend, spec: {suspend: true}}
    - {pending: state is not reported, status: {state: null}}
    - {pending: generation, metadata: {generation: 3}}

- kind: RayService.ray.io
  object:
    metadata: {generation: 2}
    status:
      observedGeneration: 2
      activeServiceStatus: {applicationStatuses: {rank: {status: RUNNING}, search: {status: RUNNING}}}
      conditions: [Ready=True@2, UpgradeInProgress=False@2]
  cases:
    - {ready: Ready}
    - {ready: service is Running, status: {conditions: null, serviceStatus: Running}}
    - {pending: rank-2 is being prepared, status: {conditions: null, serviceStatus: Running, pendingServiceStatus: {rayClusterName: rank-2}}}
    - {pending: UpgradeInProgress, status: {conditions: [Ready=True@2, UpgradeInProgress=True@2]}}
    - {pending: RollbackInProgress, status: {conditions: [Ready=True@2, RollbackInProgress=True@2]}}
    - {pending: search is DEPLOYING, status: {activeServiceStatus: {applicationStatuses: {search: {status: DEPLOYING}}}}}
    - {pending: ZeroServeEndpoints, status: {conditions: [Ready=False/ZeroServeEndpoints@2]}}
    - {failed: InitializingTimeout, status: {conditions: [Ready=False/InitializingTimeout@2]}}

- kind: RayJob.ray.io
  cases:
    - {ready: SUCCEEDED, finished: true, status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}}
    - {pending: Running, finished: false, status: {jobDeploymentStatus: Running, jobStatus: RUNNING}}
    - {pending: Running, finished: false, status: {jobDeploymentStatus: Running, jobStatus: SUCCEEDED}}
    - {pending: Retrying, finished: false, status: {jobDeploymentStatus: Retrying, jobStatus: FAILED}}
    - {pending: Suspending, status: {jobDeploymentStatus: Suspending, jobStatus: STOPPED}}
    - {failed: "Failed: exit 3", finished: true, status: {jobDeploymentStatus: Failed, jobStatus: FAILED, message: exit 3}}
    - {failed: ValidationFailed, finished: true, status: {jobDeploymentStatus: ValidationFailed}}
    - {failed: stopped, finished: true, status: {jobDeploymentStatus: Complete, jobStatus: STOPPED}}

- kind: RayCronJob.ray.io
  cases:
    - {ready: exists}
    - {pending: spec.suspend, spec: {suspend: true}}
