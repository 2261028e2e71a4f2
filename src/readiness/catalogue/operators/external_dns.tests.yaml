- kind: DNSEndpoint.externaldns.k8s.io
  object:
    metadata: {generation: 3}
  cases:
    - {ready: has read is 3, status: {observedGeneration: 3}}
    - {pending: generation, status: {observedGeneration: 2}}
    - {pending: no status yet}
