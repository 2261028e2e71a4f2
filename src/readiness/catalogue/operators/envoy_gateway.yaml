operator: Envoy Gateway
repository: envoyproxy/gateway
groups: [gateway.envoyproxy.io]
rules:
  - kind: "*Policy"
    source: [internal/gatewayapi/status/policy.go, internal/gatewayapi/status/envoypatchpolicy.go]
    doc: Accepted by every gateway for this generation, and Programmed where that is reported.
    pendingOn: code=unaccepted_policy
    for:
      - jsonpath={.status.ancestors[0]}: accepted by every gateway

  - kind: [EnvoyProxy, Backend, HTTPRouteFilter]
    source:
      - internal/gatewayapi/status/envoyproxy.go
      - internal/gatewayapi/status/backend.go
      - api/v1alpha1/httproutefilter_types.go
    doc: It exists, and is Accepted wherever that is reported.
    # These get a status only while something refers to them, and a filter never does.
    # A refused Backend has the condition Invalid=False, with Accepted as its reason.
    pendingOn:
      - condition=Accepted=False
      - condition=Invalid=False
      - code=refusing_ancestor
    for: exists
