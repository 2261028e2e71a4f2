operator: KEDA
repository: kedacore/keda
groups: [keda.sh, eventing.keda.sh]
rules:
  # Ready says only that the object is valid. Active says whether there is work, so it is no concern of ours.
  - kind: [ScaledObject, ScaledJob]
    source: [controllers/keda/scaledobject_controller.go, controllers/keda/scaledjob_controller.go, pkg/scaling/executor/scale_scaledobjects.go]
    doc: Ready, not paused and not in fallback, and its autoscaler gets its metrics.
    pendingOn:
      - condition=Ready=False
      - condition=Paused|Fallback
      - condition=HPAActive=False
      - jsonpath={.metadata.annotations.autoscaling\.keda\.sh/paused}=true: paused by an annotation
      - jsonpath={.metadata.annotations.autoscaling\.keda\.sh/paused-replicas}: paused by an annotation
    for: condition=Ready

  - kind: "*CloudEventSource"
    source: pkg/eventemitter/eventemitter.go
    doc: Active.
    for: condition=Active

  # The status only lists the objects that use it.
  - kind: "*TriggerAuthentication"
    source: apis/keda/v1alpha1/triggerauthentication_types.go
    doc: It exists.
    for: exists
