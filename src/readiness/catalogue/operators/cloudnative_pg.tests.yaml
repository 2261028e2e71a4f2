- kind: Cluster.postgresql.cnpg.io
  object:
    spec: {instances: 2, imageName: "pg:16.4"}
    status: {phase: Cluster in healthy state, image: "pg:16.4", instances: 2, readyInstances: 2, currentPrimary: db-1, targetPrimary: db-1, conditions: [Ready=True]}
  cases:
    - {ready: 2 of 2 instances ready, replicas: [2, 2]}
    - {ready: 2 of 2, metadata: {annotations: {cnpg.io/hibernation: "off", cnpg.io/fencedInstances: "[]"}}}
    - {pending: 0 of 2, replicas: [0, 2], status: {readyInstances: null}}
    - {pending: 2 of 3, spec: {instances: 3}}
    - {pending: scaling down, spec: {instances: 1}}
    - {pending: "pg:16.4, not pg:16.5", spec: {imageName: "pg:16.5"}}
    - {pending: "16, not 17", spec: {imageName: null, imageCatalogRef: {major: 17}}, status: {pgDataImageInfo: {majorVersion: 16}}}
    - {pending: switching over to db-2, status: {targetPrimary: db-2}}
    - {pending: "Upgrading cluster: new image", status: {phase: Upgrading cluster, phaseReason: new image}}
    - {pending: Ready is False, status: {conditions: [Ready=False]}}
    - {pending: hibernated, metadata: {annotations: {cnpg.io/hibernation: "on"}}}
    - {pending: disabled, metadata: {annotations: {cnpg.io/reconciliationLoop: disabled}}}
    - {pending: fenced, metadata: {annotations: {cnpg.io/fencedInstances: '["db-2"]'}}}
    - {provisional: unrecoverable, status: {phase: Cluster is unrecoverable and needs manual intervention}}

- kind: Pooler.postgresql.cnpg.io
  object: {spec: {instances: 2}, status: {phase: active, instances: 2}}
  cases:
    - {ready: does not say whether they are ready}
    - {ready: Pods are created, status: {phase: null}}
    - {pending: 0 Pods are created, status: {instances: null}}
    - {pending: 3 Pods are created, status: {instances: 3}}
    - {pending: paused, spec: {pgbouncer: {paused: true}}}
    - {pending: "inactive: no cluster", status: {phase: inactive, phaseReason: no cluster}}

- kind: [Database.postgresql.cnpg.io, DatabaseRole.postgresql.cnpg.io, Publication.postgresql.cnpg.io, Subscription.postgresql.cnpg.io]
  object: {metadata: {generation: 2}, status: {observedGeneration: 2, applied: true}}
  cases:
    - {ready: applied}
    - {pending: "generation 3 is not applied yet: no such role", metadata: {generation: 3}, status: {applied: false, message: no such role}}
    - {pending: not applied, status: {observedGeneration: null, applied: false}}
    - {pending: "not applied: a replica cluster", status: {applied: null, message: a replica cluster}}

- kind: Backup.postgresql.cnpg.io
  cases:
    - {ready: completed, finished: true, status: {phase: completed}}
    - {pending: walArchivingFailing, finished: false, status: {phase: walArchivingFailing}}
    - {failed: "failed: no bucket", finished: true, status: {phase: failed, error: no bucket}}

- kind: ScheduledBackup.postgresql.cnpg.io
  cases:
    - {ready: exists, status: {lastCheckTime: today}}
    - {pending: suspended, spec: {suspend: true}}
    - {pending: bad schedule, status: {error: bad schedule}}

- kind: [ImageCatalog.postgresql.cnpg.io, ClusterImageCatalog.postgresql.cnpg.io, ObjectStore.barmancloud.cnpg.io]
  cases: [{ready: exists}]
