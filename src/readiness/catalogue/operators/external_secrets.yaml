operator: External Secrets
repository: external-secrets/external-secrets
groups: [external-secrets.io]
rules:
  - kind: ExternalSecret
    source: pkg/controllers/externalsecret/externalsecret_controller.go
    doc: Ready, and synced since the last edit unless it is never refreshed.
    staleOn: code=unsynced
