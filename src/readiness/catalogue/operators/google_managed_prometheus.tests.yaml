- kind:
    - PodMonitoring.monitoring.googleapis.com
    - ClusterPodMonitoring.monitoring.googleapis.com
    - ClusterNodeMonitoring.monitoring.googleapis.com
    - Rules.monitoring.googleapis.com
    - ClusterRules.monitoring.googleapis.com
    - GlobalRules.monitoring.googleapis.com
  object:
    metadata: {generation: 4}
    status: {observedGeneration: 4, conditions: [ConfigurationCreateSuccess=True]}
  cases:
    - {ready: ConfigurationCreateSuccess}
    - {pending: generation, metadata: {generation: 5}}
    - {pending: ScrapeConfigError, status: {conditions: [ConfigurationCreateSuccess=False/ScrapeConfigError]}}

- kind: OperatorConfig.monitoring.googleapis.com
  cases:
    - {ready: exists}
