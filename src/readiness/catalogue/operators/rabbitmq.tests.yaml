- kind: RabbitmqCluster.rabbitmq.com
  object: {status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, NoWarnings=False]}}
  cases:
    - {ready: AllReplicasReady}
    - {pending: paused, metadata: {labels: {rabbitmq.com/pauseReconciliation: "true"}}}
    - {pending: AllReplicasReady is False, status: {conditions: [AllReplicasReady=False, ClusterAvailable=True]}}
    - {pending: ReconcileSuccess, status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, ReconcileSuccess=False]}}
    - pending: "generation 2: ReconcileSuccess is False: UnsupportedOperation"
      metadata: {generation: 2}
      status: {observedGeneration: 1, conditions: [ReconcileSuccess=False/UnsupportedOperation]}

- kind: [Binding.rabbitmq.com, Exchange.rabbitmq.com, Federation.rabbitmq.com, OperatorPolicy.rabbitmq.com,
    Permission.rabbitmq.com, Policy.rabbitmq.com, Queue.rabbitmq.com, SchemaReplication.rabbitmq.com, Shovel.rabbitmq.com,
    SuperStream.rabbitmq.com, TopicPermission.rabbitmq.com, User.rabbitmq.com, Vhost.rabbitmq.com]
  cases:
    - {ready: Ready, status: {conditions: [Ready=True]}}
    - {pending: Ready is False, status: {conditions: [Ready=False]}}
