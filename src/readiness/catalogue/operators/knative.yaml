operator: Knative Serving
repository: knative/serving
groups: [serving.knative.dev]
rules:
  # A Revision's Active condition is False when it is scaled to zero, which is no fault.
  - kind: [Service, Configuration, Route, Revision, DomainMapping]
    source: pkg/reconciler/service/service.go
    doc: Ready.
    for: condition=Ready
