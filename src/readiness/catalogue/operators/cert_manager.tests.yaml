- kind: CertificateRequest.cert-manager.io
  cases:
    - {ready: Ready, status: {conditions: [Approved=True, Ready=True]}}
    - {pending: Pending, status: {conditions: [Ready=False/Pending]}}
    - {failed: Denied, status: {conditions: [Denied=True]}}
    - {failed: Failed, status: {conditions: [Ready=False/Failed]}}

- kind: Certificate.cert-manager.io
  cases:
    - {ready: Ready, status: {revision: 1, conditions: [Ready=True, Issuing=True/Renewing]}}
    - {pending: Expired, status: {conditions: [Ready=False/Expired, Issuing=False/Failed]}}
