pub use super::gateway_api::unaccepted_policy;

use super::parts::unmet;
use crate::k8s::object::Fields;
use serde_json::Value;

pub fn refusing_ancestor(object: &Value) -> Option<String> {
    object.items("status.ancestors").iter().find_map(|ancestor| {
        Some(format!("{}: {}", ancestor.text("ancestorRef.name"), unmet(ancestor, "Accepted", object)?))
    })
}
