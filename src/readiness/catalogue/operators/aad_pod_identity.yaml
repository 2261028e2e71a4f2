operator: AAD Pod Identity
repository: Azure/aad-pod-identity
groups: [aadpodidentity.k8s.io]
rules:
  - kind: [AzureIdentity, AzureIdentityBinding, AzurePodIdentityException]
    source: [pkg/apis/aadpodidentity/v1/types.go, pkg/mic/mic.go]
    doc: It exists. The identity is assigned only when a Pod uses it.
    for: exists
