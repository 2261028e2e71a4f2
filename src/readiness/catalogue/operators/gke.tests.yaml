- kind: [BackendConfig.cloud.google.com, FrontendConfig.networking.gke.io]
  cases:
    - {ready: exists}
    - {ready: exists, status: {}}

- kind: ManagedCertificate.networking.gke.io
  object:
    spec: {domains: [shop.test]}
    status: {certificateStatus: Active, domainStatus: [{domain: shop.test, status: Active}]}
  cases:
    - {ready: is Active}
    - {pending: www.shop.test is not in, spec: {domains: [shop.test, www.shop.test]}}
    - pending: "Provisioning: FailedNotVisible"
      status: {certificateStatus: Provisioning, domainStatus: [{domain: shop.test, status: FailedNotVisible}]}
    - {pending: ProvisioningFailed, status: {certificateStatus: ProvisioningFailed}}
    - {provisional: Permanently, status: {certificateStatus: ProvisioningFailedPermanently}}

- kind: ServiceAttachment.networking.gke.io
  cases:
    - {ready: attachments/shop, status: {serviceAttachmentURL: "https://cloud.test/attachments/shop"}}
    - {pending: no status yet}

- kind:
    - HealthCheckPolicy.networking.gke.io
    - GCPBackendPolicy.networking.gke.io
    - GCPGatewayPolicy.networking.gke.io
    - GCPSessionAffinityPolicy.networking.gke.io
    - GCPTrafficDistributionPolicy.networking.gke.io
  object:
    metadata: {generation: 2}
  cases:
    - {ready: Attached, status: {conditions: [Attached=True@2]}}
    - {pending: Conflicted, status: {conditions: [Attached=False/Conflicted@2]}}
    - {ready: every gateway, status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Attached=True@2]}]}}
    - {pending: gateway edge, status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Attached=True@1]}]}}
    - pending: gateway inner
      status:
        conditions: [Attached=True@2]
        ancestors: [{conditions: [Attached=True@2]}, {ancestorRef: {name: inner}, conditions: [Attached=False@2]}]
    - pending: Conflicted
      status: {conditions: [Attached=False/Conflicted@2], ancestors: [{conditions: [Attached=True@2]}]}

- kind:
    - GCPAuthzPolicy.networking.gke.io
    - GCPClientTLSPolicy.networking.gke.io
    - GCPServerTLSPolicy.networking.gke.io
    - GCPRoutingExtension.networking.gke.io
    - GCPTrafficExtension.networking.gke.io
  cases:
    - {ready: accepted, status: {ancestors: [{conditions: [Accepted=True]}]}}
    - {pending: ResolvedRefs, status: {ancestors: [{conditions: [Accepted=True, ResolvedRefs=False]}]}}
