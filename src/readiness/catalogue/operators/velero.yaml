operator: Velero
repository: vmware-tanzu/velero
groups: [velero.io]
rules:
  - kind: [Backup, Restore]
    source:
      - pkg/controller/backup_controller.go
      - pkg/controller/backup_finalizer_controller.go
      - pkg/controller/restore_controller.go
      - pkg/controller/restore_finalizer_controller.go
    doc: Completed. Fails on Failed, PartiallyFailed or FailedValidation.
    # FinalizingPartiallyFailed and the like cannot succeed either, but Velero is still at work on them.
    failOn:
      - jsonpath={.status.phase}=Failed|PartiallyFailed: &phase "phase is {.status.phase}: {.status.failureReason}"
      - &invalid {"jsonpath={.status.phase}=FailedValidation": "phase is FailedValidation: {.status.validationErrors[*]}"}
    for:
      - jsonpath={.status.phase}=Completed: *phase
    finishedOn:
      - jsonpath={.status.phase}=Completed|Failed|PartiallyFailed|FailedValidation: *phase

  - kind: Schedule
    source: pkg/controller/schedule_controller.go
    doc: Enabled and not paused. Fails† on FailedValidation.
    # There is no observed generation, so the phase may be that of the schedule before an edit.
    provisionalFailOn: [*invalid]
    pendingOn:
      - jsonpath={.spec.paused}=true: suspended by spec.paused
    for:
      - jsonpath={.status.phase}=Enabled: *phase

  - kind: BackupStorageLocation
    source: pkg/controller/backup_storage_location_controller.go
    doc: Available, as of its last validation.
    for:
      - jsonpath={.status.phase}=Available: "phase is {.status.phase}: {.status.message}"

  - kind: VolumeSnapshotLocation
    source: pkg/apis/velero/v1/volume_snapshot_location_type.go
    doc: It exists.
    # Its type has a phase, which nothing writes.
    for: exists
