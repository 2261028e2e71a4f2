# An init container: `web` starts only after the Job `migrate` has succeeded and the Service `db` has an endpoint.
# Give that Job no TTL, or a Pod that starts after its removal will wait in vain.
# After changing WAIT_FOR, get the new rules from `readygate rbac --service-account web`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: web
rules:
  - {apiGroups: [batch], resources: [jobs], resourceNames: [migrate], verbs: [list, watch]}
  - {apiGroups: [""], resources: [services], resourceNames: [db], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects:
  - {kind: ServiceAccount, name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: web
      initContainers:
        - name: readygate
          image: localhost/readygate:dev # None is published yet: docs/image.md shows how to push your own.
          env:
            - name: WAIT_FOR
              value: |
                job/migrate
                service/db
            - {name: WAIT_EXPLAIN, value: "off"} # The application shares this account, so ask for less.
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
      terminationGracePeriodSeconds: 2
      containers:
        - name: web
          image: busybox:1.37 # A stand-in for yours.
          command: [busybox, httpd, -f, -p, "8080"]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 65534
            seccompProfile: {type: RuntimeDefault}
