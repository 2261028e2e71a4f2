- kind: ExternalSecret.external-secrets.io
  object:
    metadata: {generation: 3}
    spec: {refreshInterval: 15m}
    status: {syncedResourceVersion: 3-9f2c, conditions: [Ready=True/SecretSynced]}
  cases:
    - {ready: Ready}
    - {ready: Ready, status: {conditions: [Ready=True/ResourceSynced]}}
    - {pending: SecretSyncedError, status: {conditions: [Ready=False/SecretSyncedError]}}
    - {pending: nothing was written, status: {conditions: [Ready=True/SecretMissing]}}
    - {pending: nothing was written, status: {conditions: [Ready=True/SecretDeleted]}}
    - {pending: nothing was written, status: {conditions: [Ready=True/ResourceMissing]}}
    - {pending: nothing was written, status: {conditions: [Ready=True/ResourceDeleted]}}
    - pending: no data
      status:
        conditions: [{type: Ready, status: "True", reason: SecretSynced, message: secret retained due to DeletionPolicy=Retain}]
    - {pending: generation, metadata: {generation: 4}}
    - {pending: generation, metadata: {generation: 4}, spec: {refreshInterval: 0h30m}}
    - {pending: generation, metadata: {generation: 4}, spec: {refreshInterval: null}}
    - {pending: generation, metadata: {generation: 4}, spec: {refreshInterval: 0s, refreshPolicy: OnChange}}
    - {ready: Ready, metadata: {generation: 4}, spec: {refreshInterval: 0m0s}}
    - {ready: Ready, metadata: {generation: 4}, spec: {refreshPolicy: CreatedOnce}}

- kind: PushSecret.external-secrets.io
  object:
    metadata: {generation: 3}
    spec: {refreshInterval: 0s}
    status: {syncedResourceVersion: 3-9f2c, conditions: [Ready=True/Synced]}
  cases:
    - {ready: Ready}
    - {pending: generation, metadata: {generation: 4}}
    - {pending: SourceDeleted, status: {conditions: [Ready=False/SourceDeleted]}}

- kind: [ClusterExternalSecret.external-secrets.io, ClusterPushSecret.external-secrets.io]
  object:
    status: {provisionedNamespaces: [shop], conditions: [Ready=True]}
  cases:
    - {ready: Ready}
    - {ready: Ready, status: {failedNamespaces: []}}
    - {pending: "failed in billing: name taken", status: {failedNamespaces: [{namespace: billing, reason: name taken}]}}

- kind: [SecretStore.external-secrets.io, ClusterSecretStore.external-secrets.io]
  cases:
    - {ready: Ready, status: {conditions: [Ready=True/Valid]}}
    - {pending: InvalidProviderConfig, status: {conditions: [Ready=False/InvalidProviderConfig]}}

- kind: [Password.generators.external-secrets.io, ClusterGenerator.generators.external-secrets.io]
  cases:
    - {ready: exists}
