use super::super::{replicas, run_state};
use super::verdicts::CASES;
use super::{judge, object};
use crate::model::verdict::State;
use fastrand::Rng;
use serde_json::{Value, json};

fn objects() -> impl Iterator<Item = (&'static str, Value)> {
    CASES.iter().flat_map(|(kind, cases)| cases.iter().map(|(_, _, fields)| (*kind, object(fields))))
}

fn mangle(value: &mut Value, rng: &mut Rng) {
    let junk =
        json!([null, true, -1, i64::MAX, i64::MIN, 0.5, "", ".", "É/é\n", "Un", [], [null], {}, [{"type": "."}]]);
    match value {
        _ if rng.u8(..8) == 0 => *value = rng.choice(junk.as_array().unwrap()).unwrap().clone(),
        Value::Object(fields) => fields.values_mut().for_each(|field| mangle(field, rng)),
        Value::Array(items) => items.iter_mut().for_each(|item| mangle(item, rng)),
        _ => {}
    }
}

#[test]
fn mangled_objects_always_get_a_reason_and_never_panic() {
    let mut rng = Rng::with_seed(1);
    for (kind, original) in objects() {
        for _ in 0..30 {
            let mut mangled = original.clone();
            mangle(&mut mangled, &mut rng);
            let verdict = judge(kind, &mangled);
            assert!(!verdict.reason.is_empty() && verdict.state != State::Unknown, "{mangled}");
            run_state(&mangled);
            replicas(&mangled);
        }
    }
}

#[test]
fn no_evidence_outweighs_an_objection() {
    for (kind, original) in objects() {
        for objection in [
            "metadata: {generation: 100}, status: {observedGeneration: 99}",
            "spec: {paused: true}",
            "status: {phase: Failed}",
            "status: {ready: false}",
            "spec: {replicas: 9}, status: {availableReplicas: 8}",
        ] {
            let mut changed = original.clone();
            for (part, fields) in object(objection).as_object().unwrap() {
                for (field, value) in fields.as_object().unwrap() {
                    changed[part][field] = value.clone();
                }
            }
            assert!(!judge(kind, &changed).is_ready(), "{changed}");
        }
    }
}
