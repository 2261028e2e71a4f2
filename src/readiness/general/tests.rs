use super::{ready, replicas, run_state, stale};
use crate::model::verdict::State::{self, Failed, Pending, Ready};
use crate::model::verdict::{Caveat, Verdict};
use serde_json::{Value, json};

type Table = &'static [(&'static str, &'static [(State, &'static str, &'static str)])];

/// Reads the inside of a YAML flow mapping. A condition may be written `Type=Status[/Reason][@generation]`.
fn object(fields: &str) -> Value {
    let mut object = serde_yaml::from_str(&format!("{{{fields}}}")).unwrap_or_else(|error| panic!("{fields}: {error}"));
    expand_conditions(&mut object);
    object
}

fn expand_conditions(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(expand_conditions),
        Value::Array(items) => items.iter_mut().for_each(expand_conditions),
        Value::String(text) => {
            let Some((kind, rest)) = text.split_once('=') else { return };
            let (rest, generation) = rest.split_once('@').unwrap_or((rest, ""));
            let (status, reason) = rest.split_once('/').unwrap_or((rest, ""));
            let generation = generation.parse::<i64>().ok();
            *value = json!({"type": kind, "status": status, "reason": reason, "observedGeneration": generation});
        }
        _ => {}
    }
}

fn judge(kind: &str, object: &Value) -> Verdict {
    stale(object).map_or_else(|| ready("example.com", kind, object), Verdict::pending)
}

#[rustfmt::skip]
const CASES: Table = &[
    ("Widget", &[
        (Ready, "Ready is True", "status: {conditions: [Ready=True]}"),
        (Ready, "Ready is True", "status: {conditions: [null, 3, {type: Ready, status: true}]}"),
        (Ready, "Available is True", "status: {conditions: [Available=True, Degraded=False, Progressing=False]}"),
        (Ready, "Available is True", "status: {conditions: [Available=True, Progressing=True/NewReplicaSetAvailable]}"),
        (Ready, "Healthy is True", "status: {conditions: [Healthy=True, NoError=True]}"),
        (Ready, "Succeeded is True", "status: {conditions: [Succeeded=True], steps: [{phase: Failed}]}"),
        (Ready, "phase is Running", "status: {phase: Running, conditions: null}"),
        (Ready, "state is READY", "status: {state: READY, history: [{phase: Failed}]}"),
        (Ready, "status.ready", "status: {ready: true}"),
        (Ready, "Ready is True", "status: {conditions: [Ready=True], phase: Running, startTime: today}"),
        (Ready, "Ready is True",
            "metadata: {generation: 2}, status: {observedGeneration: '2', conditions: [Ready=True]}"),
        (Ready, "Ready is True",
            "metadata: {generation: 2}, status: {conditions: [Ready=True@2, Degraded=True@1, Stalled=True@1]}"),
        (Ready, "Ready is True", "spec: {replicas: 2}, status: {conditions: [Ready=True], replicas: 2}"),
        (Pending, "no status yet", "spec: {size: 1}"),
        (Pending, "Ready is False: Waiting",
            "status: {conditions: [Available=True, Ready=False/Waiting], phase: Ready}"),
        (Pending, "Ready is Unknown", "status: {conditions: [{type: Ready}]}"),
        (Pending, "Ready is False", "status: {conditions: [Ready=False, Ready=True]}"),
        (Pending, "generation 2",
            "metadata: {generation: 2}, status: {observedGeneration: '1', conditions: [Ready=True]}"),
        (Pending, "generation 2", "metadata: {generation: 2}, status: {conditions: [Stalled=True@1]}"),
        (Pending, "before the last change",
            "metadata: {generation: 2}, status: {observedGeneration: 2, conditions: [Ready=True@1]}"),
        (Pending, "Degraded is True", "metadata: {generation: 2}, status: {conditions: [Ready=True, Degraded=True@1]}"),
        (Pending, "Reconciling is True", "status: {conditions: [Ready=True, Reconciling=True]}"),
        (Pending, "BackupFailed is True", "status: {conditions: [Ready=True, BackupFailed=True]}"),
        (Pending, "Progressing is True", "status: {conditions: [Available=True, Progressing=True/NotAvailable]}"),
        (Pending, "ProgressDeadlineExceeded",
            "status: {conditions: [Available=True, Progressing=False/ProgressDeadlineExceeded]}"),
        (Pending, "StepFailed", "status: {conditions: [Complete=True/StepFailed]}"),
        (Pending, "spec.suspend", "spec: {suspend: true}, status: {conditions: [Ready=True]}"),
        (Pending, "phase is Upgrading", "status: {conditions: [Ready=True], phase: Upgrading}"),
        (Pending, "phase is Failed: no disk", "status: {phase: Failed, message: no disk}"),
        (Ready, "Ready is True", "status: {conditions: [Ready=True], past: [{phase: Pending}, {phase: Running}]}"),
        (Pending, "status.ready is false", "status: {phase: Running, ready: false}"),
        (Pending, "1 of 3 replicas available", "spec: {replicas: 3}, status: {phase: Running, readyReplicas: 1}"),
        (Pending, "0 of 2 replicas available", "status: {phase: Running, replicas: 2, unavailableReplicas: 2}"),
        (Pending, "2 of 3 replicas created", "spec: {replicas: 3}, status: {phase: Running, replicas: 2}"),
        (Pending, "2 of 3 replicas updated",
            "spec: {replicas: 2}, status: {phase: Running, replicas: 3, readyReplicas: 3, updatedReplicas: 2}"),
        (Pending, "0 of 2 replicas available", "status: {phase: Running, replicas: 2, updatedReplicas: 2}"),
        (Pending, "cannot tell", "status: {phase: Running, startTime: today}"),
        (Pending, "jsonpath={.status.state}", "status: {state: Shiny}"),
        (Failed, "Stalled is True: BadSpec", "status: {conditions: [Ready=False, Stalled=True/BadSpec]}"),
    ]),
    ("NightlyBackup", &[
        (Ready, "phase is Completed", "status: {phase: Completed}"),
        (Pending, "phase is Running", "status: {phase: Running}"),
    ]),
];

#[test]
fn verdicts() {
    for (kind, cases) in CASES {
        for (state, reason, fields) in *cases {
            let verdict = judge(kind, &object(fields));
            assert!(verdict.state == *state && verdict.reason.contains(reason), "{kind} {fields}: {verdict:?}");
        }
    }
}

#[test]
fn an_unreadable_status_warns_lists_its_conditions_and_suggests_a_check() {
    let verdict = judge("Widget", &object("status: {conditions: [Wired=False, Polished=True]}"));
    assert_eq!((verdict.state, verdict.caveat), (Pending, Some(Caveat::Warning)));
    assert!(verdict.reason.contains("Wired=False, Polished=True"), "{verdict:?}");
    assert!(verdict.reason.contains("for: condition=Polished"), "{verdict:?}");
}

#[test]
fn a_run_ends_by_condition_or_phase() {
    for (ended, fields) in [
        (true, "status: {conditions: [Complete=True]}"),
        (true, "status: {conditions: [Failed=True]}"),
        (true, "status: {conditions: [Succeeded=False], completionTime: today}"),
        (true, "status: {phase: Failed}"),
        (false, "status: {conditions: [Succeeded=False]}"),
        (false, "status: {conditions: [Ready=True], phase: Running}"),
        (false, "metadata: {generation: 2}, status: {conditions: [Complete=True@1]}"),
    ] {
        assert_eq!(run_state(&object(fields)).1, ended, "{fields}");
    }
}

#[test]
fn replicas_need_a_count_of_the_available_ones() {
    assert_eq!(replicas(&object("spec: {replicas: 3}, status: {readyReplicas: 2}")), Some((2, 3)));
    assert_eq!(replicas(&object("spec: {replicas: 3}, status: {replicas: 3}")), None);
}
