operator: Volume snapshots
repository: kubernetes-csi/external-snapshotter
groups: [snapshot.storage.k8s.io, groupsnapshot.storage.k8s.io]
rules:
  - kind: [VolumeSnapshot, VolumeSnapshotContent, VolumeGroupSnapshot, VolumeGroupSnapshotContent]
    source: [pkg/common-controller/snapshot_controller.go, pkg/sidecar-controller/snapshot_controller.go]
    doc: "`readyToUse`. An error is only a reason to wait, since the controller keeps trying."
    pendingOn:
      - jsonpath={.status.readyToUse}=false: "not ready to use: {.status.error.message}"
    for:
      - jsonpath={.status.readyToUse}=true: "readyToUse is {.status.readyToUse}: {.status.error.message}"

  - kind: [VolumeSnapshotClass, VolumeGroupSnapshotClass]
    source: [client/apis/volumesnapshot/v1/types.go, client/apis/volumegroupsnapshot/v1/types.go]
    doc: It exists.
    for: exists
