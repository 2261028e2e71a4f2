operator: Apache Flink
repository: apache/flink-kubernetes-operator
groups: [flink.apache.org]
rules:
  # A session cluster has no job, and yet its jobStatus reads FINISHED once it has been upgraded.
  - kind: FlinkDeployment
    when: code=has_no_job
    staleOn: &unseen
      # A spec that is refused never has its generation recorded, so the error is the real news.
      - jsonpath={.status.observedGeneration}<{.metadata.generation}: "the operator has not caught up with generation {.metadata.generation}: {.status.error}"
    provisionalFailOn: code=rolled_back
    pendingOn:
      - code=undeployed
      - jsonpath={.status.error}: "the operator reports an error: {.status.error}"
    for: &manager
      jsonpath={.status.jobManagerDeploymentStatus}=READY: JobManager is {.status.jobManagerDeploymentStatus}

  # A job that has finished no longer needs its JobManager.
  - kind: [FlinkDeployment, FlinkSessionJob]
    when: code=job_finished
    staleOn: *unseen
    for:
      - jsonpath={.status.jobStatus.state}=FINISHED: job is FINISHED
    finishedOn: code=job_ended

  - &job
    kind: FlinkSessionJob
    source: [ReconciliationUtils.java, JobStatusObserver.java, AbstractFlinkService.java]
    doc: The spec is deployed and not suspended, and the job is RUNNING or FINISHED with no error. Fails† when it is
      rolled back or CANCELED, and when it is FAILED unless the spec sets `kubernetes.operator.job.restart.failed`.
    staleOn: *unseen
    # The operator's own configuration, which we cannot see, may restart the job.
    provisionalFailOn: [code=rolled_back, code=job_failed]
    pendingOn:
      - code=undeployed
      - &error
        jsonpath={.status.error}: "job is {.status.jobStatus.state}: {.status.error}"
    for: &runs
      jsonpath={.status.jobStatus.state}=RUNNING: job is {.status.jobStatus.state}
    finishedOn: code=job_ended

  - <<: *job
    kind: FlinkDeployment
    source: [ReconciliationUtils.java, AbstractFlinkDeploymentObserver.java]
    doc: The same for its job, if it has one. Its JobManager is READY, unless the job has finished.
    for: [*runs, *manager]

  # An aborted transition leaves the old side ACTIVE, and the job FAILING.
  - kind: FlinkBlueGreenDeployment
    source: BlueGreenDeploymentService.java
    doc: One side is active, and its job is RUNNING with no error.
    pendingOn: *error
    for:
      - jsonpath={.status.blueGreenState}=ACTIVE_BLUE|ACTIVE_GREEN: state is {.status.blueGreenState}
      - *runs

  # A failure that will be retried is written as TRIGGER_PENDING.
  - kind: FlinkStateSnapshot
    source: [FlinkStateSnapshotController.java, FlinkStateSnapshotUtils.java]
    doc: COMPLETED. Fails on ABANDONED. Fails† on FAILED.
    failOn:
      - jsonpath={.status.state}=ABANDONED: &state "state is {.status.state}: {.status.error}"
    provisionalFailOn:
      - jsonpath={.status.state}=FAILED: *state
    for:
      - jsonpath={.status.state}=COMPLETED: *state
    finishedOn:
      - jsonpath={.status.state}=COMPLETED|FAILED|ABANDONED: "{.status.state}"
