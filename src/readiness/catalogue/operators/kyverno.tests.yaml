- kind: [ClusterPolicy.kyverno.io, Policy.kyverno.io]
  object: {status: {conditions: [Ready=True/Succeeded], validatingadmissionpolicy: {generated: false, message: skipped}}}
  cases:
    - {ready: Ready is True}
    - {pending: Ready is False, status: {conditions: [Ready=False/Failed]}}
    - {pending: ready is not reported yet, status: {conditions: null}}
    - {ready: ready is true, status: {conditions: null, ready: true}}

- kind:
    - ClusterCleanupPolicy.kyverno.io
    - NamespacedDeletingPolicy.policies.kyverno.io
    - PolicyException.policies.kyverno.io
    - GlobalContextEntry.kyverno.io
  cases:
    - {ready: exists}
    - {pending: Ready is False, status: {conditions: [Ready=False]}}
    - {pending: not ready, status: {conditionStatus: {ready: false}}}

- kind: [ValidatingPolicy.policies.kyverno.io, NamespacedImageValidatingPolicy.policies.kyverno.io]
  object: {status: {conditionStatus: {ready: true, conditions: [RBACPermissionsGranted=True, WebhookConfigured=True]}}}
  cases:
    - {ready: ready is true}
    - {pending: no status yet, status: null}
    - {pending: ready is false, status: {conditionStatus: {ready: false, conditions: null}}}
    - {pending: WebhookConfigured is not reported, status: {conditionStatus: {conditions: [RBACPermissionsGranted=True]}}}
    - {ready: ready is true, status: {generated: true, conditionStatus: {conditions: [RBACPermissionsGranted=True]}}}
    - ready: ready is true
      spec: {evaluation: {admission: {enabled: false}}}
      status: {conditionStatus: {conditions: [RBACPermissionsGranted=True]}}
    - pending: RBACPermissionsGranted is False
      status: {conditionStatus: {ready: false, conditions: [RBACPermissionsGranted=False/Failed, WebhookConfigured=True]}}
