operator: Argo Workflows
repository: argoproj/argo-workflows
groups: [argoproj.io]
rules:
  - kind: Workflow
    source: workflow/controller/operator.go
    doc: Succeeded. Fails on Failed or Error.
    failOn:
      - jsonpath={.status.phase}=Failed|Error: &phase "phase is {.status.phase}: {.status.message}"
    for:
      - jsonpath={.status.phase}=Succeeded: *phase
    finishedOn:
      - jsonpath={.status.phase}=Succeeded|Failed|Error: "{.status.phase}"

  # Like a CronJob it only has to exist, but it can report that it is unable to run.
  - kind: CronWorkflow
    source: workflow/cron/operator.go
    doc: It exists, is neither suspended nor stopped, and has no spec or submission error.
    pendingOn:
      - condition=SpecError|SubmissionError
      - jsonpath={.spec.suspend}=true: suspended by spec.suspend
      - jsonpath={.status.phase}=Stopped: stopped by its stopStrategy
    for: exists

  - kind: [WorkflowTemplate, ClusterWorkflowTemplate, WorkflowEventBinding]
    source:
      - pkg/apis/workflow/v1alpha1/workflow_template_types.go
      - pkg/apis/workflow/v1alpha1/cluster_workflow_template_types.go
      - pkg/apis/workflow/v1alpha1/event_types.go
    doc: It exists.
    for: exists
