//! Tables of objects and their verdicts, one file for each file of rules, and properties that hold for them all.

mod argo;
mod data;
mod flink;
mod platform;
mod properties;
mod routing;

use crate::model::verdict::{State, Verdict};
use serde_json::{Value, json};

/// "Kind.group", and its cases: the state, a part of the reason, and the object.
type Table = &'static [(&'static str, &'static [(State, &'static str, &'static str)])];

const TABLES: [Table; 5] = [argo::CASES, data::CASES, flink::CASES, platform::CASES, routing::CASES];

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

fn group_and_kind(name: &str) -> (&str, &str) {
    let (kind, group) = name.split_once('.').unwrap();
    (group, kind)
}

/// The `ready` check, in the order in which it is applied.
fn judge(name: &str, object: &Value) -> Verdict {
    let (group, kind) = group_and_kind(name);
    super::stale(group, kind, object).map_or_else(|| super::ready(group, kind, object, true), Verdict::pending)
}

fn check(table: Table) {
    for (name, cases) in table {
        for (state, reason, fields) in *cases {
            let verdict = judge(name, &object(fields));
            assert!(verdict.state == *state && verdict.reason.contains(reason), "{name} {fields}: {verdict:?}");
        }
    }
}

fn has_finished(name: &str, fields: &str) -> bool {
    let (group, kind) = group_and_kind(name);
    super::finished(group, kind, &object(fields)).is_ready()
}

fn replicas(name: &str, fields: &str) -> Option<(i64, i64)> {
    let (group, kind) = group_and_kind(name);
    super::replicas(group, kind, &object(fields))
}
