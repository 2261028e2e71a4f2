operator: Grafana Operator
repository: grafana/grafana-operator
groups: [grafana.integreatly.org]
rules:
  - kind: Grafana
    source: [controllers/grafana_controller.go, controllers/reconcilers/grafana/complete_reconciler.go]
    doc: The last stage succeeded, and it is not suspended. An old Pod can answer for it, so wait for its Deployment too.
    pendingOn:
      - jsonpath={.spec.suspend}=true: suspended by spec.suspend
      - code=old_version
    # Earlier releases have no GrafanaReady. Where it is there, its generation is checked like any other.
    for:
      - jsonpath={.status.stageStatus}=success: "the result is {.status.stageStatus}: {.status.lastMessage}"
      - jsonpath={.status.stage}=complete: "the stage is {.status.stage}"

  - kind: GrafanaNotificationPolicyRoute
    source: controllers/notificationpolicy_controller.go
    doc: It exists, and is not reported as invalid.
    pendingOn: condition=InvalidSpec
    for: exists

  # Before 5.17 it has no conditions. The hash is written on success, which includes having no instance.
  - kind: GrafanaDatasource
    when: code=has_no_conditions
    pendingOn:
      - jsonpath={.status.NoMatchingInstances}=true: no instance matches
      - jsonpath={.status.lastMessage}: "not synchronized: {.status.lastMessage}"
    for:
      - jsonpath={.status.hash}: the synchronized hash is {.status.hash}

  - kind: "*"
    source: controllers/controller_shared.go
    doc: Synchronized with every matching instance, of which there is at least one.
    pendingOn:
      - condition=NoMatchingInstance|NoMatchingFolder|InvalidSpec|Suspended
      - code=unsynchronized
    for:
      - jsonpath={.status.conditions[0]}: synchronized with every instance
