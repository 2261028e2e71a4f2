- kind: [Kafka.kafka.strimzi.io, KafkaConnect.kafka.strimzi.io, KafkaBridge.kafka.strimzi.io, KafkaMirrorMaker.kafka.strimzi.io,
    KafkaUser.kafka.strimzi.io, KafkaTopic.kafka.strimzi.io, KafkaConnector.kafka.strimzi.io, KafkaMirrorMaker2.kafka.strimzi.io]
  object: {spec: {replicas: 3}, status: {conditions: [Warning=True, Ready=True]}}
  cases:
    - {ready: Ready}
    - {pending: "NotReady is True: Creating", status: {conditions: [NotReady=True/Creating]}}
    - {pending: ReconciliationPaused is True, status: {conditions: [ReconciliationPaused=True]}}
    - {pending: paused, metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}}

- kind: Kafka.kafka.strimzi.io
  object: {spec: {kafka: {version: 4.1.0}}, status: {kafkaVersion: 4.1.0, conditions: [Ready=True]}}
  cases:
    - {ready: Ready}
    - {pending: 4.0.0 is running, status: {kafkaVersion: 4.0.0}}

- kind: KafkaTopic.kafka.strimzi.io
  object: {status: {conditions: [Ready=True]}}
  cases:
    - {pending: does not manage, metadata: {annotations: {strimzi.io/managed: "false"}}}
    - {pending: 3 replicas is ongoing, status: {replicasChange: {state: ongoing, targetReplicas: 3}}}

- kind: KafkaConnector.kafka.strimzi.io
  object: {status: {conditions: [Ready=True], connectorStatus: {connector: {state: RUNNING}, tasks: [{state: RUNNING}]}}}
  cases:
    - {ready: Ready, metadata: {annotations: {strimzi.io/restart: "false"}}}
    - {pending: to be paused, spec: {state: paused}}
    - {pending: connector is UNASSIGNED, status: {connectorStatus: {connector: {state: UNASSIGNED}}}}
    - {pending: a task is FAILED, status: {connectorStatus: {tasks: [{state: RUNNING}, {state: FAILED}]}}}
    - {pending: restart, metadata: {annotations: {strimzi.io/restart: "true"}}}
    - {pending: restart, metadata: {annotations: {strimzi.io/restart-task: "0"}}}

- kind: KafkaMirrorMaker2.kafka.strimzi.io
  object: {status: {conditions: [Ready=True], connectors: [&runs {name: eu, connector: {state: RUNNING}, tasks: [{state: RUNNING}]}]}}
  cases:
    - {ready: Ready}
    - {pending: us is PAUSED, status: {connectors: [*runs, {name: us, connector: {state: PAUSED}}]}}
    - {pending: a task is FAILED, status: {connectors: [*runs, {connector: {state: RUNNING}, tasks: [{state: FAILED}]}]}}
    - {pending: restart, metadata: {annotations: {strimzi.io/restart-connector: eu}}}
    - {pending: restart, metadata: {annotations: {strimzi.io/restart-connector-task: "eu:0"}}}

- kind: KafkaNodePool.kafka.strimzi.io
  object: {spec: {replicas: 2}, status: {replicas: 2, nodeIds: [4, 5]}}
  cases:
    - {ready: assigned is 2}
    - {pending: asks for 1, spec: {replicas: 1}}

- kind: KafkaRebalance.kafka.strimzi.io
  object: {status: {conditions: [Ready=True]}}
  cases:
    - {ready: Ready, finished: true}
    - {pending: ProposalReady, finished: false, status: {conditions: [ProposalReady=True]}}
    - {pending: new proposal, finished: false, metadata: {annotations: {strimzi.io/rebalance: refresh}}}
    - {ready: exists, metadata: {annotations: {strimzi.io/rebalance-template: "true"}}, status: null}
