operator: KubeRay
repository: ray-project/kuberay
groups: [ray.io]
rules:
  - kind: RayCluster
    source: [ray-operator/controllers/ray/raycluster_controller.go, ray-operator/controllers/ray/utils/consistency.go]
    doc: The state is ready, with its head Pod and all workers ready now. After an edit that changes no Pod, the operator
      records no new generation, and it stays pending.
    # The state and RayClusterProvisioned only say that all Pods were ready once.
    pendingOn:
      - jsonpath={.spec.suspend}=true: suspended by spec.suspend
      - condition=ReplicaFailure|RayClusterSuspending|RayClusterSuspended
      - condition=HeadPodReady=False|Unknown
      - code=missing_workers
    for:
      - jsonpath={.status.state}=ready: "state is {.status.state}: {.status.reason}"

  - kind: RayService
    source: ray-operator/controllers/ray/rayservice_controller.go
    doc: Ready, with every application RUNNING and no upgrade or rollback. Fails on InitializingTimeout.
    failOn:
      - jsonpath={.status.conditions[?(@.type=="Ready")].reason}=InitializingTimeout:
          "InitializingTimeout: {.status.conditions[?(@.type=='Ready')].message}"
    # Ready only says that some Pod serves, of either cluster and any version of the applications.
    pendingOn:
      - condition=UpgradeInProgress|RollbackInProgress|Suspending|Suspended
      - code=unsettled_application
      - jsonpath={.status.pendingServiceStatus.rayClusterName}: the cluster {.status.pendingServiceStatus.rayClusterName} is being prepared
    forAny:
      - condition=Ready
      # Before 1.3 there are no conditions.
      - jsonpath={.status.serviceStatus}=Running: the service is {.status.serviceStatus}

  - kind: RayJob
    source: ray-operator/controllers/ray/rayjob_controller.go
    doc: Complete, and the job SUCCEEDED. Fails on Failed, ValidationFailed or a stopped job.
    # jobStatus is FAILED between retries too. Complete is also the end of a job that was stopped.
    failOn:
      - jsonpath={.status.jobDeploymentStatus}=Failed|ValidationFailed:
          &state "state is {.status.jobDeploymentStatus}: {.status.message}"
      - code=stopped_job
    for:
      - jsonpath={.status.jobDeploymentStatus}=Complete: *state
      - jsonpath={.status.jobStatus}=SUCCEEDED: "the job is {.status.jobStatus}"
    finishedOn:
      - jsonpath={.status.jobDeploymentStatus}=Complete|Failed|ValidationFailed: *state

  - kind: RayCronJob
    source: ray-operator/controllers/ray/raycronjob_controller.go
    doc: It exists, and is not suspended.
    pendingOn:
      - jsonpath={.spec.suspend}=true: suspended by spec.suspend
    for: exists
