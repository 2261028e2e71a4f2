- kind: [CiliumNetworkPolicy.cilium.io, CiliumClusterwideNetworkPolicy.cilium.io]
  cases:
    - {ready: Valid, status: {conditions: [{type: Valid, status: "True", message: checked}]}}
    - {pending: bad port, status: {conditions: [{type: Valid, status: "False", message: bad port}]}}
    - {pending: no status yet}

- kind: CiliumLoadBalancerIPPool.cilium.io
  object:
    metadata: {generation: 2}
  cases:
    - ready: addresses is 14
      status:
        conditions:
          - cilium.io/PoolConflict=False@1
          - {type: cilium.io/IPsTotal, status: Unknown, message: "14", observedGeneration: 2}
          - cilium.io/IPsUsed=Unknown@1
    - {pending: in conflict, status: {conditions: [cilium.io/PoolConflict=True@1, cilium.io/IPsTotal=Unknown@2]}}
    - {pending: generation, status: {conditions: [cilium.io/IPsTotal=Unknown@1]}}

- kind: CiliumBGPClusterConfig.cilium.io
  cases:
    - {ready: NoMatchingNode, status: {conditions: [cilium.io/NoMatchingNode=False, cilium.io/MissingPeerConfigs=False]}}
    - {pending: NoMatchingNode, status: {conditions: [cilium.io/NoMatchingNode=True]}}
    - {pending: MissingPeerConfigs, status: {conditions: [cilium.io/NoMatchingNode=False, cilium.io/MissingPeerConfigs=True]}}
    - {pending: Conflicting, status: {conditions: [cilium.io/NoMatchingNode=False, cilium.io/ConflictingClusterConfig=True]}}

- kind: CiliumBGPPeerConfig.cilium.io
  object:
    spec: {authSecretRef: rack-password}
  cases:
    - {ready: MissingAuthSecret, status: {conditions: [cilium.io/MissingAuthSecret=False]}}
    - {pending: MissingAuthSecret, status: {conditions: [cilium.io/MissingAuthSecret=True]}}
    - {pending: no status yet}

- kind: CiliumGatewayClassConfig.cilium.io
  cases:
    - {ready: Accepted, status: {conditions: [Accepted=True]}}
    - {pending: Accepted, status: {conditions: [Accepted=Unknown]}}

- kind: CiliumL2AnnouncementPolicy.cilium.io
  cases:
    - {ready: exists}
    - {ready: exists, status: {conditions: [io.cilium/bad-node-selector=False/error]}}
    - {pending: bad-node-selector, status: {conditions: [io.cilium/bad-node-selector=True]}}
    - {pending: bad-service-selector, status: {conditions: [io.cilium/bad-service-selector=True]}}
    - {pending: bad-interface-regex, status: {conditions: [io.cilium/bad-interface-regex=True]}}

- kind:
    - CiliumBGPAdvertisement.cilium.io
    - CiliumBGPPeerConfig.cilium.io
    - CiliumBGPPeeringPolicy.cilium.io
    - CiliumBGPNodeConfigOverride.cilium.io
    - CiliumCIDRGroup.cilium.io
    - CiliumEgressGatewayPolicy.cilium.io
    - CiliumLocalRedirectPolicy.cilium.io
    - CiliumNodeConfig.cilium.io
    - CiliumPodIPPool.cilium.io
    - CiliumEnvoyConfig.cilium.io
    - CiliumClusterwideEnvoyConfig.cilium.io
  cases:
    - {ready: exists}
