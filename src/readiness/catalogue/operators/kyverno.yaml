operator: Kyverno
repository: [kyverno/kyverno, kyverno/api]
groups: [kyverno.io, policies.kyverno.io]
rules:
  - kind: [ClusterPolicy.kyverno.io, Policy.kyverno.io]
    when: code=has_no_conditions
    for:
      - jsonpath={.status.ready}=true: ready is {.status.ready}

  - kind: [ClusterPolicy.kyverno.io, Policy.kyverno.io]
    source: [api/kyverno/v1/policy_status.go, pkg/controllers/webhook/controller.go]
    doc: Ready, which says that it is in the webhook's configuration.
    for: condition=Ready

  # Their schemas have conditions, but only the time of the last run is ever written.
  - kind: ["*CleanupPolicy", "*DeletingPolicy", PolicyException, GlobalContextEntry]
    source: [pkg/controllers/cleanup/controller.go, pkg/controllers/deleting/controller.go, pkg/globalcontext/externalapi/entry.go]
    doc: It exists, and is not reported as unready.
    pendingOn:
      - condition=Ready=False
      - jsonpath={.status.conditionStatus.ready}=false: "not ready: {.status.conditionStatus.message}"
    for: exists

  - kind: "*Policy.policies.kyverno.io"
    source: [pkg/controllers/policystatus/controller.go, api/policies.kyverno.io/v1beta1/conditions.go]
    doc: "`conditionStatus` is ready, and the webhook is configured if the policy needs one."
    pendingOn: code=unmet_condition
    for:
      - jsonpath={.status.conditionStatus.ready}=true: ready is {.status.conditionStatus.ready}
