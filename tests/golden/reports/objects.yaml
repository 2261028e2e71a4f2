--- {apiVersion: v1, kind: Namespace, metadata: {name: shop}, status: {phase: Active}}
--- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, status: {phase: Pending}}
--- {apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: shop},
     status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}}
