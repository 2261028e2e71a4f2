operator: RabbitMQ
repository: [rabbitmq/cluster-operator, rabbitmq/messaging-topology-operator]
groups: [rabbitmq.com]
rules:
  - kind: RabbitmqCluster
    source: [internal/controller/rabbitmqcluster_controller.go, internal/status/all_replicas_ready.go]
    doc: ClusterAvailable and AllReplicasReady. The last reconciliation succeeded, and reconciliation is not paused.
    pendingOn:
      - jsonpath={.metadata.labels.rabbitmq\.com/pauseReconciliation}=true: reconciliation is paused
      - condition=ReconcileSuccess=False|Unknown
    for: [condition=ClusterAvailable, condition=AllReplicasReady]

  - kind: [Binding, Exchange, Federation, OperatorPolicy, Permission, Policy, Queue, SchemaReplication, Shovel, SuperStream,
      TopicPermission, User, Vhost]
    source: internal/controller/topology_controller.go
    doc: Ready.
    for: condition=Ready
