use super::parts::unmet;
use crate::k8s::object::Fields;
use serde_json::Value;

/// `status.version` is what the instance answered. Only an operator that writes `status.replicas` asks again when the
/// rollout ends; an earlier one can leave the old version there for hours.
pub fn old_version(object: &Value) -> Option<String> {
    object.integer("status.replicas")?;
    let containers = object.items("spec.deployment.spec.template.spec.containers");
    let has_own_image =
        containers.iter().any(|container| container["name"] == "grafana" && container["image"].is_string());
    let (wanted, running) = (release(object.text("spec.version"))?, release(object.text("status.version"))?);
    (wanted != running && !has_own_image).then(|| format!("version {running} is running, not {wanted}"))
}

/// The "12.1.0" of "12.1.0-ubuntu". A whole image's name or a floating tag has none.
fn release(version: &str) -> Option<&str> {
    let release = version.split(['-', '+']).next()?;
    let is_exact = release.split('.').count() == 3 && release.split('.').all(|part| part.parse::<u32>().is_ok());
    is_exact.then_some(release)
}

pub fn has_no_conditions(object: &Value) -> Option<String> {
    object.conditions().next().is_none().then(String::new)
}

/// Each kind names its condition after itself, as in DashboardSynchronized.
pub fn unsynchronized(object: &Value) -> Option<String> {
    let mut kinds = object.items("status.conditions").iter().map(|condition| condition.text("type"));
    match kinds.find(|kind| kind.ends_with("Synchronized")) {
        Some(kind) => unmet(&object["status"], kind, object),
        None => Some("not synchronized yet".to_owned()),
    }
}
