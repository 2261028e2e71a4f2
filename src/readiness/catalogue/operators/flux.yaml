operator: Flux
repository: fluxcd/source-controller
groups: ["*.toolkit.fluxcd.io"]
rules:
  - kind: HelmRepository
    when:
      - jsonpath={.spec.type}=oci
      - jsonpath={.status.conditions}

  - kind: HelmRepository
    source: internal/controller/helmrepository_controller.go
    doc: One of the type `oci`, which Flux does not reconcile, only has to exist.
    when: jsonpath={.spec.type}=oci
    for: exists
