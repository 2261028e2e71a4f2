//! The statuses that Flux's controllers write, each in its internal/controller.

use super::{may_have_pods, present};
use crate::k8s::object::Fields;
use crate::model::custom::{Deployed, Inventory, Reference, Release, Source};
use serde_json::Value;

pub fn source(object: &Value) -> Release {
    let artifact = object.at("status.artifact");
    // The commit from which an OCI artifact was built.
    let built_from = artifact["metadata"]["org.opencontainers.image.revision"].as_str().unwrap_or_default();
    Release { sources: sources("", &[artifact.text("revision"), built_from]), ..Release::default() }
}

pub fn kustomization(object: &Value) -> Release {
    let (attempted, applied) = (object.text("status.lastAttemptedRevision"), object.text("status.lastAppliedRevision"));
    let (history, is_underway) = (object.items("status.history"), !attempted.is_empty() && attempted != applied);
    // The commit from which an OCI artifact was built.
    let built_from = match history.iter().find(|run| run.text("metadata.revision") == attempted) {
        _ if !is_underway => object.text("status.lastAppliedOriginRevision"),
        run => run.map_or("", |run| run.text("metadata.originRevision")),
    };
    let revisions = [if is_underway { attempted } else { applied }, built_from];
    let names = history.iter().flat_map(|run| [run.text("metadata.revision"), run.text("metadata.originRevision")]);
    Release {
        sources: sources(&origin(object, object.at("spec.sourceRef")), &revisions),
        applied_instead: (is_underway && !applied.is_empty()).then(|| applied.into()),
        earlier: present(names),
        deployed: deployed(object, None),
    }
}

pub fn helm_release(object: &Value) -> Release {
    let history = object.items("status.history");
    // Of equals, the first is the newest. After a rollback, that has the old chart.
    let newest = history.iter().rev().max_by_key(|snapshot| snapshot.integer("version")).unwrap_or(&Value::Null);
    let applied = newest["chartVersion"].as_str().unwrap_or(object.text("status.lastAppliedRevision"));
    let attempted = object.text("status.lastAttemptedRevision");
    let is_underway = !attempted.is_empty() && attempted != applied;
    let digest = object.text("status.lastAttemptedRevisionDigest");
    let revisions = if is_underway { [attempted, digest, ""] } else { [applied, digest, newest.text("ociDigest")] };
    let namespace =
        object.at("spec.targetNamespace").as_str().filter(|it| !it.is_empty()).unwrap_or(object.namespace());
    // Only then is the chart built anew for each commit, with that in its version.
    let follows_commits = object.text("spec.chart.spec.reconcileStrategy") == "Revision";
    let origin = if follows_commits { origin(object, object.at("spec.chart.spec.sourceRef")) } else { String::new() };
    Release {
        sources: sources(&origin, &revisions),
        applied_instead: (is_underway && !applied.is_empty()).then(|| applied.into()),
        earlier: present(history.iter().map(|snapshot| snapshot.text("chartVersion"))),
        // It has an inventory only since helm-controller 1.5, and hooks are not in it.
        deployed: deployed(object, Some(namespace)),
    }
}

fn origin(object: &Value, source: &Value) -> String {
    let namespace = source["namespace"].as_str().unwrap_or(object.namespace());
    format!("{} {namespace} {}", source.text("kind"), source.text("name"))
}

fn sources(origin: &str, revisions: &[&str]) -> Vec<Source> {
    let revisions = present(revisions.iter().copied());
    if revisions.is_empty() { Vec::new() } else { vec![Source { origin: origin.into(), revisions }] }
}

fn deployed(object: &Value, release_namespace: Option<&str>) -> Deployed {
    if object.at("spec.kubeConfig").is_object() {
        return Deployed::Elsewhere;
    }
    let mut objects = Vec::new();
    for entry in object.items("status.inventory.entries") {
        // Only the names of Roles and their bindings can hold a further underscore.
        if let [namespace, name, group, kind] = entry.text("id").split('_').collect::<Vec<&str>>()[..] {
            objects.push((Reference::new(group, kind, namespace, name), true));
        }
    }
    objects.retain(|(object, _)| may_have_pods(object));
    Deployed::Here(Inventory { objects, release_namespace: release_namespace.map(Into::into) })
}
