//! Reads the test objects in `operators/NAME.tests.yaml`.

use super::super::operators::OPERATORS;
use crate::input::mapping::one_or_many;
use serde_json::{Value, json};
use std::fmt;

pub const OUTCOMES: [&str; 4] = ["ready", "pending", "failed", "provisional"];

pub struct Case {
    pub group: String,
    pub kind: String,
    pub object: Value,
    /// One of `OUTCOMES`, and a part of the reason.
    pub outcome: (&'static str, String),
    pub finished: Option<Value>,
    pub replicas: Option<Value>,
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{} {:?} {}", self.kind, self.group, self.outcome, self.object)
    }
}

pub fn read(file: &str) -> Value {
    let path = format!("{}/src/readiness/catalogue/operators/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{file}: {error}"));
    serde_yaml::from_str(&text).unwrap_or_else(|error| panic!("{file}: {error}"))
}

pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    for operator in &OPERATORS {
        for table in one_or_many(&read(&format!("{}.tests.yaml", operator.name))) {
            for kind in one_or_many(&table["kind"]) {
                let rows = one_or_many(&table["cases"]).iter();
                cases.extend(rows.map(|row| case(kind.as_str().unwrap(), &table["object"], row)));
            }
        }
    }
    cases
}

fn case(name: &str, base: &Value, row: &Value) -> Case {
    let (kind, group) = name.split_once('.').unwrap_or_else(|| panic!("{name} has no group"));
    let mut patch = row.as_object().unwrap().clone();
    let (finished, replicas) = (patch.remove("finished"), patch.remove("replicas"));
    let outcomes = OUTCOMES.into_iter().filter_map(|state| Some((state, patch.remove(state)?.as_str()?.to_owned())));
    let [outcome] = outcomes.collect::<Vec<_>>().try_into().unwrap_or_else(|_| panic!("{name}: one outcome in {row}"));
    // An unquoted comma would otherwise cut a reason short, unnoticed.
    assert!(patch.keys().all(|key| !key.contains(' ')), "{name}: a stray key in {row}");
    let mut object = base.clone();
    merge(&mut object, &patch.into());
    expand_conditions(&mut object);
    Case { group: group.into(), kind: kind.into(), object, outcome, finished, replicas }
}

/// A JSON merge patch, as in `kubectl patch --type merge`.
fn merge(base: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return *base = patch.clone() };
    if !base.is_object() {
        *base = json!({});
    }
    for (key, value) in fields {
        match value {
            Value::Null => _ = base.as_object_mut().unwrap().remove(key),
            _ => merge(&mut base[key], value),
        }
    }
}

/// A condition may be written `Type=Status[/Reason][@observedGeneration]`.
fn expand_conditions(value: &mut Value) {
    for condition in value.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten() {
        let Some((kind, rest)) = condition.as_str().and_then(|text| text.split_once('=')) else { continue };
        let (rest, generation) = rest.split_once('@').unwrap_or((rest, ""));
        let (status, reason) = rest.split_once('/').unwrap_or((rest, ""));
        let generation = generation.parse::<i64>().ok();
        *condition = json!({"type": kind, "status": status, "reason": reason, "observedGeneration": generation});
    }
    match value {
        Value::Object(fields) => fields.values_mut().for_each(expand_conditions),
        Value::Array(items) => items.iter_mut().for_each(expand_conditions),
        _ => {}
    }
}
