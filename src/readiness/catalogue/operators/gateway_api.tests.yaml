- kind: [GatewayClass.gateway.networking.k8s.io, XMesh.gateway.networking.x-k8s.io]
  cases:
    - {ready: Accepted, status: {conditions: [Accepted=True]}}
    - {pending: Unknown, status: {conditions: [Accepted=Unknown/Pending]}}

- kind: [Gateway.gateway.networking.k8s.io, ListenerSet.gateway.networking.k8s.io, XListenerSet.gateway.networking.x-k8s.io]
  object: {status: {conditions: [Accepted=True, Programmed=True], listeners: [{name: web, conditions: [Conflicted=False]}]}}
  cases:
    - {ready: Programmed}
    - {pending: no Programmed condition, status: {conditions: [Accepted=True]}}
    - {pending: Accepted is False, status: {conditions: [Accepted=False, Programmed=True]}}
    - {pending: "listener tls: ResolvedRefs", status: {listeners: [{name: tls, conditions: [ResolvedRefs=False]}]}}
    - {pending: "listener tls: Conflicted", status: {listeners: [{name: tls, conditions: [Conflicted=True]}]}}

- kind: [HTTPRoute.gateway.networking.k8s.io, GRPCRoute.gateway.networking.k8s.io, TCPRoute.gateway.networking.k8s.io]
  object:
    metadata: {namespace: shop, generation: 4}
    spec: {parentRefs: [{name: a}]}
    status: {parents: [&accepts {parentRef: {name: a, namespace: shop}, conditions: [Accepted=True@4]}]}
  cases:
    - {ready: accepted by every parent}
    - {ready: accepted, status: {parents: [{parentRef: {name: gone}}, *accepts]}}
    - {ready: accepted, spec: {parentRefs: null}}
    - {ready: accepted, status: {parents: [{parentRef: {name: a, sectionName: http}, conditions: [Accepted=True@4]}]}}
    - {pending: before the last change, status: {parents: [&old {parentRef: {name: a, sectionName: http}, conditions: [Accepted=True@3]}]}}
    - {ready: accepted, status: {parents: [*old, *accepts]}}
    - ready: accepted
      spec: {parentRefs: [{name: a, port: 443}]}
      status: {parents: [&left {parentRef: {name: a}, conditions: [Accepted=True@3]}, {parentRef: {name: a, port: 443}, conditions: [Accepted=True@4]}]}
    - {ready: accepted, status: {parents: [*left, *accepts]}}
    - {pending: Accepted is False, status: {parents: [*accepts, &refuses {parentRef: {name: a}, conditions: [Accepted=False@4]}]}}
    - {pending: Accepted is False, status: {parents: [{parentRef: {name: a, sectionName: http}, conditions: [Accepted=True@4]}, *refuses]}}
    - {pending: "a: has not seen", spec: {parentRefs: [{name: a, sectionName: https}]}, status: {parents: [*old]}}
    - {pending: "a: has not seen", spec: {parentRefs: [{name: a, namespace: edge}]}}
    - {pending: "a: has not seen", spec: {parentRefs: [{name: a, sectionName: https}]}}
    - {pending: "b: has not seen", spec: {parentRefs: [{name: a}, {name: b}]}}
    - {pending: no parent, spec: {parentRefs: null}, status: {parents: []}}
    - {pending: before the last change, metadata: {generation: 5}}
    - {pending: BackendNotFound, status: {parents: [{parentRef: {name: a}, conditions: [Accepted=True, ResolvedRefs=False/BackendNotFound]}]}}
    - {pending: PartiallyInvalid, status: {parents: [{parentRef: {name: a}, conditions: [Accepted=True, PartiallyInvalid=True]}]}}

- kind: XBackend.gateway.networking.x-k8s.io
  cases:
    - {ready: accepted, status: {parents: [{conditions: [Accepted=True]}]}}
    - {pending: no parent}

- kind: [BackendTLSPolicy.gateway.networking.k8s.io, XBackendTrafficPolicy.gateway.networking.x-k8s.io]
  cases:
    - {ready: accepted, status: {ancestors: [{conditions: [Accepted=True]}]}}
    - {pending: no gateway}
    - pending: "b: Accepted is False"
      status: {ancestors: [{conditions: [Accepted=True]}, {ancestorRef: {name: b}, conditions: [Accepted=False]}]}

- kind: ReferenceGrant.gateway.networking.k8s.io
  cases: [{ready: exists}]
