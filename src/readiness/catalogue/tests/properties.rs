//! What holds of every rule, whatever its operator.

use super::{cases, judge};
use crate::k8s::object::Fields;
use crate::model::verdict::{Caveat, State};
use crate::readiness::catalogue::{finished, replicas, rule_for};
use fastrand::Rng;
use serde_json::{Value, json};

fn junk(rng: &mut Rng) -> Value {
    let choices = json!([null, true, false, 0, -1, i64::MAX, i64::MIN, u64::MAX, 0.5, "", "-", "7", "é\n", "True",
        "Running", [], [null], [[1]], {}, {"type": 1}, [{"type": "Ready"}], [{"type": "Ready", "status": []}]]);
    rng.choice(choices.as_array().unwrap()).unwrap().clone()
}

fn mangle(value: &mut Value, rng: &mut Rng) {
    match value {
        _ if rng.u8(..8) == 0 => *value = junk(rng),
        Value::Object(fields) => fields.values_mut().for_each(|field| mangle(field, rng)),
        Value::Array(items) => {
            items.extend(items.first().cloned().filter(|_| rng.bool()));
            items.iter_mut().for_each(|item| mangle(item, rng));
        }
        _ => {}
    }
}

#[test]
fn mangled_objects_always_get_a_reason_and_never_panic() {
    let mut rng = Rng::with_seed(1);
    let cases = cases::all();
    for original in &cases {
        for _ in 0..10 {
            let mut mangled = original.object.clone();
            mangle(&mut mangled, &mut rng);
            let case = if rng.bool() { original } else { rng.choice(&cases).unwrap() };
            let (verdict, end) = (judge(case, &mangled), finished(&case.group, &case.kind, &mangled));
            assert!(!verdict.reason.is_empty() && verdict.state != State::Unknown, "{} {mangled}", case.kind);
            assert!(!end.reason.is_empty() && end.state != State::Failed, "{} {mangled}", case.kind);
            replicas(&case.group, &case.kind, &mangled);
        }
    }
}

#[test]
fn an_empty_status_is_ready_only_where_existence_is_enough() {
    let empty = json!([null, {}, [], "", {"conditions": []}, {"conditions": null}, {"observedGeneration": 9}]);
    for mut case in cases::all() {
        for status in empty.as_array().unwrap() {
            // The generation is all that ExternalDNS ever writes.
            if case.kind == "DNSEndpoint" && !status["observedGeneration"].is_null() {
                continue;
            }
            case.object["status"] = status.clone();
            let verdict = judge(&case, &case.object);
            let only_exists = rule_for(&case.group, &case.kind, &case.object).is_some_and(|rule| rule.only_exists());
            let excused = only_exists && verdict.is_ready() && verdict.caveat == Some(Caveat::Warning);
            assert!(verdict.state == State::Pending || excused, "{case}: {verdict:?}");
            assert!(!finished(&case.group, &case.kind, &case.object).is_ready(), "{case}");
        }
    }
}

#[test]
fn an_old_observed_generation_is_never_ready_or_failed() {
    for mut case in cases::all() {
        case.object["metadata"]["generation"] = json!(100);
        case.object["status"]["observedGeneration"] = json!("99");
        let only_exists = rule_for(&case.group, &case.kind, &case.object).is_some_and(|rule| rule.only_exists());
        if !only_exists || case.object.conditions().next().is_some() {
            assert_eq!(judge(&case, &case.object).state, State::Pending, "{case}");
        }
    }
}
