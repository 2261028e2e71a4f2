use super::{Table, check, has_finished};
use crate::model::verdict::State::{Failed, Pending, Ready};

#[rustfmt::skip]
pub const CASES: Table = &[
    ("FlinkCluster.flinkoperator.k8s.io", &[
        (Ready, "cluster is Running",
            "status: {state: Running, components: {jobManager: {state: Ready}, jobManagerService: {state: Ready}, \
             taskManager: {state: Ready}}}"),
        (Ready, "cluster is Running",
            "status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, jobManagerService: {state: \
             Ready}, taskManagerStatefulSet: {state: Ready}}}"),
        (Pending, "cluster is Creating",
            "status: {state: Creating, components: {jobManager: {state: Ready}, jobManagerService: {state: Ready}, \
             taskManager: {state: Ready}}}"),
        (Pending, "jobManager is not reported",
            "status: {state: Running, components: {jobManagerService: {state: Ready}, taskManager: {state: Ready}}}"),
        (Pending, "taskManager is NotReady",
            "status: {state: Running, components: {jobManager: {state: Ready}, jobManagerService: {state: Ready}, \
             taskManager: {state: NotReady}}}"),
        (Ready, "job is Running",
            "spec: {job: {}}, status: {state: Running, components: {job: {state: Running}, jobManager: {state: \
             Ready}, jobManagerService: {state: Ready}, taskManager: {state: Ready}}}"),
        (Ready, "job is Running",
            "spec: {job: {mode: Application}}, status: {state: Running, components: {job: {state: Running}, \
             jobManagerService: {state: Ready}, taskManager: {state: Ready}}}"),
        (Pending, "job is not reported",
            "spec: {job: {}}, status: {state: Running, components: {jobManager: {state: Ready}, jobManagerService: \
             {state: Ready}, taskManager: {state: Ready}}}"),
        (Pending, "cluster is Updating",
            "spec: {job: {}}, status: {state: Updating, components: {job: {state: Running}}}"),
        (Ready, "Succeeded",
            "spec: {job: {}}, status: {state: Stopped, components: {job: {state: Succeeded}}, revision: \
             {currentRevision: r1, nextRevision: r1}}"),
        (Pending, "revision r3", "status: {state: Running, currentRevision: r2, nextRevision: r3}"),
        (Pending, "revision r2",
            "spec: {job: {}}, status: {components: {job: {state: Failed}}, revision: {currentRevision: r1, \
             nextRevision: r2}}"),
        (Failed, "Failed: no jar; exit 1",
            "spec: {job: {}}, status: {state: Running, components: {job: {state: Failed, failureReasons: [no jar, \
             exit 1]}}}"),
        (Failed, "DeployFailed",
            "spec: {job: {restartPolicy: Never}}, status: {components: {job: {state: DeployFailed}}}"),
        (Failed, "Lost", "spec: {job: {}}, status: {components: {job: {state: Lost}}}"),
        (Pending, "Lost",
            "spec: {job: {restartPolicy: FromSavepointOnFailure}}, status: {components: {job: {state: Lost}}}"),
        (Failed, "Cancelled",
            "spec: {job: {restartPolicy: FromSavepointOnFailure}}, status: {components: {job: {state: Cancelled}}}"),
    ]),
    ("FlinkDeployment.flink.apache.org", &[
        (Ready, "JobManager is READY",
            "status: {jobManagerDeploymentStatus: READY, reconciliationStatus: {state: DEPLOYED}}"),
        (Pending, "DEPLOYING", "status: {jobManagerDeploymentStatus: DEPLOYING}"),
        (Pending, "bad memory size", "status: {jobManagerDeploymentStatus: READY, error: bad memory size}"),
        (Ready, "job is RUNNING",
            "spec: {job: {}}, status: {jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}"),
        (Pending, "MISSING",
            "spec: {job: {}}, status: {jobManagerDeploymentStatus: MISSING, jobStatus: {state: RUNNING}}"),
        (Ready, "job is FINISHED",
            "spec: {job: {}}, status: {jobManagerDeploymentStatus: MISSING, jobStatus: {state: FINISHED}}"),
        (Pending, "suspended", "spec: {job: {state: suspended}}, status: {jobStatus: {state: FINISHED}}"),
        (Pending, "UPGRADING",
            "spec: {job: {}}, status: {jobStatus: {state: FINISHED}, reconciliationStatus: {state: UPGRADING}}"),
        (Failed, "rolled back",
            "spec: {job: {}}, status: {jobStatus: {state: RUNNING}, reconciliationStatus: {state: ROLLED_BACK}}"),
        (Failed, "FAILED: no class", "spec: {job: {}}, status: {jobStatus: {state: FAILED}, error: no class}"),
        (Pending, "FAILED",
            "spec: {job: {}, flinkConfiguration: {kubernetes.operator.job.restart.failed: 'true'}}, status: \
             {jobStatus: {state: FAILED}}"),
    ]),
    ("FlinkSessionJob.flink.apache.org", &[
        (Ready, "RUNNING", "status: {jobStatus: {state: RUNNING}}"),
        (Pending, "no such jar", "status: {jobStatus: {state: RUNNING}, error: no such jar}"),
        (Pending, "RESTARTING", "status: {jobStatus: {state: RESTARTING}}"),
        (Failed, "CANCELED", "status: {jobStatus: {state: CANCELED}}"),
    ]),
];

#[test]
fn verdicts() {
    check(CASES);
}

#[test]
fn a_job_that_will_be_restarted_has_not_finished() {
    let (cluster, failed) = ("FlinkCluster.flinkoperator.k8s.io", "status: {components: {job: {state: Failed}}}");
    assert!(has_finished(cluster, failed));
    assert!(!has_finished(cluster, &format!("spec: {{job: {{restartPolicy: FromSavepointOnFailure}}}}, {failed}")));

    let (deployment, stopped) = ("FlinkDeployment.flink.apache.org", "status: {jobStatus: {state: FINISHED}}");
    assert!(has_finished(deployment, stopped));
    assert!(!has_finished(deployment, &format!("spec: {{job: {{state: suspended}}}}, {stopped}")));
}
