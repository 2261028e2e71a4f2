operator: Dynatrace
repository: Dynatrace/dynatrace-operator
groups: [dynatrace.com]
rules:
  - kind: [DynaKube, EdgeConnect, DTPrometheus]
    source:
      - pkg/controllers/dynakube/phase.go
      - pkg/controllers/edgeconnect/controller.go
      - pkg/controllers/dtprometheus/reconciler.go
    doc: Running.
    # Error is retried. Conditions are False for features that are merely unavailable, so they are only the reason.
    for:
      - jsonpath={.status.phase}=Running: "phase is {.status.phase}: {.status.conditions[?(@.status=='False')].message}"
