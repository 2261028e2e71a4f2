use crate::k8s::object::Fields;
use serde_json::Value;

/// A policy on a Gateway is refused in this way whenever that is no waypoint, though an ingress gateway enforces it.
pub fn unbound_policy(object: &Value) -> Option<String> {
    let accepted = object.condition("WaypointAccepted")?;
    let mut targets = object.items("spec.targetRefs").iter().chain([object.at("spec.targetRef")]);
    let is_unbound = accepted.is_false() || accepted.reason() == "PartiallyInvalid";
    (is_unbound && !targets.any(|target| target["kind"] == "Gateway")).then(|| accepted.describe())
}
