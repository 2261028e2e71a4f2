- kind: ClusterComplianceReport.aquasecurity.github.io
  cases:
    - {ready: exists, spec: {cron: 0 3 * * *}}
    - {ready: exists, status: {summary: {passCount: 20, failCount: 4}}}
