use super::super::{RULES, finished, ready, replicas, row_of};
use super::{TABLES, group_and_kind, judge, object};
use crate::model::verdict::{Caveat, State};
use fastrand::Rng;
use serde_json::{Value, json};

fn cases() -> impl Iterator<Item = (&'static str, State, Value)> {
    let kinds = TABLES.into_iter().flatten();
    kinds.flat_map(|(name, cases)| cases.iter().map(|(state, _, fields)| (*name, *state, object(fields))))
}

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
    let kinds: Vec<_> = TABLES.into_iter().flatten().map(|(name, _)| *name).collect();
    for (own_kind, _, original) in cases() {
        for _ in 0..100 {
            let mut mangled = original.clone();
            mangle(&mut mangled, &mut rng);
            let name = if rng.bool() { own_kind } else { rng.choice(&kinds).unwrap() };
            let (group, kind) = group_and_kind(name);
            let (verdict, end) = (judge(name, &mangled), finished(group, kind, &mangled));
            assert!(!verdict.reason.is_empty() && verdict.state != State::Unknown, "{name} {mangled}");
            assert!(!end.reason.is_empty() && end.state != State::Failed, "{name} {mangled}");
            replicas(group, kind, &mangled);
        }
    }
}

#[test]
fn an_empty_status_is_never_ready() {
    let empty = json!([null, {}, [], "", {"conditions": []}, {"conditions": null}, {"observedGeneration": 9}]);
    for (name, _, mut object) in cases() {
        // The exception is a kind that only has to exist, and that comes with a warning.
        let only_exists =
            ["ProviderConfig.", "CronWorkflow.", "ServiceMonitor.", "Probe.", "PrometheusRule.", "Scrape"]
                .iter()
                .any(|kind| name.starts_with(kind))
                || object["spec"]["type"] == "oci";
        for status in empty.as_array().unwrap() {
            object["status"] = status.clone();
            let (group, kind) = group_and_kind(name);
            let verdict = judge(name, &object);
            let excused = only_exists && verdict.is_ready() && verdict.caveat == Some(Caveat::Warning);
            assert!(verdict.state == State::Pending || excused, "{name} {object}: {verdict:?}");
            assert!(!finished(group, kind, &object).is_ready(), "{name} {object}");
        }
    }
}

#[test]
fn an_old_observed_generation_is_never_ready_or_failed() {
    for (name, _, mut object) in cases().filter(|(_, _, object)| object["spec"]["type"] != "oci") {
        object["metadata"]["generation"] = json!(100);
        object["status"]["observedGeneration"] = json!("99");
        assert_eq!(judge(name, &object).state, State::Pending, "{name} {object}");
    }
}

#[test]
fn a_kind_with_a_rule_waits_for_its_status_even_without_a_subresource() {
    for kind in ["Application", "Workflow", "AnalysisRun"] {
        assert_eq!(ready("argoproj.io", kind, &json!({}), false).state, State::Pending, "{kind}");
    }
}

#[test]
fn every_rule_has_a_ready_and_a_pending_case() {
    let row = |name| row_of(group_and_kind(name).0, group_and_kind(name).1);
    let covered: Vec<_> = cases().map(|(name, state, _)| (row(name), state)).collect();
    for (index, (group, kind, _)) in RULES.iter().enumerate() {
        for state in [State::Ready, State::Pending] {
            assert!(covered.contains(&(Some(index), state)), "{kind}.{group} has no {state:?} case");
        }
    }
}

#[test]
fn only_a_kind_with_no_subresource_and_no_status_is_ready_on_existence() {
    let without_subresource = |fields| ready("example.com", "Widget", &object(fields), false);
    let bare = without_subresource("spec: {}");
    assert_eq!((bare.state, bare.caveat), (State::Ready, Some(Caveat::Warning)));
    assert_eq!(without_subresource("status: {}").state, State::Pending);
    assert_eq!(without_subresource("status: {conditions: [Ready=False]}").state, State::Pending);
}
