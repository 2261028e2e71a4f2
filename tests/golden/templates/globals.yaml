---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-test
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-web-readygate
  namespace: shop
rules:
- apiGroups:
  - batch
  resourceNames:
  - rel-migrate
  resources:
  - jobs
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-test
  namespace: shop
rules:
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - apps
  resourceNames:
  - rel-web
  resources:
  - deployments
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-web-readygate
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-web-readygate
subjects:
- kind: ServiceAccount
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-test
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-test
subjects:
- kind: ServiceAccount
  name: rel-test
  namespace: shop
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - image: localhost/app:test
    name: web
  initContainers:
  - env:
    - name: WAIT_FOR
      value: |-
        - kind: job
          name: rel-migrate
        - url: postgres://app:$${DB_PASSWORD}@$${DB_HOST}/shop
        - caFile: /etc/tls/ca.crt
          followRedirects: "true"
          forAny:
          - status=200
          - body=UP
          headers:
            Authorization: Bearer $${TOKEN}
          url: https://auth.internal/health
    - name: WAIT_EXPLAIN
      value: off
    - name: WAIT_TIMEOUT
      value: 3m
    - name: NODE_NAME
      valueFrom:
        fieldRef:
          fieldPath: spec.nodeName
    - name: POD_NAME
      valueFrom:
        fieldRef:
          fieldPath: metadata.name
    - name: POD_NAMESPACE
      valueFrom:
        fieldRef:
          fieldPath: metadata.namespace
    envFrom:
    - secretRef:
        name: db
    image: mirror.example/readygate:0.2.0
    name: readygate
    resources:
      limits:
        memory: 64Mi
      requests:
        cpu: 10m
        memory: 16Mi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
      runAsNonRoot: true
      seccompProfile:
        type: RuntimeDefault
    terminationMessagePolicy: FallbackToLogsOnError
  serviceAccountName: web
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: rel-up
  namespace: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    helm.sh/hook: pre-rollback,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-101'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-why
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: shop.rel-up
rules:
- apiGroups:
  - ''
  resources:
  - services
  verbs:
  - get
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - policy
  resources:
  - validatingwebhookconfigurations
  verbs:
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: shop.rel-up
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: shop.rel-up
subjects:
- kind: ServiceAccount
  name: rel-up
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: shop.rel-up
  namespace: nodes
rules:
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - ''
  resourceNames:
  - agent
  resources:
  - pods
  verbs:
  - watch
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: rel-up
  namespace: shop
rules:
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - ''
  resourceNames:
  - web
  resources:
  - services
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - list
- apiGroups:
  - apps
  resourceNames:
  - web
  resources:
  - deployments
  verbs:
  - watch
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - list
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - list
- apiGroups:
  - example.com
  resourceNames:
  - main
  resources:
  - widgets
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    helm.sh/hook: pre-rollback,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-101'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-why
  namespace: shop
rules:
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - apps
  resourceNames:
  - rel-web
  resources:
  - deployments
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: shop.rel-up
  namespace: nodes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shop.rel-up
subjects:
- kind: ServiceAccount
  name: rel-up
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: rel-up
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-up
subjects:
- kind: ServiceAccount
  name: rel-up
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    helm.sh/hook: pre-rollback,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '-101'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-why
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-why
subjects:
- kind: ServiceAccount
  name: rel-why
  namespace: shop
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    consul.hashicorp.com/connect-inject: 'false'
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
    linkerd.io/inject: disabled
  labels:
    app.kubernetes.io/name: readygate
    kuma.io/sidecar-injection: disabled
    readygate/release: rel
    sidecar.istio.io/inject: 'false'
  name: rel-test
  namespace: shop
spec:
  automountServiceAccountToken: true
  containers:
  - env:
    - name: WAIT_FOR
      value: |-
        - kind: deployment
          name: rel-web
    - name: WAIT_EXPLAIN
      value: pods
    - name: WAIT_TIMEOUT
      value: 3m
    - name: NODE_NAME
      valueFrom:
        fieldRef:
          fieldPath: spec.nodeName
    - name: POD_NAME
      valueFrom:
        fieldRef:
          fieldPath: metadata.name
    - name: POD_NAMESPACE
      valueFrom:
        fieldRef:
          fieldPath: metadata.namespace
    image: mirror.example/readygate:0.2.0
    name: readygate
    resources:
      limits:
        memory: 64Mi
      requests:
        cpu: 10m
        memory: 16Mi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
      runAsNonRoot: true
      seccompProfile:
        type: RuntimeDefault
    terminationMessagePolicy: FallbackToLogsOnError
  enableServiceLinks: false
  imagePullSecrets:
  - name: shared
  priorityClassName: high
  restartPolicy: Never
  securityContext:
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
  serviceAccountName: rel-test
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
    helm.sh/hook-weight: '0'
    note: gate
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
    team: shop
  name: rel-up
  namespace: shop
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations:
        consul.hashicorp.com/connect-inject: 'false'
        linkerd.io/inject: disabled
      labels:
        app.kubernetes.io/name: readygate
        kuma.io/sidecar-injection: disabled
        readygate/release: rel
        sidecar.istio.io/inject: 'false'
    spec:
      automountServiceAccountToken: true
      containers:
      - env:
        - name: WAIT_FOR
          value: |-
            - kind: deployment
              name: web
            - kind: service
              name: web
            - kind: widgets.example.com
              name: main
            - kind: Pod
              name: agent
              namespace: nodes
            - for: serving
              kind: ValidatingWebhookConfiguration
              name: policy
        - name: WAIT_RULES
          value: |-
            - for: exists
              kind: Service
            - failOn: jsonpath={.status.release}!=rel
              forAny:
              - jsonpath={.status.health}=green
              - jsonpath={.status.replicas}>=2
              kind: widgets.example.com
        - name: WAIT_EXPLAIN
          value: off
        - name: WAIT_FAIL_STUCK_AFTER
          value: 1m
        - name: WAIT_STABLE_FOR
          value: 5s
        - name: WAIT_TIMEOUT
          value: 3m
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        image: mirror.example/readygate@sha256:0123
        name: readygate
        resources:
          limits:
            memory: 64Mi
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      imagePullSecrets:
      - name: shared
      priorityClassName: high
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: rel-up
  ttlSecondsAfterFinished: 600
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    helm.sh/hook: pre-rollback,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed,hook-succeeded
    helm.sh/hook-weight: '-100'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-why
  namespace: shop
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations:
        consul.hashicorp.com/connect-inject: 'false'
        linkerd.io/inject: disabled
      labels:
        app.kubernetes.io/name: readygate
        kuma.io/sidecar-injection: disabled
        readygate/release: rel
        sidecar.istio.io/inject: 'false'
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - diagnose
        env:
        - name: WAIT_FOR
          value: |-
            - kind: deployment
              name: rel-web
        - name: WAIT_EXPLAIN
          value: pods
        - name: WAIT_TIMEOUT
          value: 3m
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        image: mirror.example/readygate:0.2.0
        name: readygate
        resources:
          limits:
            memory: 64Mi
          requests:
            cpu: 10m
            memory: 16Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      imagePullSecrets:
      - name: shared
      priorityClassName: high
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: rel-why
