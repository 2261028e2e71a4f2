operator: GKE networking
repository: [kubernetes/ingress-gce, GoogleCloudPlatform/gke-managed-certs, GoogleCloudPlatform/gke-gateway-api]
groups: [cloud.google.com, networking.gke.io]
rules:
  - kind: [BackendConfig, FrontendConfig]
    source: [pkg/apis/backendconfig/v1/types.go, pkg/apis/frontendconfig/v1beta1/types.go]
    doc: It exists.
    for: exists

  - kind: ManagedCertificate
    source: [pkg/controller/certificates/certificates.go, pkg/controller/sync/sync.go]
    doc: Active, for every domain in the spec. Fails† on ProvisioningFailedPermanently.
    staleOn: code=unseen_domain
    # An edit that removes the bad domain starts it again.
    provisionalFailOn:
      - jsonpath={.status.certificateStatus}=ProvisioningFailedPermanently:
          &state "the certificate is {.status.certificateStatus}: {.status.domainStatus[?(@.status!='Active')].status}"
    for:
      - jsonpath={.status.certificateStatus}=Active: *state

  - kind: ServiceAttachment
    source: pkg/psc/controller.go
    doc: It has a URL.
    for:
      - jsonpath={.status.serviceAttachmentURL}: "its URL is {.status.serviceAttachmentURL}"

  - kind: [HealthCheckPolicy, GCPBackendPolicy, GCPGatewayPolicy, GCPSessionAffinityPolicy, GCPTrafficDistributionPolicy]
    # The controller is not published, so this follows the API's types.
    source: [apis/networking/v1/shared_types.go, apis/networking/v1/gcpbackendpolicy_types.go]
    doc: Attached, to every gateway that it lists.
    pendingOn:
      - condition=Attached=False
      - code=unattached_ancestor
    forAny:
      - condition=Attached
      - jsonpath={.status.ancestors[0]}: attached to every gateway

  - kind: [GCPAuthzPolicy, GCPClientTLSPolicy, GCPServerTLSPolicy, GCPRoutingExtension, GCPTrafficExtension]
    # These have the status of a Gateway API policy.
    source: [apis/networking/v1/gcpauthzpolicy_types.go, apis/networking/v1/gcptrafficextension_types.go]
    doc: Accepted by every gateway that reports on it, and by at least one.
    pendingOn: code=unaccepted_policy
    for:
      - jsonpath={.status.ancestors[0]}: accepted by every gateway
