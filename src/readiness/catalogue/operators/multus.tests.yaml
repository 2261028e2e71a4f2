- kind: NetworkAttachmentDefinition.k8s.cni.cncf.io
  cases:
    - {ready: exists, spec: {config: "{}"}}
