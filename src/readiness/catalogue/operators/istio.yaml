operator: Istio
repository: istio/istio
groups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io]
rules:
  - kind: "*"
    source:
      - pkg/config/analysis/incluster/controller.go
      - pilot/pkg/model/service.go
      - pilot/pkg/serviceregistry/ambient/policies.go
      - pilot/pkg/autoregistration/internal/health/controller.go
    doc: It exists, with no error from Istio's analysis, no missing waypoint and no failed health check.
    # The status is empty unless analysis, ambient mode or health checks are on. ZtunnelAccepted and WaypointMissing do
    # not count, since they also object to configuration that is meant for sidecars.
    pendingOn:
      - jsonpath={.status.validationMessages[?(@.level=="ERROR")]}:
          "Istio's analysis reports {.status.validationMessages[?(@.level=='ERROR')].type.code}"
      - condition=istio.io/WaypointBound=False
      - condition=Healthy=False
      - code=unbound_policy
    for: exists
