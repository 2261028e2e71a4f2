---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-wave
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    team: shop
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: shop.rel-second
rules:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - cert-manager.io
  resourceNames:
  - acme
  resources:
  - clusterissuers
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    team: shop
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: shop.rel-second
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: shop.rel-second
subjects:
- kind: ServiceAccount
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-db-readygate
  namespace: shop
rules:
- apiGroups:
  - batch
  resourceNames:
  - rel-migrate-1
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
  name: rel-web-readygate
  namespace: shop
rules:
- apiGroups:
  - batch
  resourceNames:
  - rel-migrate-1
  resources:
  - jobs
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    team: shop
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: shop.rel-second
  namespace: data
rules:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - apps
  resourceNames:
  - postgres
  resources:
  - statefulsets
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    team: shop
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-second
  namespace: shop
rules:
- apiGroups:
  - ''
  resourceNames:
  - old
  resources:
  - configmaps
  verbs:
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - get
  - list
- apiGroups:
  - ''
  resourceNames:
  - old
  resources:
  - secrets
  verbs:
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - services
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - list
  - watch
- apiGroups:
  - batch
  resourceNames:
  - seed
  resources:
  - jobs
  verbs:
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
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
  name: rel-existing-readygate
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
  - web
  resources:
  - deployments
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-wave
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
  - batch
  resourceNames:
  - rel-migrate-1
  resources:
  - jobs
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
  name: rel-db-readygate
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-db-readygate
subjects:
- kind: ServiceAccount
  name: db
  namespace: shop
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
  annotations:
    team: shop
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: shop.rel-second
  namespace: data
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shop.rel-second
subjects:
- kind: ServiceAccount
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    team: shop
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-second
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-second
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
  name: rel-existing-readygate
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-existing-readygate
subjects:
- kind: ServiceAccount
  name: existing
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-wave
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rel-wave
subjects:
- kind: ServiceAccount
  name: rel-wave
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
        - kind: Job
          name: rel-migrate-1
    - name: WAIT_EXPLAIN
      value: off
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
    image: registry.example/readygate:0.1.0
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
  - env:
    - name: WAIT_FOR
      value: |-
        - apiVersion: apps/v1
          kind: StatefulSet
          minReplicas: 50%
          name: postgres
          namespace: data
        - kind:
          - deploy
          - svc
          minReplicas: "2"
          selector:
            app: api
            shard: "2"
            version: "1.10"
        - fieldSelector: status.phase!=Failed
          kind: Pod
          minObjects: "1"
          namespace: '*'
          sameNode: "true"
          selector:
            matchExpressions:
            - key: track
              operator: In
              values:
              - old
              - canary
            - key: held
              operator: DoesNotExist
            matchLabels:
              app: agent
        - assumeDoneAfter: "90"
          for: finished
          kind: job
          name: seed
        - for: deleted
          kind: cm,secret
          name: old
        - clusterScoped: "true"
          failOn:
          - condition=Stalled
          for:
          - exists
          - condition=Ready
          kind: clusterissuers.cert-manager.io
          name: acme
        - failOn: jsonpath={.fatal}
          for: jsonpath={.up}=true
          url: https://auth.internal/healthz
    - name: WAIT_EXPLAIN
      value: off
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
    - name: WAIT_LOG_LEVEL
      value: debug
    - name: SSL_CERT_FILE
      valueFrom:
        configMapKeyRef:
          key: path
          name: trust
    image: registry.example/readygate:0.1.0
    name: second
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
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: '-1'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-wave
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
            - kind: Job
              name: rel-migrate-1
        - name: WAIT_EXPLAIN
          value: pods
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
        image: registry.example/readygate:0.1.0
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
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: rel-wave
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync,PostSync,SyncFail,PreDelete,PostDelete
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded
    argocd.argoproj.io/sync-wave: '2'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-phases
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
            - kind: Deployment
              name: web
        - name: WAIT_EXPLAIN
          value: pods
        - name: WAIT_TIMEOUT
          value: never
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
        image: registry.example/readygate:0.1.0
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
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: existing
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '4'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-up
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '4'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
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
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - ''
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
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - list
  - watch
- apiGroups:
  - ''
  resourceNames:
  - old
  resources:
  - configmaps
  verbs:
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: '4'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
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
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
    helm.sh/hook-weight: '5'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-up
  namespace: shop
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations:
        consul.hashicorp.com/connect-inject: 'false'
        linkerd.io/inject: disabled
        note: gate
      labels:
        app.kubernetes.io/name: readygate
        kuma.io/sidecar-injection: disabled
        readygate/release: rel
        sidecar.istio.io/inject: 'true'
        team: shop
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: pool
                operator: Exists
      automountServiceAccountToken: true
      containers:
      - env:
        - name: WAIT_FOR
          value: |-
            - kind: all
              selector: app.kubernetes.io/instance=rel
        - name: WAIT_EXPLAIN
          value: logs
        - name: WAIT_TIMEOUT
          value: 2m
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
        - name: LITERAL
          value: $$(POD_NAME)
        - name: WAIT_FAIL_FAST
          value: 'false'
        - name: WAIT_LOG_FORMAT
          value: json
        - name: WAIT_NAMESPACE
          value: shop
        - name: WAIT_REPORT
          value: /out/report.json
        - name: WAIT_STABLE_FOR
          value: 5s
        - name: WAIT_WATCH_TIMEOUT
          value: '10'
        image: registry.example/readygate:0.1.0
        imagePullPolicy: Always
        name: readygate
        resources:
          limits:
            cpu: 100m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          runAsUser: 1337
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
      enableServiceLinks: false
      imagePullSecrets:
      - name: plain
      - name: mapped
      initContainers:
      - args:
        - delete
        - cm
        - old
        image: localhost/kubectl:test
        name: tidy
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
      nodeSelector:
        kubernetes.io/os: linux
      restartPolicy: Never
      securityContext:
        fsGroup: 2000
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: rel-up
      tolerations:
      - key: pool
        operator: Exists
      volumes:
      - emptyDir: {}
        name: out
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback,post-rollback,pre-delete,post-delete,test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
    helm.sh/hook-weight: '0'
  labels:
    app.kubernetes.io/name: readygate
    readygate/release: rel
  name: rel-long-namelong-namelong-namelong-namelong-namelong-41756df9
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
            - kind: Deployment
              name: web
        - name: WAIT_EXPLAIN
          value: pods
        - name: WAIT_TIMEOUT
          value: never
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
        image: registry.example/readygate:0.1.0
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
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: existing
