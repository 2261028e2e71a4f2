plain: &plain
  image: &image registry.example/readygate:0.1.0
  targets:
    - {kind: Job, name: "{{ .Release.Name }}-migrate-{{ .Release.Revision }}"}

db:
  gate: *plain

disabled:
  enabled: false

everyTarget:
  image: *image
  explain: off
  env:
    - {name: WAIT_LOG_LEVEL, value: debug}
    - {name: SSL_CERT_FILE, valueFrom: {configMapKeyRef: {name: trust, key: path}}}
  targets:
    - {kind: StatefulSet, apiVersion: apps/v1, name: postgres, namespace: data, minReplicas: 50%}
    - {kind: [deploy, svc], selector: {app: api, version: "1.10", shard: 2}, minReplicas: 2}
    - kind: Pod
      selector:
        matchLabels: {app: agent}
        matchExpressions: [{key: track, operator: In, values: [old, canary]}, {key: held, operator: DoesNotExist}]
      fieldSelector: status.phase!=Failed
      namespace: "*"
      sameNode: true
      minObjects: 1
    - {KIND: job, name: seed, for: finished, assumeDoneAfter: 90}
    - {kind: "cm,secret", name: old, for: deleted}
    - kind: clusterissuers.cert-manager.io
      name: acme
      clusterScoped: true
      for: [exists, condition=Ready]
      failOn: [condition=Stalled]
    - {url: "https://auth.internal/healthz", for: "jsonpath={.up}=true", failOn: "jsonpath={.fatal}"}

everyKey:
  enabled: true
  targets:
    - {kind: all, selector: "app.kubernetes.io/instance={{ .Release.Name }}"}
  timeout: 2m
  explain: logs
  image: *image
  imagePullPolicy: Always
  env:
    WAIT_NAMESPACE: shop
    WAIT_WATCH_TIMEOUT: 10
    WAIT_STABLE_FOR: 5s
    WAIT_FAIL_FAST: false
    WAIT_REPORT: /out/report.json
    WAIT_LOG_FORMAT: json
    LITERAL: $(POD_NAME)
  resources: {limits: {cpu: 100m, memory: 32Mi}}
  securityContext: {runAsUser: 1337}
  volumeMounts: [{name: out, mountPath: /out}]
  podLabels: {team: shop, sidecar.istio.io/inject: "true"}
  podAnnotations: {note: gate}
  podSecurityContext: {fsGroup: 2000}
  imagePullSecrets: [plain, {name: mapped}]
  nodeSelector: {kubernetes.io/os: linux}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: Exists}]}]
  tolerations: [{key: pool, operator: Exists}]
  volumes: [{name: out, emptyDir: {}}]
  initContainers: [{name: tidy, image: localhost/kubectl:test, args: [delete, cm, old]}]
  extraRules: [{apiGroups: [""], resources: [configmaps], resourceNames: [old], verbs: [delete]}]

ownAccount:
  image: *image
  serviceAccount: existing
  timeout: never
  targets:
    - {kind: Deployment, name: web}
