operator: Secrets Store CSI Driver
repository: kubernetes-sigs/secrets-store-csi-driver
groups: [secrets-store.csi.x-k8s.io]
rules:
  - kind: SecretProviderClass
    source: apis/v1/secretproviderclass_types.go
    doc: It exists. Its secrets are fetched only when a Pod mounts it.
    for: exists
