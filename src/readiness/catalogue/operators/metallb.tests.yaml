- kind:
    - IPAddressPool.metallb.io
    - L2Advertisement.metallb.io
    - BGPAdvertisement.metallb.io
    - BGPPeer.metallb.io
    - BFDProfile.metallb.io
    - Community.metallb.io
  cases:
    - {ready: exists}

- kind: IPAddressPool.metallb.io
  cases:
    - {ready: exists, status: {assignedIPv4: 8, availableIPv4: 0}}

- kind: ConfigurationState.metallb.io
  cases:
    - {ready: Valid, status: {result: Valid}}
    - {pending: "Invalid: pools overlap", status: {result: Invalid, errorSummary: pools overlap}}
