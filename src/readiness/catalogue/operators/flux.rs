use crate::k8s::object::Fields;
use serde_json::Value;

/// Flux does not reconcile these. Earlier releases did, and their conditions still count.
pub fn static_object(object: &Value) -> Option<String> {
    let is_static = match object.text("apiVersion").strip_prefix("notification.toolkit.fluxcd.io/") {
        Some(version) => !matches!(version, "v1beta1" | "v1beta2"),
        None => object.text("spec.type") == "oci",
    };
    (is_static && object.conditions().next().is_none()).then(String::new)
}

/// An annotation does not raise the generation. A forced or reset release is requested through this one too.
pub fn unhandled_request(object: &Value) -> Option<String> {
    let requested = object["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"].as_str()?;
    let handled = object.text("status.lastHandledReconcileAt");
    // An ImagePolicy is only sure to answer requests from v1 on.
    let may_never_answer =
        handled.is_empty() && object.text("kind") == "ImagePolicy" && object.text("apiVersion").contains("/v1beta");
    (requested != handled && !may_never_answer)
        .then(|| format!("the request to reconcile ({requested}) is not handled yet"))
}

/// Flux tries again after most failures. To wait for something else is none.
pub fn failed_run(object: &Value) -> Option<String> {
    let ready = object.condition("Ready").filter(|ready| ready.is_false() && !ready.is_older_than(object))?;
    let is_waiting = match ready.reason() {
        // It is the reason both for a source that is yet to come and for a path that is not in it.
        "ArtifactFailed" => !ready.message().contains("path not found"),
        reason => matches!(reason, "DependencyNotReady" | "SourceNotReady" | "Progressing" | "HealthCheckCanceled"),
    };
    (!is_waiting).then(|| ready.describe())
}
