use crate::k8s::object::Fields;
use crate::readiness::general;
use serde_json::Value;

/// The synced version is "GENERATION-HASH".
pub fn unsynced(object: &Value) -> Option<String> {
    let (synced, _) = object.text("status.syncedResourceVersion").split_once('-')?;
    general::behind(synced.parse().ok()?, object.generation()?)
}

/// A secret that is fetched only once never catches up, by design.
pub fn unsynced_unless_fetched_once(object: &Value) -> Option<String> {
    let is_fetched_once = match object.text("spec.refreshPolicy") {
        "OnChange" => false,
        "CreatedOnce" => true,
        _ => is_zero_duration(object.text("spec.refreshInterval")),
    };
    unsynced(object).filter(|_| !is_fetched_once)
}

/// Such as "0", "0s" or "0h0m0s".
fn is_zero_duration(text: &str) -> bool {
    text.starts_with('0') && !text.contains(|digit| matches!(digit, '1'..='9'))
}
