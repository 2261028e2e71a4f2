operator: OpenShift
repository: [openshift/openshift-controller-manager, openshift/router]
groups: [apps.openshift.io, build.openshift.io, image.openshift.io, route.openshift.io, security.openshift.io, template.openshift.io]
rules:
  # Progressing is True both during a rollout and after it.
  - kind: DeploymentConfig
    source: pkg/apps/deploymentconfig/deploymentconfig_controller.go
    doc: Its rollout is complete, with all replicas updated and available. Fails† when the rollout has failed.
    provisionalFailOn:
      - jsonpath={.status.conditions[?(@.type=="Progressing")].reason}=ProgressDeadlineExceeded: "ProgressDeadlineExceeded: {.status.conditions[?(@.type=='Progressing')].message}"
    pendingOn:
      - jsonpath={.spec.paused}=true: suspended by spec.paused
      - code=shortfall
      - condition=Progressing=False|Unknown
      - jsonpath={.status.conditions[?(@.type=="Progressing")].reason}!=NewReplicationControllerAvailable: the rollout has not finished
    for: condition=Progressing
    replicas: {available: .status.availableReplicas, desired: .spec.replicas}

  - kind: Route
    source: pkg/router/controller/status.go
    doc: Admitted by every router that lists it, and by one under the host in the spec.
    pendingOn: code=unadmitted
    for:
      - jsonpath={.status.ingress}: admitted by every router

  - kind: Build
    source: pkg/build/controller/build/build_controller.go
    doc: Complete. Fails on Failed, Error or Cancelled.
    failOn:
      - jsonpath={.status.phase}=Failed|Error|Cancelled: &phase "phase is {.status.phase}: {.status.message}"
    for:
      - jsonpath={.status.phase}=Complete: *phase
    finishedOn:
      - jsonpath={.status.phase}=Complete|Failed|Error|Cancelled: "{.status.phase}"

  - kind: ImageStream
    source: pkg/image/controller/imagestream_controller.go
    doc: It exists, and each tag that names an outside image is imported.
    pendingOn: code=unimported
    for: exists

  - kind: [BuildConfig, SecurityContextConstraints, Template]
    source:
      - pkg/build/controller/buildconfig/buildconfig_controller.go
      - vendor/github.com/openshift/api/security/v1/types.go
      - vendor/github.com/openshift/api/template/v1/types.go
    doc: It exists.
    for: exists
