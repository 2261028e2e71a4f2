operator: Zalando Postgres
repository: zalando/postgres-operator
groups: [acid.zalan.do]
rules:
  # CreateFailed, UpdateFailed and SyncFailed are only pending, since the next periodic sync may mend them.
  - kind: postgresql
    source: [pkg/cluster/cluster.go, pkg/controller/postgresql.go]
    doc: Running. Fails on Invalid.
    failOn:
      - jsonpath={.status.PostgresClusterStatus}=Invalid: the manifest is invalid
    for:
      - jsonpath={.status.PostgresClusterStatus}=Running: cluster is {.status.PostgresClusterStatus}

  - kind: [OperatorConfiguration, PostgresTeam]
    source: [pkg/apis/acid.zalan.do/v1/operator_configuration_type.go, pkg/apis/acid.zalan.do/v1/postgres_team_type.go]
    doc: It exists.
    for: exists
