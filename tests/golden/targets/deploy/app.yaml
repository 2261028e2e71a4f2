apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: web}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {tier: web}}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec: {type: ExternalName, externalName: db.example}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: skipped, annotations: {readygate/skip: "true"}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: data
  annotations:
    readygate/for: |
      ready
      jsonpath={.status.replicas}>=2
    readygate/for-any: |
      condition=Primary
      condition=Standby
    readygate/fail-on: condition=Broken
