//! An Application has no observed generation, but its status repeats the parts of the spec that were compared.

use crate::k8s::object::{Fields, join_present};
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
    } else if is_since_2_8(object) && !same(&spec["ignoreDifferences"], &compared["ignoreDifferences"]) {
        "ignoreDifferences"
    } else {
        return None;
    };
    // An invalid spec is never compared, so the error is the real news.
    let error = error_condition(object).unwrap_or_default();
    Some(join_present(&format!("Argo CD has not compared the new {changed} yet"), &error))
}

/// Argo CD 2.8 began to record the ignored differences and the namespace's metadata, and also its own namespace.
fn is_since_2_8(object: &Value) -> bool {
    !object.text("status.controllerNamespace").is_empty()
        || !object.items("status.sync.comparedTo.ignoreDifferences").is_empty()
}

/// Follows `HasChangedManagedNamespaceMetadata`, which makes the next comparison OutOfSync.
pub fn namespace_unsynced(object: &Value) -> Option<String> {
    let wanted = object.at("spec.syncPolicy").get("managedNamespaceMetadata")?;
    let synced = &object.at("status.operationState").get("syncResult")?["managedNamespaceMetadata"];
    (is_since_2_8(object) && !same(wanted, synced))
        .then(|| "the new managedNamespaceMetadata is not synced yet".to_owned())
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

fn same(left: &Value, right: &Value) -> bool {
    essence(left, false) == essence(right, false)
}

/// Drops the empty values that Go leaves out or adds when it copies the spec. Helm's values are copied `verbatim`, so
/// `enabled: false` is an edit there, and only a null is lost, to the merge patch that writes the status.
fn essence(value: &Value, verbatim: bool) -> Value {
    let kept = match value {
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, field)| (key, essence(field, verbatim || key == "valuesObject")));
            fields.filter(|(_, field)| !field.is_null()).collect()
        }
        Value::Array(items) => items.iter().map(|item| essence(item, verbatim)).collect(),
        _ => value.clone(),
    };
    let is_empty = kept == json!({}) || (!verbatim && (kept == json!([]) || kept == "" || kept == false));
    if is_empty { Value::Null } else { kept }
}

/// These conditions have no status: being listed is what raises them.
pub fn error_condition(object: &Value) -> Option<String> {
    let error = object.conditions().find(|condition| condition.kind().ends_with("Error"))?;
    Some(join_present(error.kind(), error.message()))
}

pub fn unsuccessful_sync(object: &Value) -> Option<String> {
    let operation = object.at("status.operationState");
    let phase = operation.text("phase");
    if matches!(phase, "" | "Succeeded") || is_withdrawn(object) {
        return None;
    }
    let mut reason = join_present(&format!("the last sync is {phase}"), operation.text("message"));
    // Its Job may be gone by now.
    if let Some(hook) = failed_hooks(object).next() {
        let name = format!("; the hook {}/{} failed", hook.text("kind").to_lowercase(), hook.text("name"));
        reason += &join_present(&name, hook.text("message"));
    }
    Some(reason)
}

/// The failure of an earlier commit's sync says nothing against a commit that has yet to be synced.
pub fn failed_sync(object: &Value) -> Option<String> {
    let is_last_word = object.text("status.sync.status") == "Synced" || !synced_something_else(object);
    unsuccessful_sync(object).filter(|_| has_failed(object) && is_last_word && object["operation"].is_null())
}

/// The status cannot tell a revert from a commit that leaves the fault in a hook.
pub fn withdrawn_sync(object: &Value) -> Option<String> {
    is_withdrawn(object).then(|| "the last sync, of another revision, failed, and no hook has run since".into())
}

/// A revert of what could not be applied leaves nothing to sync, so the failed sync stays the last one for good.
/// But a hook after PreSync may have failed over what runs now, whichever commit has followed. The result cannot say
/// whether anything was changed before it, since each retry applies all again and replaces the result.
fn is_withdrawn(object: &Value) -> bool {
    let may_be_about_what_runs = failed_hooks(object).any(|it| matches!(it.text("syncPhase"), "Sync" | "PostSync"));
    has_failed(object) && synced_something_else(object) && !may_be_about_what_runs
}

fn failed_hooks(object: &Value) -> impl Iterator<Item = &Value> {
    let tasks = object.items("status.operationState.syncResult.resources").iter();
    tasks.filter(|task| !task.text("hookType").is_empty() && matches!(task.text("hookPhase"), "Failed" | "Error"))
}

fn has_failed(object: &Value) -> bool {
    matches!(object.text("status.operationState.phase"), "Failed" | "Error")
}

/// Whether the last sync was of another revision, or of other parameters, than the last comparison.
fn synced_something_else(object: &Value) -> bool {
    let (synced, sync) = (object.at("status.operationState.syncResult"), object.at("status.sync"));
    let differs = |now: &Value, field: &str| !same(&synced[field], &Value::Null) && !same(&synced[field], &now[field]);
    ["revision", "revisions"].iter().any(|field| differs(sync, field))
        || ["source", "sources"].iter().any(|field| differs(&sync["comparedTo"], field))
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
