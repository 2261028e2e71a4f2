- kind:
    - AzureIdentity.aadpodidentity.k8s.io
    - AzureIdentityBinding.aadpodidentity.k8s.io
    - AzurePodIdentityException.aadpodidentity.k8s.io
  cases:
    - {ready: exists}
    - {ready: exists, status: {availableReplicas: 0}}
