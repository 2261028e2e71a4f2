operator: Strimzi
repository: strimzi/strimzi-kafka-operator
groups: [kafka.strimzi.io]
rules:
  # Only the Ready condition or one of these is written, so each stands in for Ready=False.
  - kind: [Kafka, KafkaConnect, KafkaBridge, KafkaMirrorMaker, KafkaUser]
    source: [StatusUtils.java, KafkaAssemblyOperator.java, KafkaReconciler.java]
    doc: Ready, and not paused. A Kafka runs the version in the spec.
    pendingOn:
      - &paused
        jsonpath={.metadata.annotations.strimzi\.io/pause-reconciliation}=true: reconciliation is paused
      - &unready condition=NotReady|ReconciliationPaused
      - jsonpath={.status.kafkaVersion}!={.spec.kafka.version}: Kafka {.status.kafkaVersion} is running, not {.spec.kafka.version}
    for: condition=Ready

  - kind: KafkaTopic
    source: BatchingTopicController.java
    doc: The same, and it is managed, with no change of replicas under way.
    pendingOn:
      - *paused
      - *unready
      - jsonpath={.metadata.annotations.strimzi\.io/managed}=false: the operator does not manage this topic
      - jsonpath={.status.replicasChange.state}: "a change to {.status.replicasChange.targetReplicas} replicas is {.status.replicasChange.state}: {.status.replicasChange.message}"
    for: condition=Ready

  # Ready means only that nothing is FAILED, and older operators did not go that far.
  - kind: KafkaConnector
    source: KafkaConnectAssemblyOperator.java
    doc: The same, and the connector and its tasks are RUNNING, with no restart requested.
    pendingOn:
      - *paused
      - *unready
      - jsonpath={.spec.state}=paused|stopped: the spec asks for it to be {.spec.state}
      - jsonpath={.status.connectorStatus.connector.state}!=RUNNING: the connector is {.status.connectorStatus.connector.state}
      - jsonpath={.status.connectorStatus.tasks[?(@.state!="RUNNING")]}: a task is {.status.connectorStatus.tasks[?(@.state!="RUNNING")].state}
      # The operator removes each annotation when it has handled it.
      - jsonpath={.metadata.annotations.strimzi\.io/restart}!=false: a restart is requested
      - jsonpath={.metadata.annotations.strimzi\.io/restart-task}: a restart is requested
    for: condition=Ready

  - kind: KafkaMirrorMaker2
    source: KafkaMirrorMaker2AssemblyOperator.java
    doc: The same, for each of its connectors.
    pendingOn:
      - *paused
      - *unready
      - jsonpath={.status.connectors[?(@.connector.state!="RUNNING")]}: "{.status.connectors[?(@.connector.state!='RUNNING')].name} is {.status.connectors[?(@.connector.state!='RUNNING')].connector.state}"
      - jsonpath={.status.connectors[*].tasks[?(@.state!="RUNNING")]}: a task is {.status.connectors[*].tasks[?(@.state!="RUNNING")].state}
      - jsonpath={.metadata.annotations.strimzi\.io/restart-connector}: a restart is requested
      - jsonpath={.metadata.annotations.strimzi\.io/restart-connector-task}: a restart is requested
    for: condition=Ready

  # Its conditions are only warnings, and its replicas are those assigned, ready or not.
  - kind: KafkaNodePool
    source: [KafkaReconciler.java, KafkaPool.java]
    doc: Its Kafka has assigned all its nodes. Wait for the Kafka to know that they run.
    for:
      - jsonpath={.status.replicas}=={.spec.replicas}: the number of nodes assigned is {.status.replicas}, and the spec asks for {.spec.replicas}

  - kind: KafkaRebalance
    when: jsonpath={.metadata.annotations.strimzi\.io/rebalance-template}=true
    for: exists

  # Its one condition is named after its state.
  - kind: KafkaRebalance
    source: [KafkaRebalanceAssemblyOperator.java, KafkaRebalanceState.java]
    doc: Ready, which means that the rebalance is done. A template only has to exist.
    staleOn:
      - jsonpath={.metadata.annotations.strimzi\.io/rebalance}=refresh: a new proposal is requested
    pendingOn: condition=PendingProposal|ProposalReady|Rebalancing|Stopped|NotReady|ReconciliationPaused
    for: condition=Ready
    finishedOn: condition=Ready|Stopped
