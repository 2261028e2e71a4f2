//! An ExternalSecret has no observed generation, but the version that it synced is "GENERATION-HASH".

use crate::model::object::Fields;
use crate::readiness::general;
use serde_json::Value;

/// A secret that is fetched only once never catches up, by design.
pub fn unsynced(object: &Value) -> Option<String> {
    let never_refreshed = match object.text("spec.refreshPolicy") {
        "OnChange" => false,
        "CreatedOnce" => true,
        _ => matches!(object.text("spec.refreshInterval"), "0" | "0s" | "0m" | "0h" | "0h0m0s"),
    };
    let (synced, _) = object.text("status.syncedResourceVersion").split_once('-').filter(|_| !never_refreshed)?;
    general::behind(synced.parse().ok()?, object.generation()?)
}
