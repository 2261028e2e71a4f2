operator: Spark
repository: kubeflow/spark-operator
groups: [sparkoperator.k8s.io]
rules:
  # FAILING and SUBMISSION_FAILED are not ends: the operator retries, or moves on to FAILED.
  - kind: SparkApplication
    source: internal/controller/sparkapplication/controller.go
    doc: COMPLETED, or RUNNING with an executor or dynamic allocation. Fails on FAILED. For a batch job's success alone,
      wait for `jsonpath={.status.applicationState.state}=COMPLETED`.
    failOn:
      - jsonpath={.status.applicationState.state}=FAILED: &state "application is {.status.applicationState.state}: {.status.applicationState.errorMessage}"
    pendingOn: code=running_in_vain
    for:
      - jsonpath={.status.applicationState.state}=RUNNING|COMPLETED: *state
    finishedOn:
      - jsonpath={.status.applicationState.state}=COMPLETED|FAILED: "{.status.applicationState.state}"

  # The controller never leaves FailedValidation, even once the schedule is mended.
  - kind: ScheduledSparkApplication
    source: internal/controller/scheduledsparkapplication/controller.go
    doc: Scheduled, and not suspended. Fails on FailedValidation.
    failOn:
      - jsonpath={.status.scheduleState}=FailedValidation: &schedule "schedule is {.status.scheduleState}: {.status.reason}"
    pendingOn:
      - jsonpath={.spec.suspend}=true: suspended by spec.suspend
    for:
      - jsonpath={.status.scheduleState}=Scheduled: *schedule

  - kind: SparkConnect
    source: internal/controller/sparkconnect/reconciler.go
    doc: Its state is Ready.
    for:
      - jsonpath={.status.state}=Ready: state is {.status.state}
