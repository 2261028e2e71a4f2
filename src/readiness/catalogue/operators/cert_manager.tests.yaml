- kind: Certificate.cert-manager.io
  object:
    metadata: {generation: 4}
    status: {revision: 7, conditions: [Ready=True/Ready@4]}
  cases:
    - {ready: Ready}
    - {ready: Ready, status: {conditions: [Ready=True@4, Issuing=True/Renewing@4]}}
    - {ready: Ready, status: {conditions: [Ready=True@4, Issuing=False/Failed@4]}}
    - {pending: Expired, status: {conditions: [Ready=False/Expired@4, Issuing=False/Failed@4]}}
    - {pending: generation, metadata: {generation: 5}}

- kind: Certificate.cert-manager.io
  object:
    metadata: {generation: 2, annotations: {cert-manager.io/issue-temporary-certificate: "true"}}
    status: {conditions: [Ready=True@2]}
  cases:
    # Restored from a backup with its Secret, so nothing was ever issued.
    - {ready: Ready}
    - {ready: Ready, status: {revision: 1, conditions: [Ready=True@2, Issuing=True/Renewing@2]}}
    - {pending: temporary, status: {conditions: [Ready=True@2, Issuing=True/MissingData@1]}}
    - {pending: temporary, status: {conditions: [Ready=True@2, Issuing=False/Failed@2]}}
    - {pending: temporary, status: {revision: 3, conditions: [Ready=True@2, Issuing=True/DoesNotExist@2]}}

- kind: [Issuer.cert-manager.io, ClusterIssuer.cert-manager.io]
  object:
    metadata: {generation: 2}
  cases:
    - {ready: Ready, status: {conditions: [Ready=True/KeyPairVerified@2]}}
    - {pending: ErrGetKeyPair, status: {conditions: [Ready=False/ErrGetKeyPair@2]}}
    - {pending: generation, status: {conditions: [Ready=True@1]}}

- kind: CertificateRequest.cert-manager.io
  cases:
    - {ready: Ready, status: {conditions: [Approved=True, Ready=True/Issued]}}
    - {pending: Pending, status: {conditions: [Approved=True, Ready=False/Pending]}}
    - {failed: Denied, status: {conditions: [Denied=True, Ready=False/Denied]}}
    - {failed: InvalidRequest, status: {conditions: [InvalidRequest=True]}}
    - {failed: Failed, status: {conditions: [Approved=True, Ready=False/Failed]}}

- kind: [Order.acme.cert-manager.io, Challenge.acme.cert-manager.io]
  cases:
    - {ready: state is valid, finished: true, status: {state: valid}}
    - {pending: state is ready, finished: false, status: {state: ready}}
    - {pending: no TXT record, status: {state: pending, reason: no TXT record}}
    - {failed: "errored: rate limited", finished: true, status: {state: errored, reason: rate limited}}
    - {failed: invalid, status: {state: invalid}}
    - {failed: expired, status: {state: expired}}
