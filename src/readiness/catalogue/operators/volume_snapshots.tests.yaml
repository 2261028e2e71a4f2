- kind: [VolumeSnapshot.snapshot.storage.k8s.io, VolumeSnapshotContent.snapshot.storage.k8s.io,
    VolumeGroupSnapshot.groupsnapshot.storage.k8s.io, VolumeGroupSnapshotContent.groupsnapshot.storage.k8s.io]
  cases:
    - {ready: readyToUse is true, status: {readyToUse: true}}
    - {pending: "not ready to use: over quota", status: {readyToUse: false, error: {message: over quota}}}
    - {pending: "not reported yet: no class", status: {error: {message: no class}}}

- kind: [VolumeSnapshotClass.snapshot.storage.k8s.io, VolumeGroupSnapshotClass.groupsnapshot.storage.k8s.io]
  cases: [{ready: exists}]
