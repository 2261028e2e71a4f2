operator: ExternalDNS
repository: kubernetes-sigs/external-dns
groups: [externaldns.k8s.io]
rules:
  - kind: DNSEndpoint
    source: source/crd.go
    doc: ExternalDNS has read the present spec. That does not say that the records are published.
    for:
      - jsonpath={.status.observedGeneration}>0: "the generation that ExternalDNS has read is {.status.observedGeneration}"
