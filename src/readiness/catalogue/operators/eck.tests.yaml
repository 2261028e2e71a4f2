- kind: Elasticsearch.elasticsearch.k8s.elastic.co
  object:
    spec: {version: 8.19.2, nodeSets: [{count: 1}, {count: 4}]}
    status: {phase: Ready, health: green, version: 8.19.2, availableNodes: 5}
  cases:
    - {ready: green, replicas: [5, 5]}
    - {pending: 4 of 5 nodes, replicas: [4, 5], status: {availableNodes: 4}}
    - {pending: yellow, status: {health: yellow}}
    - {pending: "8.19.2 is running, not 8.19.3", spec: {version: 8.19.3}}
    - pending: "ApplyingChanges: restarting"
      status: {phase: ApplyingChanges, conditions: [{type: ReconciliationComplete, status: "False", message: restarting}]}
    - {pending: OrchestrationPaused, status: {conditions: [OrchestrationPaused=True]}}
    - {provisional: invalid, status: {phase: Invalid}}

- kind:
    - Kibana.kibana.k8s.elastic.co
    - ApmServer.apm.k8s.elastic.co
    - EnterpriseSearch.enterprisesearch.k8s.elastic.co
    - ElasticMapsServer.maps.k8s.elastic.co
    - PackageRegistry.packageregistry.k8s.elastic.co
    - Logstash.logstash.k8s.elastic.co
  object: {spec: {version: 8.19.2, count: 4}, status: {health: green, version: 8.19.2, count: 4, availableNodes: 4}}
  cases:
    - {ready: green}
    - {pending: red, status: {health: red}}
    - {pending: 8.19.2 is running, spec: {version: 9.0.1}}
    - {pending: 3 of 4 nodes, status: {availableNodes: 3}}
    - {pending: 5 Pods exist, status: {count: 5}}
    - {pending: association is Pending, status: {associationStatus: Pending}}
    - {pending: Elasticsearch is Failed, status: {elasticsearchAssociationStatus: Failed}}
    - {pending: OrchestrationPaused, status: {conditions: [OrchestrationPaused=True]}}

- kind: [Beat.beat.k8s.elastic.co, Agent.agent.k8s.elastic.co]
  object: {spec: {version: 8.19.2}, status: {health: green, version: 8.19.2, expectedNodes: 2, availableNodes: 2}}
  cases:
    - {ready: green, spec: {daemonSet: {}}}
    - {ready: green, spec: {deployment: {replicas: 2}}}
    - {pending: 2 of 3 nodes, spec: {deployment: {replicas: 3}}}
    - {pending: 1 of 2 nodes, status: {health: yellow, availableNodes: 1}}
    - {pending: Kibana is Pending, status: {kibanaAssociationStatus: Pending}}

- kind: [StackConfigPolicy.stackconfigpolicy.k8s.elastic.co, AutoOpsAgentPolicy.autoops.k8s.elastic.co]
  cases:
    - {ready: Ready, status: {phase: Ready, ready: 2}}
    - {pending: ApplyingChanges, status: {phase: ApplyingChanges}}

- kind: ElasticsearchAutoscaler.autoscaling.k8s.elastic.co
  cases:
    - {ready: Healthy, status: {conditions: [Active=True, Healthy=True, Limited=False]}}
    - {pending: Active is False, status: {conditions: [Active=False, Healthy=True]}}
