operator: Trivy Operator
repository: aquasecurity/trivy-operator
groups: [aquasecurity.github.io]
rules:
  - kind: ClusterComplianceReport
    source: pkg/compliance/clustercompliancereport.go
    doc: It exists. Its status is the report, which is written on a schedule.
    for: exists
