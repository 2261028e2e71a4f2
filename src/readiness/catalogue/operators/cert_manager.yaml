operator: cert-manager
repository: cert-manager/cert-manager
groups: [cert-manager.io, acme.cert-manager.io]
rules:
  - kind: Certificate
    source: [pkg/controller/certificates/readiness/readiness_controller.go, pkg/controller/certificates/issuing/temporary.go]
    doc: Ready, and not with a temporary certificate. A renewal does not block.
    pendingOn: code=temporary_certificate
    for: condition=Ready

  - kind: [Issuer, ClusterIssuer]
    source: pkg/api/util/conditions.go
    doc: Ready.
    for: condition=Ready

  - kind: CertificateRequest
    source: pkg/controller/certificaterequests/sync.go
    doc: Ready. Fails if it is denied, invalid or Failed.
    # Unlike a Certificate, a request is never tried again.
    failOn:
      - condition=Denied|InvalidRequest
      - jsonpath={.status.conditions[?(@.type=="Ready")].reason}=Failed: "Failed: {.status.conditions[?(@.type=='Ready')].message}"
    for: condition=Ready

  - kind: [Order, Challenge]
    source: [pkg/controller/acmeorders/sync.go, pkg/controller/acmechallenges/sync.go]
    doc: The state is valid. Fails on invalid, expired or errored.
    failOn:
      - jsonpath={.status.state}=invalid|expired|errored: &state "state is {.status.state}: {.status.reason}"
    # ACME's state "ready" only means that the order may now be finalized.
    for:
      - jsonpath={.status.state}=valid: *state
    finishedOn:
      - jsonpath={.status.state}=valid|invalid|expired|errored: *state
