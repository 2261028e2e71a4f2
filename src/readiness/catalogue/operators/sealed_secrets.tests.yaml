- kind: SealedSecret.bitnami.com
  object: {metadata: {generation: 1}, status: {observedGeneration: 1, conditions: [Synced=True]}}
  cases:
    - {ready: Synced}
    - {pending: generation 2, metadata: {generation: 2}}
    - {pending: Synced is False, status: {conditions: [Synced=False]}}
