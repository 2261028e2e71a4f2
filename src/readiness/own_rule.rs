//! Our own rule for a kind: a built-in one's, or else the catalogue's, which falls back on the general rule.

use super::{builtin, catalogue, evaluate::Finding, workloads};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::criteria::MinReplicas;
use crate::model::verdict::{State, Verdict};
use crate::text::some_of;
use serde_json::Value;

/// Judges an object that is not [`stale`].
pub fn ready(resource: &Resource, object: &Value, min_replicas: Option<MinReplicas>) -> Finding {
    if builtin::has_rule(resource) {
        return builtin::ready(&resource.kind, object, min_replicas);
    }
    let own = catalogue::ready(&resource.group, &resource.kind, object, resource.has_status);
    let Some(minimum) = min_replicas else { return Finding::Verdict(own) };
    Finding::Verdict(match catalogue::replicas(&resource.group, &resource.kind, object) {
        Some((available, desired)) => workloads::at_least(minimum, available, desired, own),
        None if own.state == State::Failed => own,
        None => Verdict::pending("its status shows no replica counts for minReplicas"),
    })
}

pub fn finished(resource: &Resource, object: &Value) -> Verdict {
    if builtin::has_rule(resource) {
        builtin::finished(&resource.kind, object)
    } else {
        catalogue::finished(&resource.group, &resource.kind, object)
    }
}

/// Why the status is older than the spec, if the object shows that it is.
pub fn stale(resource: &Resource, object: &Value) -> Option<String> {
    if builtin::has_rule(resource) {
        builtin::stale(&resource.kind, object)
    } else {
        catalogue::stale(&resource.group, &resource.kind, object)
    }
}

pub fn why_still_there(object: &Value) -> String {
    // A Namespace has a second list in its spec.
    let finalizers = object.items("metadata.finalizers").iter().chain(object.items("spec.finalizers"));
    let finalizers: Vec<&str> = finalizers.filter_map(Value::as_str).collect();
    let named = format!("finalizer{} {}", if finalizers.len() == 1 { "" } else { "s" }, some_of(&finalizers, 5));
    let since = object.text("metadata.deletionTimestamp");
    match (object.is_terminating(), finalizers.is_empty()) {
        (true, true) => format!("terminating, due to be gone at {since}"),
        (true, false) => format!("terminating since {since}, held by the {named}"),
        (false, true) => "still there, and nobody has asked to delete it".into(),
        (false, false) => format!("still there, and nobody has asked to delete it; it has the {named}"),
    }
}
