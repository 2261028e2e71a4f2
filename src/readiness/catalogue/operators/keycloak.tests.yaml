- kind: Keycloak.k8s.keycloak.org
  object:
    metadata: {generation: 8}
    spec: {instances: 3}
    status:
      observedGeneration: 8
      instances: 3
      conditions: [Ready=True@8, HasErrors=False@8, RollingUpdate=False@8, RecreateUpdateUsed=True@7]
  cases:
    - {ready: Ready, replicas: [3, 3]}
    - {ready: Ready, status: {instances: null}}
    - {pending: RollingUpdate, status: {conditions: [Ready=True@8, HasErrors=False@8, RollingUpdate=True@8]}}
    - {pending: HasErrors, status: {conditions: [Ready=True@7, HasErrors=True@8, RollingUpdate=False@7]}}
    - {pending: 2 of 3 instances, replicas: [2, 3], status: {instances: 2}}
    - {pending: Ready, status: {conditions: [Ready=False@8, HasErrors=False@8]}}
    - {pending: generation, metadata: {generation: 9}}

- kind: KeycloakRealmImport.k8s.keycloak.org
  cases:
    - {ready: Done, finished: true, status: {conditions: [Done=True, Started=False, HasErrors=False]}}
    - {pending: Done, finished: false, status: {conditions: [Done=False, Started=True, HasErrors=False]}}
    - {pending: HasErrors, finished: false, status: {conditions: [Done=False, Started=False, HasErrors=True]}}

- kind: [KeycloakOIDCClient.k8s.keycloak.org, KeycloakSAMLClient.k8s.keycloak.org]
  cases:
    - {ready: HasErrors, status: {conditions: [HasErrors=False]}}
    - {pending: HasErrors, status: {conditions: [HasErrors=True]}}
