//! Gateway API keeps one list of conditions for each listener, parent or ancestor.

use super::parts::{raised, unmet, unmet_if_present};
use crate::model::object::Fields;
use serde_json::Value;

pub fn unsound_gateway(object: &Value) -> Option<String> {
    let of_listener = |listener| Some(about("listener", Value::text(listener, "name"), &unsound(listener, object)?));
    unsound(&object["status"], object).or_else(|| object.items("status.listeners").iter().find_map(of_listener))
}

pub fn unaccepted_route(object: &Value) -> Option<String> {
    let (wanted, parents) = (object.items("spec.parentRefs"), object.items("status.parents"));
    let answers = |parent: &Value, reference| is_same_parent(&parent["parentRef"], reference, object.namespace());
    if let Some(silent) = wanted.iter().find(|reference| !parents.iter().any(|parent| answers(parent, reference))) {
        return Some(about("parent", silent.text("name"), "has not seen the route"));
    }
    if parents.is_empty() {
        return Some("no parent has seen it".to_owned());
    }
    // An entry can outlive the reference that it answered. A route for default gateways has no references.
    let is_wanted = |parent: &&Value| wanted.is_empty() || wanted.iter().any(|reference| answers(parent, reference));
    parents.iter().filter(is_wanted).find_map(|parent| unaccepted(parent, "parentRef.name", object))
}

fn is_same_parent(left: &Value, right: &Value, own_namespace: &str) -> bool {
    let same = |field: &str, default: &str| {
        left[field].as_str().unwrap_or(default) == right[field].as_str().unwrap_or(default)
    };
    same("name", "")
        && same("kind", "Gateway")
        && same("sectionName", "")
        // A manifest given to `judge` may name no namespace, and then there is no default to compare with.
        && (own_namespace.is_empty() || same("namespace", own_namespace))
        // Not every controller repeats the port.
        && (left["port"].is_null() || left["port"] == right["port"])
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
