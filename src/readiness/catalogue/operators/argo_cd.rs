//! An Application has no observed generation, but its status repeats the parts of the spec that were compared.

use crate::model::object::{Fields, join_present};
use serde_json::{Value, json};

/// Follows `needRefreshAppStatus`.
pub fn uncompared(object: &Value) -> Option<String> {
    let (spec, compared) = (&object["spec"], object.at("status.sync").get("comparedTo")?);
    let same_source = match spec.get("sourceHydrator") {
        Some(hydrator) => same(&hydrated_source(hydrator), &compared["source"]),
        None if spec.items("sources").is_empty() => same(&spec["source"], &compared["source"]),
        None => same(&spec["sources"], &compared["sources"]),
    };
    let changed = if !same_source {
        "source"
    } else if !same_destination(&spec["destination"], &compared["destination"]) {
        "destination"
    } else {
        return None;
    };
    Some(format!("Argo CD has not compared the new {changed} yet"))
}

/// Argo CD before 2.8 never records these, so this must not hold back a user's own checks as `uncompared` does.
pub fn ignores_otherwise(object: &Value) -> Option<String> {
    let compared = object.at("status.sync").get("comparedTo")?;
    (!same(object.at("spec.ignoreDifferences"), &compared["ignoreDifferences"]))
        .then(|| "Argo CD has not compared with the new ignoreDifferences yet (before 2.8, it cannot say)".to_owned())
}

/// Follows `HasChangedManagedNamespaceMetadata`, which makes the next comparison OutOfSync.
pub fn namespace_unsynced(object: &Value) -> Option<String> {
    let wanted = object.at("spec.syncPolicy").get("managedNamespaceMetadata")?;
    let synced = &object.at("status.operationState").get("syncResult")?["managedNamespaceMetadata"];
    (!same(wanted, synced)).then(|| "the new managedNamespaceMetadata is not synced yet".to_owned())
}

/// Follows `GetSyncSource`.
fn hydrated_source(hydrator: &Value) -> Value {
    let repository = match hydrator.text("syncSource.repoURL") {
        "" => hydrator.text("drySource.repoURL"),
        own => own,
    };
    let sync = &hydrator["syncSource"];
    json!({"repoURL": repository, "path": sync["path"], "targetRevision": sync["targetBranch"]})
}

/// A cluster is given by name or by server, and the status may have the other filled in.
fn same_destination(wanted: &Value, compared: &Value) -> bool {
    let cluster = if wanted.text("name").is_empty() { "server" } else { "name" };
    [cluster, "namespace"].iter().all(|field| same(&wanted[field], &compared[field]))
}

/// Equal, but for the empty values that Go leaves out or adds when it copies the spec.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Object(lefts), Value::Object(rights)) => lefts
            .keys()
            .chain(rights.keys().filter(|key| !lefts.contains_key(*key)))
            .all(|key| same(&left[key], &right[key])),
        (Value::Array(lefts), Value::Array(rights)) => {
            lefts.len() == rights.len() && lefts.iter().zip(rights).all(|(left, right)| same(left, right))
        }
        _ => left == right || (is_empty(left) && is_empty(right)),
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_empty),
        Value::Array(items) => items.is_empty(),
        _ => value.is_null() || value == "" || value == false,
    }
}

/// These conditions have no status: being listed is what raises them.
pub fn error_condition(object: &Value) -> Option<String> {
    let error = object.conditions().find(|condition| condition.kind().ends_with("Error"))?;
    Some(join_present(error.kind(), error.message()))
}

pub fn sync_requested(object: &Value) -> Option<String> {
    (!object["operation"].is_null()).then(|| "a sync is requested".to_owned())
}

/// Until hydration ends, Synced speaks of the manifests that were rendered before.
pub fn unhydrated(object: &Value) -> Option<String> {
    let wanted = object["spec"].get("sourceHydrator")?;
    let last = object.at("status.sourceHydrator.currentOperation");
    let is_requested = !object.at("metadata.annotations")["argocd.argoproj.io/hydrate"].is_null();
    if is_requested || !same(wanted, &last["sourceHydrator"]) {
        return Some("Argo CD has not hydrated the source yet".to_owned());
    }
    let phase = last.text("phase");
    (phase != "Hydrated").then(|| join_present(&format!("hydration is {phase}"), last.text("message")))
}
