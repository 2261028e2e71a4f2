use crate::k8s::object::Fields;
use serde_json::Value;

/// On request, a self-signed certificate fills an unusable Secret until the real one is issued, and Ready can be True
/// of it. Issuing is removed only by success, so a False one counts too.
pub fn temporary_certificate(object: &Value) -> Option<String> {
    let issuing = object.condition("Issuing")?;
    let is_requested = object["metadata"]["annotations"]["cert-manager.io/issue-temporary-certificate"] == "true";
    let had_no_certificate = object.integer("status.revision").is_none()
        || matches!(issuing.reason(), "DoesNotExist" | "MissingData" | "InvalidKeyPair");
    (is_requested && had_no_certificate).then(|| format!("only a temporary certificate so far: {}", issuing.describe()))
}
