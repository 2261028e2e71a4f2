//! From an object to a judgement. No I/O and no clock.

mod builtin;
pub mod bulk;
pub mod bystander;
mod catalogue;
pub mod check;
mod comparison;
mod criteria;
pub mod endpoints;
mod general;
pub mod own_pod;
pub mod pod;
pub mod reduce;
#[cfg(test)]
mod tests;
pub mod trouble;
pub mod webhooks;
mod workloads;

use crate::model::check::{Criteria, MinReplicas};
use crate::model::fact::Judgement;
use crate::model::object::Fields;
use crate::model::resource::Resource;
use crate::model::text::some_of;
use crate::model::verdict::{State, Verdict};
use serde_json::Value;

pub const FAILED_AND_CONTROLLED: Judgement = Judgement::LeftOut("it failed, and its controller decides what follows");

/// Judges `object` as if it were not terminating, unless deletion is what is asked.
pub fn judge(resource: &Resource, object: &Value, criteria: &Criteria, under_selector: bool) -> Judgement {
    if criteria.is_deletion() {
        return Judgement::Verdict(Verdict::pending(why_still_there(object)));
    }
    criteria::judge(resource, object, criteria, under_selector)
}

/// `None` for a Service whose EndpointSlices decide.
fn ready(resource: &Resource, object: &Value, min_replicas: Option<MinReplicas>) -> Option<Verdict> {
    if let Some(verdict) = too_large(resource, object) {
        return Some(verdict);
    }
    if builtin::has_rule(resource) {
        return builtin::ready(&resource.kind, object, min_replicas);
    }
    let own = catalogue::ready(&resource.group, &resource.kind, object, resource.has_status);
    let Some(minimum) = min_replicas else { return Some(own) };
    Some(match catalogue::replicas(&resource.group, &resource.kind, object) {
        Some((available, desired)) => workloads::at_least(minimum, available, desired, own),
        None if own.state == State::Failed => own,
        None => Verdict::pending("its status shows no replica counts for minReplicas"),
    })
}

fn finished(resource: &Resource, object: &Value) -> Verdict {
    if let Some(verdict) = too_large(resource, object) {
        verdict
    } else if builtin::has_rule(resource) {
        builtin::finished(&resource.kind, object)
    } else {
        catalogue::finished(&resource.group, &resource.kind, object)
    }
}

fn too_large(resource: &Resource, object: &Value) -> Option<Verdict> {
    let any_field = bulk::hinders_code(object)?;
    let has_rule = builtin::has_rule(resource) || catalogue::has_rule(&resource.group, &resource.kind, object);
    if has_rule { Some(any_field) } else { bulk::hinders_general_rule(object) }.map(Verdict::pending)
}

/// Why the status is older than the spec, or why that cannot be told.
fn stale(resource: &Resource, object: &Value) -> Option<String> {
    if let Some(why) = bulk::hinders_dating(object) {
        Some(why)
    } else if builtin::has_rule(resource) {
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
