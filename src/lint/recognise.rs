//! Which containers are gates.

use crate::k8s::object::Fields;
use serde_json::Value;

pub fn program(container: &Value) -> Option<&str> {
    container.items("command").first()?.as_str()?.rsplit('/').next()
}

pub fn has_our_image(container: &Value) -> bool {
    container.text("image").rsplit('/').next().is_some_and(|name| name.starts_with("readygate"))
}

/// Whether the container's command line is ours, and not that of an image which only holds the binary.
pub fn runs_us(container: &Value) -> bool {
    match program(container) {
        Some(program) => program == "readygate" || program == "kubernetes-entrypoint" && has_our_image(container),
        None => has_our_image(container),
    }
}

pub fn is_gate(container: &Value) -> bool {
    runs_us(container)
        || container.items("env").iter().any(|it| matches!(it.text("name"), "WAIT_FOR" | "WAIT_FOR_FILE"))
}
