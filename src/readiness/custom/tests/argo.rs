use super::{Table, check, has_finished, replicas};
use crate::model::verdict::State::{Failed, Pending, Ready};

#[rustfmt::skip]
pub const CASES: Table = &[
    ("Application.argoproj.io", &[
        (Ready, "Synced and Healthy",
            "status: {sync: {status: Synced}, health: {status: Healthy}, operationState: {phase: Succeeded}}"),
        (Ready, "Healthy",
            "spec: {source: {path: a, chart: ''}}, status: {sync: {status: Synced, comparedTo: {source: {path: a}}}, \
             health: {status: Healthy}}"),
        (Pending, "new source",
            "spec: {source: {path: b}}, status: {sync: {status: Synced, comparedTo: {source: {path: a}}}, health: \
             {status: Healthy}}"),
        (Pending, "new source",
            "spec: {sources: [{path: a}, {path: b}]}, status: {sync: {comparedTo: {sources: [{path: a}]}}}"),
        (Pending, "OutOfSync", "status: {sync: {status: OutOfSync}, health: {status: Healthy}}"),
        (Pending, "Degraded", "status: {sync: {status: Synced}, health: {status: Degraded}}"),
        (Pending, "requested", "operation: {sync: {}}, status: {sync: {status: Synced}, health: {status: Healthy}}"),
        (Pending, "Failed: hook",
            "status: {sync: {status: Synced}, health: {status: Healthy}, operationState: {phase: Failed, message: \
             hook}}"),
        (Pending, "ComparisonError: no repo", "status: {conditions: [{type: ComparisonError, message: no repo}]}"),
    ]),
    ("ApplicationSet.argoproj.io", &[
        (Ready, "ResourcesUpToDate", "status: {conditions: [ErrorOccurred=False, ResourcesUpToDate=True]}"),
        (Pending, "RolloutProgressing", "status: {conditions: [ResourcesUpToDate=True, RolloutProgressing=True]}"),
        (Pending, "ErrorOccurred", "status: {conditions: [ErrorOccurred=True]}"),
    ]),
    ("Rollout.argoproj.io", &[
        (Ready, "Healthy", "metadata: {generation: 4}, status: {observedGeneration: '4', phase: Healthy}"),
        (Ready, "2 of 2",
            "spec: {replicas: 2}, status: {availableReplicas: 2, updatedReplicas: 2, currentPodHash: a, stableRS: a}"),
        (Pending, "not promoted",
            "spec: {replicas: 2}, status: {availableReplicas: 2, updatedReplicas: 2, currentPodHash: b, stableRS: a}"),
        (Pending, "Progressing", "status: {phase: Progressing, conditions: [Available=True]}"),
        (Pending, "paused: BlueGreenPause", "status: {phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}"),
        (Pending, "resuming", "status: {phase: Healthy, controllerPause: true}"),
        (Pending, "InvalidSpec", "status: {phase: Degraded, conditions: [InvalidSpec=True]}"),
        (Pending, "referenced workload",
            "metadata: {annotations: {rollout.argoproj.io/workload-generation: '8'}}, status: {phase: Healthy, \
             workloadObservedGeneration: '7'}"),
        (Failed, "aborted", "status: {phase: Degraded, abort: true}"),
        (Failed, "ProgressDeadlineExceeded",
            "status: {phase: Degraded, conditions: [Progressing=False/ProgressDeadlineExceeded]}"),
    ]),
    ("Workflow.argoproj.io", &[
        (Ready, "Succeeded", "status: {phase: Succeeded}"),
        (Pending, "Running", "status: {phase: Running}"),
        (Failed, "Failed: step two", "status: {phase: Failed, message: step two, conditions: [Completed=True]}"),
    ]),
    ("AnalysisRun.argoproj.io", &[
        (Ready, "Successful", "status: {phase: Successful}"),
        (Pending, "Pending", "status: {phase: Pending}"),
        (Failed, "Inconclusive", "status: {phase: Inconclusive}"),
    ]),
    ("Experiment.argoproj.io", &[
        (Ready, "Successful", "status: {phase: Successful}"),
        (Pending, "Running", "status: {phase: Running}"),
        (Failed, "Error", "status: {phase: Error}"),
    ]),
    ("CronWorkflow.argoproj.io", &[
        (Ready, "exists", "status: {lastScheduledTime: today}"),
        (Pending, "SpecError", "status: {conditions: [SpecError=True]}"),
    ]),
];

#[test]
fn verdicts() {
    check(CASES);
}

#[test]
fn a_run_finishes_well_or_badly() {
    assert!(has_finished("Workflow.argoproj.io", "status: {phase: Error}"));
    assert!(has_finished("AnalysisRun.argoproj.io", "status: {phase: Inconclusive}"));
    assert!(!has_finished("Experiment.argoproj.io", "status: {phase: Running}"));
}

#[test]
fn a_rollout_leaves_out_a_count_of_zero() {
    assert_eq!(replicas("Rollout.argoproj.io", "spec: {replicas: 4}, status: {replicas: 4}"), Some((0, 4)));
}
