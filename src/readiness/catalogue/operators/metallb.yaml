operator: MetalLB
repository: metallb/metallb
groups: [metallb.io]
rules:
  - kind: [IPAddressPool, L2Advertisement, BGPAdvertisement, BGPPeer, BFDProfile, Community]
    source:
      - internal/k8s/controllers/pool_status_controller.go
      - api/v1beta1/l2advertisement_types.go
      - api/v1beta1/bgpadvertisement_types.go
      - api/v1beta1/bfdprofile_types.go
      - api/v1beta1/community_types.go
      - api/v1beta2/bgppeer_types.go
    doc: It exists. Errors are reported in a ConfigurationState.
    # A pool's status only counts addresses, and the others have none.
    for: exists

  - kind: ConfigurationState
    source: internal/k8s/controllers/configuration_state_controller.go
    doc: The result is Valid.
    for:
      - jsonpath={.status.result}=Valid: "the result is {.status.result}: {.status.errorSummary}"
