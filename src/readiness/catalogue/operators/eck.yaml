operator: ECK
repository: elastic/cloud-on-k8s
groups: ["*.k8s.elastic.co"]
rules:
  # Each controller records the generation first, and may then hold an upgrade back. The version in the status is
  # that of the oldest Pod.
  - kind: Elasticsearch
    source: [pkg/controller/elasticsearch/elasticsearch_controller.go, pkg/controller/elasticsearch/reconcile/state.go]
    doc: Phase Ready and health green, with all nodes on the version in the spec. Fails† on Invalid. To accept yellow,
      wait for `jsonpath={.status.phase}=Ready`.
    provisionalFailOn:
      - jsonpath={.status.phase}=Invalid: the spec is invalid
    pendingOn:
      - jsonpath={.status.phase}!=Ready: "phase is {.status.phase}: {.status.conditions[?(@.type=='ReconciliationComplete')].message}"
      - &old
        jsonpath={.status.version}!={.spec.version}: version {.status.version} is running, not {.spec.version}
      - condition=OrchestrationPaused
    for:
      - jsonpath={.status.phase}=Ready: phase is {.status.phase}
      - &green
        jsonpath={.status.health}=green: health is {.status.health}
    replicas: {available: .status.availableNodes, desired: ".spec.nodeSets[*].count", noun: nodes available}

  # Green is only the Deployment's Available condition, which holds through a rollout.
  - kind: [Kibana, ApmServer, EnterpriseSearch, ElasticMapsServer, PackageRegistry, Logstash, Beat, Agent]
    source: [pkg/controller/common/status.go, pkg/controller/logstash/reconcile.go, pkg/controller/agent/health.go]
    doc: Green, with all nodes on the version in the spec, and associated with Elasticsearch and Kibana if it asks to be.
    pendingOn:
      - *old
      - condition=OrchestrationPaused
      - jsonpath={.status.associationStatus}=Pending|Failed: its association is {.status.associationStatus}
      - jsonpath={.status.elasticsearchAssociationStatus}=Pending|Failed: its association with Elasticsearch is {.status.elasticsearchAssociationStatus}
      - jsonpath={.status.kibanaAssociationStatus}=Pending|Failed: its association with Kibana is {.status.kibanaAssociationStatus}
      - jsonpath={.status.count}!={.spec.count}: "{.status.count} Pods exist, and the spec asks for {.spec.count}"
      - jsonpath={.status.availableNodes}<{.status.expectedNodes}: "{.status.availableNodes} of {.status.expectedNodes} nodes available"
      - jsonpath={.status.availableNodes}<{.spec.count}: "{.status.availableNodes} of {.spec.count} nodes available"
      - jsonpath={.status.availableNodes}<{.spec.*.replicas}: "{.status.availableNodes} of {.spec.*.replicas} nodes available"
    for: *green

  - kind: [StackConfigPolicy, AutoOpsAgentPolicy]
    source: [pkg/apis/stackconfigpolicy/v1alpha1/stackconfigpolicy_types.go, pkg/controller/autoops/state.go]
    doc: Phase Ready.
    for:
      - jsonpath={.status.phase}=Ready: phase is {.status.phase}

  - kind: ElasticsearchAutoscaler
    source: pkg/apis/common/v1alpha1/autoscaling_status.go
    doc: Active and Healthy.
    for: [condition=Active, condition=Healthy]
