# Argo CD sync waves: `db` in wave 0, a gate in wave 1, and `web` in wave 2, once the Service `db` has an endpoint.
# The gate is a Sync hook, since a PostSync hook would run after every wave. Its account and Role are hooks in the
# same wave, where Argo CD's order by kind puts them before the Job.
# After changing WAIT_FOR, get the new rules from `readygate rbac --service-account wait-db`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
  annotations:
    argocd.argoproj.io/sync-wave: "0"
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: db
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
---
apiVersion: v1
kind: Service
metadata:
  name: db
  annotations:
    argocd.argoproj.io/sync-wave: "0"
spec:
  selector: {app: db}
  ports:
    - {port: 8080}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: wait-db
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wait-db
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: "1"
rules:
  - {apiGroups: [""], resources: [services], resourceNames: [db], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list]} # To say why a target is not ready.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wait-db
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: "1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wait-db}
subjects:
  - {kind: ServiceAccount, name: wait-db}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: wait-db
  labels: {app.kubernetes.io/name: readygate} # So that another gate's `all` does not wait for this one.
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: "1"
spec:
  backoffLimit: 0
  template:
    metadata:
      # A mesh's sidecar would keep the Job from ending.
      labels: {sidecar.istio.io/inject: "false", kuma.io/sidecar-injection: disabled}
      annotations: {linkerd.io/inject: disabled, consul.hashicorp.com/connect-inject: "false"}
    spec:
      restartPolicy: Never
      serviceAccountName: wait-db
      containers:
        - name: readygate
          image: localhost/readygate:dev # None is published yet: docs/image.md shows how to push your own.
          env:
            - name: WAIT_FOR
              value: |
                service/db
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    argocd.argoproj.io/sync-wave: "2"
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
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
