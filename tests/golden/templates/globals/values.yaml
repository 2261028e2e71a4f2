global:
  imageRegistry: mirror.example
  imagePullSecrets: [shared]
  readygate:
    image: {registry: registry.example, repository: readygate, tag: 0.2.0}
    timeout: 3m
    priorityClassName: high

probes:
  envFrom: [{secretRef: {name: db}}]
  targets:
    - job/{{ .Release.Name }}-migrate
    - postgres://app:${DB_PASSWORD}@${DB_HOST}/shop
    - url: https://auth.internal/health
      forAny: [status=200, body=UP]
      headers: {Authorization: "Bearer ${TOKEN}"}
      followRedirects: true
      caFile: /etc/tls/ca.crt

ruled:
  image: {repository: readygate, digest: "sha256:0123"}
  explain: off
  stableFor: 5s
  failStuckAfter: 1m
  labels: {team: shop}
  annotations: {note: gate}
  ttlSecondsAfterFinished: 600
  rules:
    - {kind: Service, for: exists}
    - kind: widgets.example.com
      forAny: ["jsonpath={.status.health}=green", "jsonpath={.status.replicas}>=2"]
      failOn: "jsonpath={.status.release}!={{ .Release.Name }}"
  targets:
    - deployment/web
    - service/web
    - widgets.example.com/main
    - {kind: Pod, name: agent, namespace: nodes}
    - {kind: ValidatingWebhookConfiguration, name: policy, for: serving}

short:
  targets:
    - deployment/{{ .Release.Name }}-web
