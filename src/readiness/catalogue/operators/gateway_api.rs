//! Gateway API keeps one list of conditions for each listener, parent or ancestor.

use super::parts::{raised, unmet, unmet_if_present};
use crate::k8s::object::Fields;
use serde_json::Value;

pub fn unsound_gateway(object: &Value) -> Option<String> {
    let of_listener = |listener| Some(about("listener", Value::text(listener, "name"), &unsound(listener, object)?));
    unsound(&object["status"], object).or_else(|| object.items("status.listeners").iter().find_map(of_listener))
}

pub fn unaccepted_route(object: &Value) -> Option<String> {
    let unaccepted = |parent: &Value| unaccepted(parent, "parentRef.name", object);
    match (object.items("spec.parentRefs"), object.items("status.parents")) {
        ([], []) => Some("no parent has seen it".to_owned()),
        // A route for default gateways has no references.
        ([], parents) => parents.iter().find_map(unaccepted),
        // An entry can outlive the reference that it answered, so the references lead.
        (references, _) => references.iter().find_map(|reference| match &answers(reference, object)[..] {
            [] => Some(about("parent", reference.text("name"), "has not seen the route")),
            parents => parents.iter().copied().find_map(unaccepted),
        }),
    }
}

/// The entries of `status.parents` that best answer one of `spec.parentRefs`. Envoy Gateway never removes an entry, nor
/// does a controller that has lost its gateway, so one for the present spec outranks the others.
fn answers<'a>(reference: &Value, object: &'a Value) -> Vec<&'a Value> {
    let rank = |parent: &Value| {
        let is_current = parent.condition_at("conditions", "Accepted").is_some_and(|it| !it.is_older_than(object));
        let is_exact = ["sectionName", "port"].iter().all(|field| parent["parentRef"][field] == reference[field]);
        (is_current, is_exact)
    };
    let mut parents: Vec<_> = object.items("status.parents").iter().collect();
    parents.retain(|parent| may_answer(&parent["parentRef"], reference, object.namespace()));
    let best = parents.iter().copied().map(rank).max();
    parents.retain(|parent| Some(rank(parent)) == best);
    parents
}

fn may_answer(answered: &Value, wanted: &Value, own_namespace: &str) -> bool {
    let same = |field: &str, default: &str| {
        answered[field].as_str().unwrap_or(default) == wanted[field].as_str().unwrap_or(default)
    };
    same("name", "")
        && same("kind", "Gateway")
        // A manifest given to `judge` may name no namespace, and then there is no default to compare with.
        && (own_namespace.is_empty() || same("namespace", own_namespace))
        // NGINX Gateway Fabric answers a reference to a whole gateway with the name of its listener, if it has only one.
        && (wanted["sectionName"].is_null() || same("sectionName", ""))
        // Not every controller repeats the port.
        && (answered["port"].is_null() || answered["port"] == wanted["port"])
}

pub fn unaccepted_policy(object: &Value) -> Option<String> {
    match object.items("status.ancestors") {
        [] => Some("no gateway has seen the policy".to_owned()),
        ancestors => ancestors.iter().find_map(|ancestor| unaccepted(ancestor, "ancestorRef.name", object)),
    }
}

fn unaccepted(entry: &Value, name_path: &str, object: &Value) -> Option<String> {
    let why = unmet(entry, "Accepted", object).or_else(|| unsound(entry, object))?;
    Some(about("parent", entry.text(name_path), &why))
}

fn unsound(part: &Value, object: &Value) -> Option<String> {
    let unmet = ["Accepted", "ResolvedRefs", "Programmed"].iter().find_map(|kind| unmet_if_present(part, kind, object));
    unmet.or_else(|| ["Conflicted", "PartiallyInvalid"].iter().find_map(|kind| raised(part, kind, object)))
}

fn about(part: &str, name: &str, why: &str) -> String {
    format!("{}: {why}", format!("{part} {name}").trim_end())
}
