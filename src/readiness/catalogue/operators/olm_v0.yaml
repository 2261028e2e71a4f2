operator: OLM v0
repository: operator-framework/operator-lifecycle-manager
groups: [operators.coreos.com]
rules:
  - kind: Subscription
    source: [pkg/controller/operators/catalog/operator.go, pkg/controller/operators/catalog/subscription/state.go]
    doc: AtLatestKnown, with that version installed. Fails† on InstallPlanFailed. Wait for the ClusterServiceVersion to
      know that it runs.
    provisionalFailOn: condition=InstallPlanFailed
    pendingOn:
      - condition=ResolutionFailed|BundleUnpackFailed|BundleUnpacking|InstallPlanPending
      - code=unhealthy_catalog
      - jsonpath={.status.installedCSV}!={.status.currentCSV}: "{.status.currentCSV} is not installed yet"
    for:
      - jsonpath={.status.state}=AtLatestKnown: state is {.status.state}
      - jsonpath={.status.installedCSV}=={.status.currentCSV}: the installed version is {.status.installedCSV}

  # OLM reinstalls a version that has failed, once what it lacked is there.
  - kind: ClusterServiceVersion
    source: pkg/controller/operators/olm/operator.go
    doc: Succeeded.
    for:
      - jsonpath={.status.phase}=Succeeded: &phase "phase is {.status.phase}: {.status.message}"

  # A plan that lacked permissions is tried again when they change.
  - kind: InstallPlan
    source: [pkg/controller/operators/catalog/operator.go, pkg/controller/operators/catalog/installplan_sync.go]
    doc: Complete.
    for:
      - jsonpath={.status.phase}=Complete: *phase

  - kind: CatalogSource
    source: pkg/controller/operators/catalog/operator.go
    doc: Its connection is READY, and its spec and registry have no error.
    pendingOn:
      # The connection is then the one from before.
      - jsonpath={.status.reason}=SpecInvalidError|ConfigMapError|RegistryServerError: "{.status.reason}: {.status.message}"
    for:
      - jsonpath={.status.connectionState.lastObservedState}=READY: "connection is {.status.connectionState.lastObservedState}: {.status.message}"

  - kind: OperatorGroup
    source: pkg/controller/operators/olm/operatorgroup.go
    doc: Its namespaces are resolved, and it is the only one in its own.
    pendingOn: condition=MultipleOperatorGroup|OperatorGroupServiceAccount
    for:
      - jsonpath={.status.lastUpdated}: its namespaces were resolved at {.status.lastUpdated}
