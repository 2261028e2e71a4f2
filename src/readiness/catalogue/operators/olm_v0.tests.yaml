- kind: Subscription.operators.coreos.com
  object: {status: {state: AtLatestKnown, installedCSV: db.v2, currentCSV: db.v2}}
  cases:
    - {ready: the installed version is db.v2}
    - {ready: db.v2, status: {conditions: [CatalogSourcesUnhealthy=True]}}
    - {pending: db.v2 is not installed, status: {installedCSV: db.v1}}
    - {pending: not reported yet, status: {installedCSV: null}}
    - {pending: RequiresApproval, status: {state: UpgradePending, conditions: [InstallPlanPending=True/RequiresApproval]}}
    - {pending: CatalogSourcesUnhealthy, status: {state: null, conditions: [CatalogSourcesUnhealthy=True]}}
    - {provisional: InstallPlanFailed, status: {conditions: [InstallPlanFailed=True]}}

- kind: ClusterServiceVersion.operators.coreos.com
  cases:
    - {ready: Succeeded, status: {phase: Succeeded, conditions: [{phase: Pending}, {phase: Succeeded}]}}
    - {pending: "Failed: timeout", status: {phase: Failed, message: timeout}}

- kind: InstallPlan.operators.coreos.com
  cases:
    - {ready: Complete, status: {phase: Complete}}
    - {pending: RequiresApproval, status: {phase: RequiresApproval}}

- kind: CatalogSource.operators.coreos.com
  cases:
    - {ready: READY, status: {connectionState: {lastObservedState: READY}}}
    - {pending: "RegistryServerError: no image", status: {connectionState: {lastObservedState: READY}, reason: RegistryServerError, message: no image}}
    - {pending: CONNECTING, status: {connectionState: {lastObservedState: CONNECTING}}}

- kind: OperatorGroup.operators.coreos.com
  object: {status: {namespaces: [""], lastUpdated: noon}}
  cases:
    - {ready: resolved at noon}
    - {pending: MultipleOperatorGroup, status: {conditions: [MultipleOperatorGroup=True]}}
