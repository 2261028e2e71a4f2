- kind: SparkApplication.sparkoperator.k8s.io
  object: {status: {applicationState: {state: RUNNING}, executorState: {a: FAILED, b: RUNNING}}}
  cases:
    - {ready: RUNNING, finished: false}
    - {ready: RUNNING, spec: {dynamicAllocation: {enabled: true}}, status: {executorState: null}}
    - {ready: COMPLETED, finished: true, status: {applicationState: {state: COMPLETED}, executorState: null}}
    - {pending: no executor, status: {executorState: {b: PENDING}}}
    - {pending: suspended, spec: {suspend: true}}
    - {pending: SUBMISSION_FAILED, finished: false, status: {applicationState: {state: SUBMISSION_FAILED}}}
    - {pending: FAILING, finished: false, status: {applicationState: {state: FAILING}}}
    - {failed: "FAILED: driver died", finished: true, status: {applicationState: {state: FAILED, errorMessage: driver died}}}

- kind: ScheduledSparkApplication.sparkoperator.k8s.io
  object: {status: {scheduleState: Scheduled}}
  cases:
    - {ready: Scheduled}
    - {pending: suspended, spec: {suspend: true}}
    - {failed: bad cron, status: {scheduleState: FailedValidation, reason: bad cron}}

- kind: SparkConnect.sparkoperator.k8s.io
  cases:
    - {ready: Ready, status: {state: Ready}}
    - {pending: NotReady, status: {state: NotReady}}
