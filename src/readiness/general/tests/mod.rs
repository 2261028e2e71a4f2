mod advice;
mod properties;
mod verdicts;
mod words;

use super::{ready, replicas, run_state, stale};
use crate::model::verdict::Verdict;
use serde_json::{Value, json};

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

#[test]
fn a_run_ends_by_condition_or_phase() {
    for (ended, fields) in [
        (true, "status: {conditions: [Complete=True]}"),
        (true, "status: {conditions: [Failed=True]}"),
        (true, "status: {conditions: [Succeeded=False], completionTime: today}"),
        (true, "status: {phase: Failed}"),
        (true, "status: {phase: PartiallyFailed}"),
        (false, "status: {phase: FinalizingPartiallyFailed}"),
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
