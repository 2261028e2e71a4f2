- kind: Grafana.grafana.integreatly.org
  object:
    metadata: {generation: 5}
    spec: {version: 12.1.0}
    status: {stage: complete, stageStatus: success, version: 12.1.0, replicas: 1, conditions: [GrafanaReady=True@5]}
  cases:
    - {ready: success}
    - {ready: success, status: {conditions: null}}
    - {pending: generation, metadata: {generation: 6}}
    - {pending: "failed: cannot log in", status: {stageStatus: failed, lastMessage: cannot log in, conditions: null}}
    - {pending: stage is deployment, status: {stage: deployment}}
    - {pending: suspended, spec: {suspend: true}, status: {conditions: [Suspended=True@5]}}
    - {pending: "12.0.2 is running, not 12.1.0", status: {version: 12.0.2}}
    - {ready: success, status: {version: 12.0.2, replicas: null}}
    - {ready: success, spec: {version: 12.1.0-ubuntu}, status: {version: 12.1.0+security-01}}
    - {ready: success, spec: {version: latest}}
    - {ready: success, spec: {version: "12.1"}}
    - {ready: success, spec: {version: "mirror.test/grafana:11.6.0"}}
    - ready: success
      spec: {version: 11.6.0, deployment: {spec: {template: {spec: {containers: [{name: grafana, image: "ours:1"}]}}}}}

- kind: GrafanaNotificationPolicyRoute.grafana.integreatly.org
  cases:
    - {ready: exists}
    - {pending: FieldsMutuallyExclusive, status: {conditions: [InvalidSpec=True/FieldsMutuallyExclusive]}}

- kind: GrafanaDashboard.grafana.integreatly.org
  object:
    metadata: {generation: 2}
    status: {conditions: [DashboardSynchronized=True/ApplySuccessful@2]}
  cases:
    - {ready: synchronized}
    - {pending: generation, metadata: {generation: 3}}
    - {pending: ApplyFailed, status: {conditions: [DashboardSynchronized=False/ApplyFailed@2]}}
    - {pending: NoMatchingInstance, status: {conditions: [NoMatchingInstance=True/EmptyAPIReply@2]}}
    - {pending: InvalidSpec, status: {conditions: [InvalidSpec=True@2]}}
    - {pending: Suspended, status: {conditions: [Suspended=True@2]}}
    - {pending: NoMatchingFolder, status: {conditions: [DashboardSynchronized=True@2, NoMatchingFolder=True@2]}}
    # The edit that removed the folder's name leaves the complaint behind.
    - {ready: synchronized, status: {conditions: [DashboardSynchronized=True/ApplySuccessful@2, NoMatchingFolder=True@1]}}
    - {pending: not synchronized, status: {hash: 5e1f, conditions: null}}

- kind: GrafanaDatasource.grafana.integreatly.org
  object: {status: {hash: 5e1f}}
  cases:
    - {ready: hash is 5e1f}
    - {ready: every instance, status: {conditions: [DatasourceSynchronized=True]}}
    - {pending: ApplyFailed, status: {conditions: [DatasourceSynchronized=False/ApplyFailed]}}
    - {pending: no instance, status: {NoMatchingInstances: true}}
    - {pending: bad gateway, status: {lastMessage: bad gateway}}
    - {pending: not reported, status: {hash: null, uid: metrics}}

- kind: GrafanaAlertRuleGroup.grafana.integreatly.org
  cases:
    - {ready: synchronized, status: {conditions: [AlertGroupSynchronized=True]}}

- kind: GrafanaFolder.grafana.integreatly.org
  object:
    metadata: {generation: 2}
  cases:
    - {ready: synchronized, status: {conditions: [FolderUIDMismatch=False@2, FolderSynchronized=True@2]}}
    - {pending: before the last change, status: {conditions: [FolderUIDMismatch=False@2, FolderSynchronized=True@1]}}
