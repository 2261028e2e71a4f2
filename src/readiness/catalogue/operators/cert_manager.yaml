operator: cert-manager
repository: cert-manager/cert-manager
groups: [cert-manager.io]
rules:
  - kind: CertificateRequest
    source: pkg/controller/certificaterequests
    doc: Ready. Fails when it is denied, invalid or Failed, since a request is never tried again.
    failOn:
      - condition=Denied|InvalidRequest
      - jsonpath={.status.conditions[?(@.type=="Ready")].reason}=Failed: "Failed: {.status.conditions[?(@.type=='Ready')].message}"
    for: condition=Ready
