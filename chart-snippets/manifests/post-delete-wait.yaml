# `helm uninstall` returns only when the Pods labelled app=web are gone.
# Copy this into a chart's templates/. The account and its Role weigh less than the Job, so they exist first.
# After changing WAIT_FOR, get the new rules from `readygate rbac --service-account wait-gone`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: wait-gone
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: "-1"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wait-gone
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: "-1"
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [get]} # To recognise its own Pod.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wait-gone
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wait-gone}
subjects:
  - {kind: ServiceAccount, name: wait-gone}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: wait-gone
  labels: {app.kubernetes.io/name: readygate} # So that another gate's `all` does not wait for this one.
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: "0"
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    metadata:
      # A mesh's sidecar would keep the Job from ending.
      labels: {sidecar.istio.io/inject: "false", kuma.io/sidecar-injection: disabled}
      annotations: {linkerd.io/inject: disabled, consul.hashicorp.com/connect-inject: "false"}
    spec:
      restartPolicy: Never
      serviceAccountName: wait-gone
      containers:
        - name: readygate
          image: localhost/readygate:dev # None is published yet: docs/image.md shows how to push your own.
          env:
            - name: WAIT_FOR
              value: |
                pod -l app=web --for=deleted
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
