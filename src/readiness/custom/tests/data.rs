use super::{Table, check, has_finished, replicas};
use crate::model::verdict::State::{Failed, Pending, Ready};

#[rustfmt::skip]
pub const CASES: Table = &[
    ("Cluster.postgresql.cnpg.io", &[
        (Ready, "2 of 2", "spec: {instances: 2}, status: {phase: Cluster in healthy state, readyInstances: 2}"),
        (Pending, "0 of 2",
            "spec: {instances: 2}, status: {phase: Cluster in healthy state, conditions: [Ready=True]}"),
        (Pending, "Switchover", "status: {phase: Switchover in progress, readyInstances: 1, conditions: [Ready=True]}"),
        (Pending, "hibernated",
            "metadata: {annotations: {cnpg.io/hibernation: 'on'}}, status: {phase: Cluster in healthy state, \
             readyInstances: 1}"),
        (Failed, "unrecoverable", "status: {phase: Cluster is in an unrecoverable state}"),
    ]),
    ("Backup.postgresql.cnpg.io", &[
        (Ready, "completed", "status: {phase: completed}"),
        (Pending, "running", "status: {phase: running}"),
    ]),
    ("postgresql.acid.zalan.do", &[
        (Ready, "Running", "status: {PostgresClusterStatus: Running}"),
        (Pending, "SyncFailed", "status: {PostgresClusterStatus: SyncFailed}"),
        (Failed, "invalid", "status: {PostgresClusterStatus: Invalid}"),
    ]),
    ("Elasticsearch.elasticsearch.k8s.elastic.co", &[
        (Ready, "green",
            "spec: {nodeSets: [{count: 1}, {count: 4}]}, status: {phase: Ready, health: green, availableNodes: 5}"),
        (Pending, "4 of 5",
            "spec: {nodeSets: [{count: 1}, {count: 4}]}, status: {phase: Ready, health: green, availableNodes: 4}"),
        (Pending, "yellow", "status: {phase: Ready, health: yellow, availableNodes: 1}"),
        (Pending, "Stalled", "status: {phase: Stalled, health: green, availableNodes: 1}"),
        (Failed, "invalid", "status: {phase: Invalid}"),
    ]),
    ("Kibana.kibana.k8s.elastic.co", &[
        (Ready, "green", "status: {health: green}"),
        (Pending, "red", "status: {health: red}"),
    ]),
    ("RabbitmqCluster.rabbitmq.com", &[
        (Ready, "AllReplicasReady",
            "status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, NoWarnings=False]}"),
        (Pending, "AllReplicasReady is False", "status: {conditions: [AllReplicasReady=False, ClusterAvailable=True]}"),
        (Pending, "ReconcileSuccess",
            "status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, ReconcileSuccess=False]}"),
    ]),
    ("Queue.rabbitmq.com", &[
        (Ready, "Ready", "status: {conditions: [Ready=True]}"),
        (Pending, "Ready is False", "status: {conditions: [Ready=False]}"),
    ]),
    ("Kafka.kafka.strimzi.io", &[
        (Ready, "Ready", "status: {conditions: [Warning=True, Ready=True]}"),
        (Pending, "NotReady is True: Creating", "status: {conditions: [NotReady=True/Creating]}"),
        (Pending, "ReconciliationPaused is True", "status: {conditions: [ReconciliationPaused=True]}"),
    ]),
    ("KafkaTopic.kafka.strimzi.io", &[
        (Ready, "Ready", "spec: {replicas: 3}, status: {conditions: [Ready=True]}"),
    ]),
    ("SparkApplication.sparkoperator.k8s.io", &[
        (Ready, "COMPLETED", "status: {applicationState: {state: COMPLETED}}"),
        (Ready, "RUNNING", "status: {applicationState: {state: RUNNING}, executorState: {a: FAILED, b: RUNNING}}"),
        (Ready, "RUNNING", "spec: {dynamicAllocation: {enabled: true}}, status: {applicationState: {state: RUNNING}}"),
        (Pending, "no executor", "status: {applicationState: {state: RUNNING}, executorState: {a: PENDING}}"),
        (Pending, "SUBMISSION_FAILED", "status: {applicationState: {state: SUBMISSION_FAILED}}"),
        (Failed, "FAILED: driver died", "status: {applicationState: {state: FAILED, errorMessage: driver died}}"),
    ]),
    ("VolumeSnapshot.snapshot.storage.k8s.io", &[
        (Ready, "ready to use", "status: {readyToUse: true}"),
        (Pending, "over quota", "status: {readyToUse: false, error: {message: over quota}}"),
    ]),
    ("VolumeSnapshotContent.snapshot.storage.k8s.io", &[
        (Ready, "ready to use", "status: {readyToUse: true}"),
        (Pending, "not ready", "status: {snapshotHandle: s1}"),
    ]),
];

#[test]
fn verdicts() {
    check(CASES);
}

#[test]
fn spark_finishes_only_when_it_will_not_retry() {
    for (state, ended) in [("COMPLETED", true), ("FAILED", true), ("FAILING", false), ("RUNNING", false)] {
        let fields = format!("status: {{applicationState: {{state: {state}}}}}");
        assert_eq!(has_finished("SparkApplication.sparkoperator.k8s.io", &fields), ended, "{state}");
    }
}

#[test]
fn instances_and_nodes_count_as_replicas() {
    assert_eq!(
        replicas("Cluster.postgresql.cnpg.io", "spec: {instances: 3}, status: {readyInstances: 2}"),
        Some((2, 3))
    );
    let nodes = "spec: {nodeSets: [{count: 2}, {count: 2}]}, status: {availableNodes: 1}";
    assert_eq!(replicas("Elasticsearch.elasticsearch.k8s.elastic.co", nodes), Some((1, 4)));
}
