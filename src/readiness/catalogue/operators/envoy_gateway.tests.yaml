- kind:
    - BackendTrafficPolicy.gateway.envoyproxy.io
    - ClientTrafficPolicy.gateway.envoyproxy.io
    - SecurityPolicy.gateway.envoyproxy.io
    - EnvoyExtensionPolicy.gateway.envoyproxy.io
    - EnvoyPatchPolicy.gateway.envoyproxy.io
  object:
    metadata: {generation: 2}
  cases:
    - {ready: accepted, status: {ancestors: [{conditions: [Accepted=True@2]}]}}
    - {ready: accepted, status: {ancestors: [{conditions: [Accepted=True@2, Overridden=True@2, Warning=True@2]}]}}
    - {pending: before the last change, status: {ancestors: [{conditions: [Accepted=True@1]}]}}
    - {pending: Conflicted, status: {ancestors: [{conditions: [Accepted=True@2]}, {conditions: [Accepted=False/Conflicted@2]}]}}
    - {pending: ResourceNotFound, status: {ancestors: [{conditions: [Accepted=True@2, Programmed=False/ResourceNotFound@2]}]}}
    - {pending: no gateway}

- kind: [EnvoyProxy.gateway.envoyproxy.io, Backend.gateway.envoyproxy.io, HTTPRouteFilter.gateway.envoyproxy.io]
  cases:
    - {ready: exists}

- kind: EnvoyProxy.gateway.envoyproxy.io
  object:
    metadata: {generation: 2}
  cases:
    - {ready: exists, status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Accepted=True@2]}]}}
    - {pending: "edge: Accepted", status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Accepted=True@1]}]}}
    - {pending: InvalidParameters, status: {ancestors: [{conditions: [Accepted=False/InvalidParameters@2]}]}}

- kind: Backend.gateway.envoyproxy.io
  cases:
    - {ready: exists, status: {conditions: [Accepted=True]}}
    - {pending: Invalid, status: {conditions: [Invalid=False/Accepted]}}
    - {pending: Accepted, status: {conditions: [Accepted=False/Invalid]}}
