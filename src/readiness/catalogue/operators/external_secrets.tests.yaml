- kind: ExternalSecret.external-secrets.io
  object: {metadata: {generation: 3}, status: {syncedResourceVersion: 3-ab, conditions: [Ready=True]}}
  cases:
    - {ready: Ready}
    - {pending: generation 4, metadata: {generation: 4}}
    - {ready: Ready, metadata: {generation: 4}, spec: {refreshPolicy: CreatedOnce}}
    - {pending: SecretSyncedError, status: {conditions: [Ready=False/SecretSyncedError]}}
