operator: Google Managed Prometheus
repository: GoogleCloudPlatform/prometheus-engine
groups: [monitoring.googleapis.com]
rules:
  - kind: ["*Monitoring", "*Rules"]
    source: [pkg/operator/collection.go, pkg/operator/rules.go]
    doc: ConfigurationCreateSuccess. That does not say that targets are up.
    for: condition=ConfigurationCreateSuccess

  - kind: OperatorConfig
    source: pkg/operator/collection.go
    doc: It exists.
    for: exists
