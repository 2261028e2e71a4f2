operator: CloudNativePG
repository: [cloudnative-pg/cloudnative-pg, cloudnative-pg/plugin-barman-cloud]
groups: [postgresql.cnpg.io, barmancloud.cnpg.io]
rules:
  # Its Ready condition stays True through hibernation, and it has no observed generation.
  - kind: Cluster
    source: [internal/controller/cluster_controller.go, internal/controller/cluster_image.go, pkg/resources/status/transactions.go]
    doc: In the healthy phase, on the image in the spec, with all instances ready. It is not hibernated or fenced, and
      reconciliation is on. Fails† when it is unrecoverable.
    provisionalFailOn: code=unrecoverable
    pendingOn:
      - jsonpath={.metadata.annotations.cnpg\.io/hibernation}=on: hibernated
      - jsonpath={.metadata.annotations.cnpg\.io/reconciliationLoop}=disabled: reconciliation is disabled
      - jsonpath={.metadata.annotations.cnpg\.io/fencedInstances}!=[]: 'fenced: {.metadata.annotations.cnpg\.io/fencedInstances}'
      - jsonpath={.status.phase}!=Cluster in healthy state: &phase "{.status.phase}: {.status.phaseReason}"
      - condition=Ready=False|Unknown
      - jsonpath={.status.image}!={.spec.imageName}: the image is {.status.image}, not {.spec.imageName}
      - jsonpath={.status.pgDataImageInfo.majorVersion}!={.spec.imageCatalogRef.major}: the data is of PostgreSQL {.status.pgDataImageInfo.majorVersion}, not {.spec.imageCatalogRef.major}
      - jsonpath={.status.currentPrimary}!={.status.targetPrimary}: switching over to {.status.targetPrimary}
      - jsonpath={.status.instances}>{.spec.instances}: scaling down from {.status.instances} instances to {.spec.instances}
    for:
      - jsonpath={.status.phase}=Cluster in healthy state: phase is {.status.phase}
    replicas: {available: .status.readyInstances, desired: .spec.instances, noun: instances ready}

  # `active` means only that the image is known, and older releases have no phase.
  - kind: Pooler
    source: internal/controller/pooler_status.go
    doc: It is not paused, and all its Pods are created. The status does not say whether they are ready; wait for its
      Deployment or Service to know.
    pendingOn:
      - jsonpath={.spec.pgbouncer.paused}=true: PgBouncer is paused
      - jsonpath={.status.phase}!=active: "phase is {.status.phase}: {.status.phaseReason}"
      - code=pooler_short
    for:
      - jsonpath={.status}: its Pods are created; the status does not say whether they are ready

  - kind: [Database, DatabaseRole, Publication, Subscription]
    source:
      - api/v1/database_funcs.go
      - internal/management/controller/database_controller.go
      - internal/management/controller/databaserole_controller.go
      - internal/management/controller/publication_controller.go
      - internal/management/controller/subscription_controller.go
    doc: Applied.
    staleOn:
      # The generation is recorded only once it is applied, so the message is the real news.
      - jsonpath={.status.observedGeneration}<{.metadata.generation}: "generation {.metadata.generation} is not applied yet: {.status.message}"
    pendingOn:
      - jsonpath={.status.applied}=false: &unapplied "not applied: {.status.message}"
      - jsonpath={.status.message}: *unapplied
    for:
      - jsonpath={.status.applied}=true: applied is {.status.applied}

  - kind: Backup
    source: internal/controller/backup_controller.go
    doc: Completed. Fails when it has failed, since a backup is never tried again.
    failOn:
      - jsonpath={.status.phase}=failed: &backup "phase is {.status.phase}: {.status.error}"
    for:
      - jsonpath={.status.phase}=completed: *backup
    finishedOn:
      - jsonpath={.status.phase}=completed|failed: "{.status.phase}"

  - kind: ScheduledBackup
    source: internal/controller/scheduledbackup_controller.go
    doc: It exists, is not suspended, and reports no error.
    pendingOn:
      - jsonpath={.spec.suspend}=true: suspended by spec.suspend
      - jsonpath={.status.error}: "{.status.error}"
    for: exists

  # An ObjectStore's status only lists recovery windows, once there are backups.
  - kind: [ImageCatalog, ClusterImageCatalog, ObjectStore]
    source: [api/v1/imagecatalog_types.go, api/v1/clusterimagecatalog_types.go, api/v1/objectstore_types.go]
    doc: It exists.
    for: exists
