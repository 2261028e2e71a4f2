- kind: SecretProviderClass.secrets-store.csi.x-k8s.io
  cases:
    - {ready: exists, spec: {provider: vault}}
    - {ready: exists, status: {}}
