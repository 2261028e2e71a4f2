operator: Cilium
repository: cilium/cilium
groups: [cilium.io]
rules:
  - kind: [CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy]
    source: operator/pkg/networkpolicy/validator.go
    doc: Valid, which does not say that it is enforced yet. Before Cilium 1.16, or with validation off, nothing is
      reported; use `exists` then.
    for: condition=Valid

  - kind: CiliumLoadBalancerIPPool
    source: operator/pkg/lbipam/lbipam.go
    doc: Its addresses are counted, and it conflicts with no other pool.
    # A conflict keeps the generation at which it began, so `condition=` would pass over it after an edit.
    pendingOn:
      - jsonpath={.status.conditions[?(@.type=="cilium.io/PoolConflict")].status}=True:
          "in conflict: {.status.conditions[?(@.type=='cilium.io/PoolConflict')].message}"
    # The count is the message of a condition that is always Unknown.
    for:
      - condition=cilium.io/IPsTotal=Unknown:
          "its number of addresses is {.status.conditions[?(@.type=='cilium.io/IPsTotal')].message}"

  - kind: CiliumBGPClusterConfig
    source: operator/pkg/bgp/cluster.go
    doc: It matches a node, with no conflict or missing peer configuration. That does not say that sessions are up.
      With status reports off, use `exists`.
    pendingOn: condition=cilium.io/MissingPeerConfigs|cilium.io/ConflictingClusterConfig
    for: condition=cilium.io/NoMatchingNode=False

  - kind: CiliumBGPPeerConfig
    source: operator/pkg/bgp/peer.go
    doc: If it names a Secret, that is found.
    when: jsonpath={.spec.authSecretRef}
    for: condition=cilium.io/MissingAuthSecret=False

  - kind: CiliumGatewayClassConfig
    source: operator/pkg/gateway-api/gatewayclassconfig_reconcile.go
    doc: Accepted.
    for: condition=Accepted

  - kind:
      - CiliumL2AnnouncementPolicy
      - CiliumBGPAdvertisement
      - CiliumBGPPeerConfig
      - CiliumBGPPeeringPolicy
      - CiliumBGPNodeConfigOverride
      - CiliumCIDRGroup
      - CiliumEgressGatewayPolicy
      - CiliumLocalRedirectPolicy
      - CiliumNodeConfig
      - CiliumPodIPPool
      - "*EnvoyConfig"
    source: pkg/l2announcer/l2announcer.go
    doc: It exists, and reports no bad selector.
    # An announcement policy gets a status only on an error, and the others never.
    pendingOn: condition=io.cilium/bad-node-selector|io.cilium/bad-service-selector|io.cilium/bad-interface-regex
    for: exists
