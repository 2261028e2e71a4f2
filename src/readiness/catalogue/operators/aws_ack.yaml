operator: AWS Controllers for Kubernetes
repository: aws-controllers-k8s/runtime
groups: [services.k8s.aws, "*.services.k8s.aws"]
rules:
  - kind: [FieldExport.services.k8s.aws, IAMRoleSelector.services.k8s.aws]
    source: [pkg/runtime/field_export_reconciler.go, apis/core/v1alpha1/iam_role_selector.go]
    doc: It exists, and reports no error. An export does not report success, so wait for its ConfigMap or Secret.
    pendingOn: condition=ACK.Terminal|ACK.Recoverable
    for: exists

  # Newer releases have dropped this kind. The source is that of 0.44.
  - kind: AdoptedResource.services.k8s.aws
    source: pkg/runtime/adoption_reconciler.go
    doc: ACK.Adopted.
    for: condition=ACK.Adopted

  - kind: "*"
    source: pkg/runtime/reconciler.go
    doc: ACK.ResourceSynced, with no error. Fails† on ACK.Terminal.
    # There is no observed generation, so it may speak of the spec before an edit.
    provisionalFailOn: condition=ACK.Terminal
    pendingOn: [condition=ACK.Recoverable, condition=Ready=False|Unknown]
    # status.status and status.state are AWS's words for the resource as it is, whatever the spec says.
    for: condition=ACK.ResourceSynced
