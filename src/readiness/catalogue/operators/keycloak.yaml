operator: Keycloak
repository: keycloak/keycloak
groups: [k8s.keycloak.org]
rules:
  - kind: Keycloak
    source: operator/src/main/java/org/keycloak/operator/controllers/KeycloakController.java
    doc: Ready with all instances, with no error or rolling update.
    # Ready counts ready Pods of any revision, and is carried over when a reconciliation throws.
    pendingOn: condition=HasErrors|RollingUpdate
    for: condition=Ready
    replicas: {available: .status.instances, desired: .spec.instances, noun: instances ready, ifReported: true}

  - kind: KeycloakRealmImport
    source: operator/src/main/java/org/keycloak/operator/controllers/KeycloakRealmImportController.java
    doc: Done.
    # HasErrors also means that the server is not up yet, or that one of the Job's tries failed.
    pendingOn: condition=HasErrors
    for: condition=Done
    finishedOn: condition=Done

  - kind: [KeycloakOIDCClient, KeycloakSAMLClient]
    source: operator/src/main/java/org/keycloak/operator/controllers/KeycloakClientBaseController.java
    doc: HasErrors is False.
    for: condition=HasErrors=False
