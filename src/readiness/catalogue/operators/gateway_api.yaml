operator: Gateway API
repository: [kubernetes-sigs/gateway-api, nginx/nginx-gateway-fabric, envoyproxy/gateway]
groups: [gateway.networking.k8s.io, gateway.networking.x-k8s.io]
rules:
  # Each implementation writes these statuses, so the source is the contract that they are tested against.
  - kind: [GatewayClass, XMesh]
    source: [apis/v1/gatewayclass_types.go, apisx/v1alpha1/xmesh_types.go]
    doc: Accepted.
    for: condition=Accepted

  - kind: [Gateway, "*ListenerSet"]
    source: [apis/v1/gateway_types.go, apis/v1/listenerset_types.go]
    doc: Programmed, and no listener is refused, unresolved or in conflict.
    pendingOn: code=unsound_gateway
    for: condition=Programmed

  - kind: ["*Route", XBackend]
    source:
      - apis/v1/shared_types.go
      - apisx/v1alpha1/xbackend_types.go
      - internal/controller/status/prepare_requests.go
      - internal/provider/kubernetes/status.go
    doc: Accepted by every parent for this generation, with its references resolved.
    pendingOn: code=unaccepted_route
    for:
      - jsonpath={.status.parents}: accepted by every parent

  - kind: "*Policy"
    source: apis/v1/policy_types.go
    doc: Accepted by every gateway that reports on it, and by at least one.
    pendingOn: code=unaccepted_policy
    for:
      - jsonpath={.status.ancestors}: accepted by every gateway

  - kind: ReferenceGrant
    source: apis/v1beta1/referencegrant_types.go
    doc: It exists.
    for: exists
