operator: Rook
repository: rook/rook
groups: [ceph.rook.io]
rules:
  - kind: CephCluster
    source: [pkg/operator/ceph/controller/conditions.go, pkg/operator/ceph/cluster/cephstatus.go]
    doc: Phase Ready or Connected, on the image in the spec, and HEALTH_OK. To accept warnings, wait for
      `jsonpath={.status.phase}=Ready` and `jsonpath={.status.ceph.health}!=HEALTH_ERR`.
    pendingOn:
      - jsonpath={.status.version.image}!={.spec.cephVersion.image}: "{.status.version.image} is running, not {.spec.cephVersion.image}"
    # The Ready condition stays True for ever once the cluster is made, and Ceph's health is written apart from both.
    for:
      - jsonpath={.status.phase}=Ready|Connected: &phase "phase is {.status.phase}: {.status.message}"
    forAny:
      - jsonpath={.status.ceph.health}=HEALTH_OK: "health is {.status.ceph.health}: {.status.ceph.details.*.message}"
      - jsonpath={.spec.healthCheck.daemonHealth.status.disabled}=true: its health is not checked

  - kind: CephCOSIDriver
    source: pkg/operator/ceph/object/cosi/controller.go
    doc: It exists.
    for: exists

  - kind: "*"
    source: [pkg/operator/ceph/pool/controller.go, pkg/operator/ceph/file/status.go, pkg/operator/ceph/object/status.go]
    doc: Phase Ready.
    # Failure and ReconcileFailed are retried.
    for:
      - jsonpath={.status.phase}=Ready: *phase
