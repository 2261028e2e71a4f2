operator: Apache Flink
repository: apache/flink-kubernetes-operator
groups: [flink.apache.org]
rules:
  # A job that has finished no longer needs its JobManager.
  - &job
    kind: [FlinkDeployment, FlinkSessionJob]
    when: code=job_finished
    staleOn:
      # A spec that is refused never has its generation recorded, so the error is the real news.
      - jsonpath={.status.observedGeneration}<{.metadata.generation}: "the operator has not caught up with generation {.metadata.generation}: {.status.error}"
    for:
      - jsonpath={.status.jobStatus.state}=FINISHED: job is FINISHED
    finishedOn: code=job_ended

  - &running
    <<: *job
    kind: FlinkSessionJob
    source: [reconciler/ReconciliationUtils.java, observer/JobStatusObserver.java]
    doc: The spec is deployed and not suspended, and the job is FINISHED, or RUNNING with no error. Fails† when it is
      rolled back or CANCELED, and when it is FAILED unless the spec sets `kubernetes.operator.job.restart.failed`.
    when: []
    # The operator's own configuration, which we cannot see, may restart the job.
    provisionalFailOn: code=given_up
    pendingOn:
      - code=undeployed
      - code=error
    for:
      - &runs
        jsonpath={.status.jobStatus.state}=RUNNING: job is {.status.jobStatus.state}

  - <<: *running
    kind: FlinkDeployment
    when: code=has_job
    for:
      - *runs
      - &manager
        jsonpath={.status.jobManagerDeploymentStatus}=READY: JobManager is {.status.jobManagerDeploymentStatus}

  - <<: *running
    kind: FlinkDeployment
    source: [reconciler/ReconciliationUtils.java, observer/deployment]
    doc: The same for its job, if it has one. Its JobManager is READY, unless the job has finished.
    for: *manager

  # An aborted transition leaves the old side ACTIVE, and the job FAILING.
  - kind: FlinkBlueGreenDeployment
    source: controller/bluegreen/BlueGreenDeploymentService.java
    doc: One side is active, and its job is RUNNING with no error.
    pendingOn: code=error
    for:
      - jsonpath={.status.blueGreenState}=ACTIVE_BLUE|ACTIVE_GREEN: state is {.status.blueGreenState}
      - *runs

  # A failure that will be retried is written as TRIGGER_PENDING.
  - kind: FlinkStateSnapshot
    source: [controller/FlinkStateSnapshotController.java, utils/FlinkStateSnapshotUtils.java]
    doc: COMPLETED. Fails on ABANDONED, and† on FAILED.
    failOn:
      - jsonpath={.status.state}=ABANDONED: &state "state is {.status.state}: {.status.error}"
    provisionalFailOn:
      - jsonpath={.status.state}=FAILED: *state
    for:
      - jsonpath={.status.state}=COMPLETED: *state
    finishedOn:
      - jsonpath={.status.state}=COMPLETED|FAILED|ABANDONED: "{.status.state}"
