- kind: Workflow.argoproj.io
  cases:
    - {ready: Succeeded, finished: true, status: {phase: Succeeded}}
    - {pending: Running, finished: false, status: {phase: Running}}
    - {failed: "Failed: step two", finished: true, status: {phase: Failed, message: step two, conditions: [Completed=True]}}
    - {failed: Error, finished: true, status: {phase: Error}}

- kind: CronWorkflow.argoproj.io
  cases:
    - {ready: exists, status: {phase: Active, lastScheduledTime: today}}
    - {pending: SpecError, status: {conditions: [SpecError=True]}}
    - {pending: suspended, spec: {suspend: true}}
    - {pending: stopped, status: {phase: Stopped}}

- kind: [WorkflowTemplate.argoproj.io, ClusterWorkflowTemplate.argoproj.io, WorkflowEventBinding.argoproj.io]
  cases: [{ready: exists}]
