- kind: [Prometheus.monitoring.coreos.com, PrometheusAgent.monitoring.coreos.com, Alertmanager.monitoring.coreos.com, ThanosRuler.monitoring.coreos.com]
  object:
    metadata: {generation: 2}
    spec: {replicas: 2}
    status: {replicas: 2, availableReplicas: 2, updatedReplicas: 2, conditions: [Available=True@2, Reconciled=True@2]}
  cases:
    - {ready: 2 of 2 replicas available, replicas: [2, 2]}
    - {pending: 2 of 6 replicas available, replicas: [2, 6], spec: {shards: 3}}
    - {pending: 1 of 2 replicas updated, status: {updatedReplicas: 1}}
    - {pending: spec.paused, spec: {paused: true}}
    - {pending: generation 3, metadata: {generation: 3}}
    - {pending: Available is Degraded, status: {conditions: [Available=Degraded, Reconciled=True]}}
    - {pending: Reconciled is False, status: {conditions: [Available=True, Reconciled=False]}}
    - {pending: Reconciled is from before, status: {conditions: [Available=True@2, Reconciled=True@1]}}

- kind: PrometheusAgent.monitoring.coreos.com
  object: {spec: {mode: DaemonSet}, status: {conditions: [Available=False/StatefulSetNotFound, Reconciled=True]}}
  cases:
    - {ready: Reconciled}
    - {pending: spec.paused, spec: {paused: true}}

- kind: [ServiceMonitor.monitoring.coreos.com, PodMonitor.monitoring.coreos.com, Probe.monitoring.coreos.com,
    PrometheusRule.monitoring.coreos.com, ScrapeConfig.monitoring.coreos.com, AlertmanagerConfig.monitoring.coreos.com]
  cases:
    - {ready: exists}
    - {ready: exists, status: {bindings: [{conditions: [Accepted=True]}]}}
    - {pending: Accepted is False, status: {bindings: [{conditions: [Accepted=True]}, {conditions: [Accepted=False]}]}}
    - {pending: before the last change, metadata: {generation: 2}, status: {bindings: [{conditions: [Accepted=True@1]}]}}
