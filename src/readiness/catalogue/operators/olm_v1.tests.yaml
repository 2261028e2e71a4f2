- kind: ClusterExtension.olm.operatorframework.io
  object:
    metadata: {generation: 4}
  cases:
    - {ready: Installed, status: {conditions: [Installed=True@4, Progressing=True/Succeeded@4, BundleDeprecated=True@4]}}
    - {pending: Retrying, status: {conditions: [Installed=True@4, Progressing=True/Retrying@4]}}
    - {pending: RollingOut, status: {conditions: [Installed=True@4, Progressing=True/RollingOut@4]}}
    - {pending: Progressing, status: {conditions: [Installed=True@4, Progressing=True/Succeeded@3]}}
    - {pending: Available, status: {conditions: [Installed=True@4, Progressing=True/Succeeded@4, Available=False@4]}}
    - {provisional: Blocked, status: {conditions: [Installed=True@4, Progressing=False/Blocked@4]}}

- kind: ClusterCatalog.olm.operatorframework.io
  object:
    metadata: {generation: 2}
  cases:
    - {ready: Serving, status: {conditions: [Serving=True@2, Progressing=True/Succeeded@2]}}
    - {ready: Serving, status: {conditions: [Serving=True@2, Progressing=True/Retrying@2]}}
    - {pending: Serving, status: {conditions: [Serving=True@1, Progressing=True/Retrying@2]}}
    - {pending: Serving is False, status: {conditions: [Serving=False@2, Progressing=True/Succeeded@2]}}
    - {provisional: Blocked, status: {conditions: [Progressing=False/Blocked@2]}}
