- kind: DeploymentConfig.apps.openshift.io
  object:
    spec: {replicas: 2}
    status: {availableReplicas: 2, updatedReplicas: 2, conditions: [Progressing=True/NewReplicationControllerAvailable]}
  cases:
    - {ready: 2 of 2, replicas: [2, 2]}
    - {pending: 0 of 2 replicas available, replicas: [0, 2], status: {availableReplicas: null}}
    - {pending: 0 of 2 replicas updated, status: {updatedReplicas: 0}}
    - {pending: spec.paused, spec: {paused: true}}
    - {pending: not finished, status: {conditions: [Available=True, Progressing=True/ReplicationControllerUpdated]}}
    - {pending: RolloutCancelled, status: {conditions: [Progressing=False/RolloutCancelled]}}
    - {provisional: ProgressDeadlineExceeded, status: {conditions: [Progressing=False/ProgressDeadlineExceeded]}}

- kind: Route.route.openshift.io
  object: {spec: {host: shop.test}, status: {ingress: [&admits {host: shop.test, conditions: [Admitted=True]}]}}
  cases:
    - {ready: admitted}
    - {ready: admitted, spec: {host: null, subdomain: shop}}
    - {ready: admitted, status: {ingress: [*admits, {host: shop.inner, conditions: [Admitted=True]}]}}
    - {pending: the host store.test, spec: {host: store.test}}
    - {pending: router inner, status: {ingress: [*admits, {routerName: inner, conditions: [Admitted=False]}]}}
    - {pending: no router, status: {ingress: null}}

- kind: Build.build.openshift.io
  cases:
    - {ready: Complete, finished: true, status: {phase: Complete}}
    - {pending: Running, finished: false, status: {phase: Running}}
    - {failed: "Error: no Pod", finished: true, status: {phase: Error, message: no Pod}}

- kind: ImageStream.image.openshift.io
  cases:
    - {ready: exists, status: {dockerImageRepository: ""}}
    - {ready: exists, spec: {tags: [{name: v1, reference: true, from: {kind: DockerImage}}]}}
    - ready: exists
      spec: {tags: [&tag {name: v1, generation: 2, from: {kind: DockerImage}}]}
      status: {tags: [{tag: v1, items: [{generation: 2}]}]}
    - {pending: v1 is not imported, spec: {tags: [*tag]}}
    - pending: "not imported yet: NotFound"
      spec: {tags: [*tag]}
      status: {tags: [{tag: v1, items: [{generation: 1}], conditions: [ImportSuccess=False/NotFound]}]}

- kind: [BuildConfig.build.openshift.io, SecurityContextConstraints.security.openshift.io, Template.template.openshift.io]
  cases: [{ready: exists}]
