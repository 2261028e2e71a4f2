operator: Sealed Secrets
repository: bitnami-labs/sealed-secrets
groups: [bitnami.com]
rules:
  - kind: SealedSecret
    source: pkg/controller/controller.go
    doc: Synced. A controller that is set not to update statuses never says so; wait for the Secret then.
    for: condition=Synced
