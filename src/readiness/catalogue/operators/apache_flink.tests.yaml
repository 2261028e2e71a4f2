- kind: FlinkDeployment.flink.apache.org
  object: {status: {jobManagerDeploymentStatus: READY, reconciliationStatus: {state: DEPLOYED}}}
  cases:
    - {ready: JobManager is READY}
    - {pending: DEPLOYING, status: {jobManagerDeploymentStatus: DEPLOYING}}
    - {pending: DEPLOYING, finished: false, status: {jobManagerDeploymentStatus: DEPLOYING, jobStatus: {state: FINISHED}}}
    - {pending: bad memory size, status: {error: bad memory size}}
    - {pending: "generation 2: bad image", metadata: {generation: 2}, status: {observedGeneration: 1, error: bad image}}
    - {provisional: rolled back, status: {reconciliationStatus: {state: ROLLED_BACK}}}
    - {pending: ROLLING_BACK, status: {reconciliationStatus: {state: ROLLING_BACK}}}
    - {pending: MISSING, spec: {job: {}}, status: {jobManagerDeploymentStatus: MISSING, jobStatus: {state: RUNNING}}}
    - {ready: job is FINISHED, spec: {job: {}}, status: {jobManagerDeploymentStatus: MISSING, jobStatus: {state: FINISHED}}}

- kind: [FlinkDeployment.flink.apache.org, FlinkSessionJob.flink.apache.org]
  object:
    metadata: {generation: 1}
    spec: {job: {}}
    status: {observedGeneration: 1, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}, reconciliationStatus: {state: DEPLOYED}}
  cases:
    - {ready: job is RUNNING, finished: false}
    - {ready: job is FINISHED, finished: true, status: {jobStatus: {state: FINISHED}}}
    - {pending: generation 2, finished: false, metadata: {generation: 2}, status: {jobStatus: {state: FINISHED}}}
    - {pending: "generation 2: no such mode", metadata: {generation: 2}, status: {error: no such mode}}
    - {pending: "RUNNING: no such jar", status: {error: no such jar}}
    - {pending: "FINISHED: over quota", finished: false, status: {jobStatus: {state: FINISHED}, error: over quota}}
    - {pending: RESTARTING, status: {jobStatus: {state: RESTARTING}}}
    - {pending: suspended, finished: false, spec: {job: {state: suspended}}, status: {jobStatus: {state: FINISHED}}}
    - {pending: UPGRADING, finished: false, status: {jobStatus: {state: FINISHED}, reconciliationStatus: {state: UPGRADING}}}
    - {pending: UPGRADING, status: {jobStatus: {state: CANCELED}, reconciliationStatus: {state: UPGRADING}}}
    - {provisional: rolled back, status: {reconciliationStatus: {state: ROLLED_BACK}}}
    - {provisional: CANCELED, finished: true, status: {jobStatus: {state: CANCELED}}}
    - {provisional: "FAILED: no class", finished: true, status: {jobStatus: {state: FAILED}, error: no class}}
    - pending: FAILED
      finished: false
      spec: {flinkConfiguration: {kubernetes.operator.job.restart.failed: "true"}}
      status: {jobStatus: {state: FAILED}}

- kind: FlinkBlueGreenDeployment.flink.apache.org
  object: {status: {blueGreenState: ACTIVE_GREEN, jobStatus: {state: RUNNING}}}
  cases:
    - {ready: ACTIVE_GREEN}
    - {pending: SAVEPOINTING_GREEN, status: {blueGreenState: SAVEPOINTING_GREEN}}
    - {pending: "FAILING: aborted", status: {jobStatus: {state: FAILING}, error: aborted}}

- kind: FlinkStateSnapshot.flink.apache.org
  cases:
    - {ready: COMPLETED, finished: true, status: {state: COMPLETED}}
    - {pending: "TRIGGER_PENDING: timed out", finished: false, status: {state: TRIGGER_PENDING, error: timed out}}
    - {provisional: FAILED, finished: true, status: {state: FAILED}}
    - {failed: ABANDONED, finished: true, status: {state: ABANDONED}}
