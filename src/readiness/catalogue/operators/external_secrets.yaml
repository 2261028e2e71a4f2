operator: External Secrets
repository: external-secrets/external-secrets
groups: [external-secrets.io, generators.external-secrets.io]
rules:
  - kind: ExternalSecret
    source: pkg/controllers/externalsecret/externalsecret_controller.go
    doc: Ready with data from the provider, and synced since the last edit unless it is never refreshed.
      A `force-sync` annotation is not followed.
    staleOn: code=unsynced_unless_fetched_once
    # Ready is also True when there was nothing to write, or nothing to write to.
    pendingOn:
      - jsonpath={.status.conditions[?(@.type=="Ready")].reason}=SecretMissing|SecretDeleted|ResourceMissing|ResourceDeleted:
          "nothing was written: {.status.conditions[?(@.type=='Ready')].message}"
      - jsonpath={.status.conditions[?(@.message=="secret retained due to DeletionPolicy=Retain")]}:
          "the provider returned no data"
    for: condition=Ready

  - kind: PushSecret
    source: pkg/controllers/pushsecret/pushsecret_controller.go
    doc: Ready, and pushed since the last edit.
    staleOn: code=unsynced
    for: condition=Ready

  - kind: [ClusterExternalSecret, ClusterPushSecret]
    source: [pkg/controllers/clusterexternalsecret/clusterexternalsecret_controller.go, pkg/controllers/clusterpushsecret/util.go]
    doc: Ready, with no failed namespace. That only says that each namespace has its object, so wait for those too.
    pendingOn:
      - jsonpath={.status.failedNamespaces[0]}:
          "failed in {.status.failedNamespaces[0].namespace}: {.status.failedNamespaces[0].reason}"
    for: condition=Ready

  - kind: [SecretStore, ClusterSecretStore]
    source: pkg/controllers/secretstore/common.go
    doc: Ready.
    for: condition=Ready

  - kind: "*.generators.external-secrets.io"
    source: apis/generators/v1alpha1/register.go
    doc: A generator only has to exist.
    for: exists
