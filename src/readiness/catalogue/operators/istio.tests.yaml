- kind:
    - VirtualService.networking.istio.io
    - DestinationRule.networking.istio.io
    - Gateway.networking.istio.io
    - EnvoyFilter.networking.istio.io
    - Sidecar.networking.istio.io
    - AuthorizationPolicy.security.istio.io
    - PeerAuthentication.security.istio.io
    - RequestAuthentication.security.istio.io
    - Telemetry.telemetry.istio.io
    - WasmPlugin.extensions.istio.io
  object:
    metadata: {generation: 3}
  cases:
    - {ready: exists}
    # Analysis leaves the generation behind once it has nothing more to say.
    - {ready: exists, status: {observedGeneration: "2"}}
    - {ready: exists, status: {validationMessages: [{level: WARNING, type: {code: IST0133}}]}}
    - pending: reports IST0101
      status: {validationMessages: [{level: INFO, type: {code: IST0118}}, {level: ERROR, type: {code: IST0101}}]}

- kind: ServiceEntry.networking.istio.io
  cases:
    - {ready: exists, status: {addresses: [{value: 240.240.0.7}]}}
    - {ready: exists, status: {conditions: [istio.io/WaypointBound=True]}}
    - {ready: exists, status: {conditions: [istio.io/WaypointMissing=True]}}
    - {pending: WaypointIsNotReady, status: {conditions: [istio.io/WaypointBound=False/WaypointIsNotReady]}}

- kind: WorkloadEntry.networking.istio.io
  cases:
    - {ready: exists, status: {conditions: [Healthy=True]}}
    - {pending: Healthy, status: {conditions: [Healthy=False]}}

- kind: AuthorizationPolicy.security.istio.io
  object:
    metadata: {generation: 2}
    spec: {targetRefs: [{kind: Service, name: cart}]}
    status: {conditions: [WaypointAccepted=False/AncestorNotBound@2]}
  cases:
    - {pending: AncestorNotBound}
    - {pending: PartiallyInvalid, status: {conditions: [WaypointAccepted=True/PartiallyInvalid@2]}}
    - {pending: generation, status: {conditions: [WaypointAccepted=True@1]}}
    - {ready: exists, status: {conditions: [WaypointAccepted=True/Accepted@2]}}
    - {ready: exists, spec: {targetRefs: [{kind: Gateway, name: edge}]}}
    - {ready: exists, spec: {targetRefs: null, targetRef: {kind: Gateway, name: edge}}}
    - {ready: exists, spec: {targetRefs: null, action: CUSTOM}, status: {conditions: [ZtunnelAccepted=False@2]}}
