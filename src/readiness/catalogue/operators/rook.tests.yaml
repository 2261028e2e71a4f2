- kind: CephCluster.ceph.rook.io
  object:
    metadata: {generation: 3}
    spec: {cephVersion: {image: "ceph:v19"}}
    status: {observedGeneration: 3, phase: Ready, version: {image: "ceph:v19"}, ceph: {health: HEALTH_OK}, conditions: [Ready=True]}
  cases:
    - {ready: HEALTH_OK}
    - {ready: Connected, spec: {cephVersion: null}, status: {observedGeneration: null, phase: Connected, conditions: [Connected=True]}}
    - {pending: "HEALTH_WARN: 1 osds down", status: {ceph: {health: HEALTH_WARN, details: {OSD_DOWN: {message: 1 osds down}}}}}
    - {pending: HEALTH_ERR, status: {ceph: {health: HEALTH_ERR}}}
    - {pending: health is not reported, status: {ceph: null}}
    - {ready: not checked, spec: {healthCheck: {daemonHealth: {status: {disabled: true}}}}, status: {ceph: null}}
    - {pending: "Progressing: mons", status: {phase: Progressing, message: mons}}
    - {pending: "ceph:v18 is running", status: {version: {image: "ceph:v18"}}}
    - {pending: generation, metadata: {generation: 4}}

- kind: CephCOSIDriver.ceph.rook.io
  cases:
    - {ready: exists}

- kind:
    - CephBlockPool.ceph.rook.io
    - CephFilesystem.ceph.rook.io
    - CephFilesystemSubVolumeGroup.ceph.rook.io
    - CephObjectStore.ceph.rook.io
    - CephObjectStoreUser.ceph.rook.io
    - CephNFS.ceph.rook.io
  object:
    metadata: {generation: 2}
    status: {observedGeneration: 2, phase: Ready}
  cases:
    - {ready: phase is Ready}
    - {pending: Failure, status: {phase: Failure}}
    - {pending: generation, metadata: {generation: 3}}
