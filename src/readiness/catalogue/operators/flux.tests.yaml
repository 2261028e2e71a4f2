- kind: HelmRepository.source.toolkit.fluxcd.io
  cases:
    - {ready: exists, metadata: {generation: 1}, spec: {type: oci}, status: {observedGeneration: -1}}
    - {pending: Ready is False, spec: {type: oci}, status: {conditions: [Ready=False]}}
    - {pending: no status yet}
