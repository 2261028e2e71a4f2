pub use super::gateway_api::unaccepted_policy;

use super::parts::unmet;
use crate::k8s::object::Fields;
use serde_json::Value;

/// There is no observed generation, and the old certificate stays Active until the controller sees the edit.
pub fn unseen_domain(object: &Value) -> Option<String> {
    let seen = object.items("status.domainStatus");
    let is_seen = |domain: &str| seen.iter().any(|entry| entry.text("domain").eq_ignore_ascii_case(domain));
    let domain = object.items("spec.domains").iter().filter_map(Value::as_str).find(|domain| !is_seen(domain))?;
    Some(format!("{domain} is not in the certificate yet"))
}

pub fn unattached_ancestor(object: &Value) -> Option<String> {
    object.items("status.ancestors").iter().find_map(|ancestor| {
        Some(format!("gateway {}: {}", ancestor.text("ancestorRef.name"), unmet(ancestor, "Attached", object)?))
    })
}
