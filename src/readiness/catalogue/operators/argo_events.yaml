operator: Argo Events
repository: argoproj/argo-events
groups: [argoproj.io]
rules:
  - kind: [EventBus, EventSource, Sensor]
    source: [pkg/reconciler/eventbus/controller.go, pkg/reconciler/eventsource/resource.go, pkg/reconciler/sensor/resource.go]
    doc: Deployed, and no condition is False. That says that its workload was made; wait for the workload to know that
      it runs.
    pendingOn:
      - jsonpath={.status.conditions[?(@.status!="True")]}: "{.status.conditions[?(@.status!='True')].type} is not True: {.status.conditions[?(@.status!='True')].message}"
    for: condition=Deployed
