//! A Route has a status for each router, and an ImageStream one for each tag.

pub use crate::readiness::general::shortfall;

use super::parts::unmet;
use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

pub fn unadmitted(object: &Value) -> Option<String> {
    let routers = object.items("status.ingress");
    if routers.is_empty() {
        return Some("no router has seen the route".to_owned());
    }
    for router in routers {
        if let Some(why) = unmet(router, "Admitted", object) {
            return Some(join_present(&format!("router {}", router.text("routerName")), &why));
        }
    }
    // There is no observed generation. A router may be set to replace the host, so one that has it is enough.
    let host = object.text("spec.host");
    let is_seen = host.is_empty() || routers.iter().any(|router| router.text("host") == host);
    (!is_seen).then(|| format!("no router has seen the host {host}"))
}

/// Follows `tagNeedsImport`.
pub fn unimported(object: &Value) -> Option<String> {
    let is_imported = |tag: &&Value| tag.text("from.kind") == "DockerImage" && !tag.is_true("reference");
    object.items("spec.tags").iter().filter(is_imported).find_map(|tag| {
        let name = tag.text("name");
        let history = object.items("status.tags").iter().find(|each| each.text("tag") == name).unwrap_or(&Value::Null);
        let newest = history.items("items").first().map(|image| image.integer("generation").unwrap_or(0));
        if newest.is_some_and(|newest| newest >= tag.integer("generation").unwrap_or(0)) {
            return None;
        }
        let error = history.condition_at("conditions", "ImportSuccess").map(|import| import.detail());
        Some(join_present(&format!("the tag {name} is not imported yet"), &error.unwrap_or_default()))
    })
}
