- kind: [Backup.velero.io, Restore.velero.io]
  cases:
    - {ready: Completed, finished: true, status: {phase: Completed, warnings: 2}}
    - {pending: InProgress, finished: false, status: {phase: InProgress}}
    - {pending: Finalizing, finished: false, status: {phase: Finalizing}}
    - {pending: Waiting, finished: false, status: {phase: WaitingForPluginOperationsPartiallyFailed}}
    - {pending: Finalizing, finished: false, status: {phase: FinalizingPartiallyFailed}}
    - {failed: PartiallyFailed, finished: true, status: {phase: PartiallyFailed, errors: 3}}
    - {failed: "Failed: bucket is full", finished: true, status: {phase: Failed, failureReason: bucket is full}}
    - {failed: no such location, finished: true, status: {phase: FailedValidation, validationErrors: [no such location]}}

- kind: Schedule.velero.io
  cases:
    - {ready: Enabled, status: {phase: Enabled}}
    - {pending: spec.paused, spec: {paused: true}, status: {phase: Enabled}}
    - {pending: spec.paused, spec: {paused: true}}
    - {provisional: six fields, status: {phase: FailedValidation, validationErrors: [six fields]}}

- kind: BackupStorageLocation.velero.io
  cases:
    - {ready: Available, status: {phase: Available}}
    - {pending: "Unavailable: access denied", status: {phase: Unavailable, message: access denied}}

- kind: VolumeSnapshotLocation.velero.io
  cases:
    - {ready: exists}
