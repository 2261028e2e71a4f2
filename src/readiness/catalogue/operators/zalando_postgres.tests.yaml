- kind: postgresql.acid.zalan.do
  cases:
    - {ready: Running, status: {PostgresClusterStatus: Running}}
    - {pending: SyncFailed, status: {PostgresClusterStatus: SyncFailed}}
    - {failed: invalid, status: {PostgresClusterStatus: Invalid}}

- kind: [OperatorConfiguration.acid.zalan.do, PostgresTeam.acid.zalan.do]
  cases: [{ready: exists}]
