operator: Prometheus Operator
repository: prometheus-operator/prometheus-operator
groups: [monitoring.coreos.com]
rules:
  # The operator looks for StatefulSets even in this mode, so Available is never True.
  - kind: PrometheusAgent
    when: jsonpath={.spec.mode}=DaemonSet
    pendingOn: &paused
      jsonpath={.spec.paused}=true: suspended by spec.paused
    for: condition=Reconciled

  # Available counts ready Pods of any revision. The spec counts one shard, and the status all of them.
  - kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
    source: [pkg/prometheus/operator.go, pkg/alertmanager/operator.go, pkg/thanos/operator.go]
    doc: Available and Reconciled, with the replicas of every shard available and updated. An agent in DaemonSet mode
      only reports Reconciled; wait for its DaemonSet too.
    pendingOn:
      - *paused
      - condition=Available=False|Degraded
      - code=unreconciled
      - jsonpath={.status.updatedReplicas}<{.status.replicas}: "{.status.updatedReplicas} of {.status.replicas} replicas updated"
    for: condition=Available
    replicas: {available: .status.availableReplicas, desired: [.spec.replicas, .spec.shards], ifReported: true}

  # These have a status subresource, which the operator fills only behind a feature gate.
  - kind: [ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig, AlertmanagerConfig]
    source: [pkg/operator/config_resource.go, pkg/apis/monitoring/v1alpha1/alertmanager_config_types.go]
    doc: It exists, and is Accepted wherever it reports a binding.
    pendingOn: code=unaccepted
    for: exists
