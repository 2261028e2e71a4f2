//! Conditions of the Prometheus Operator that need not be there, but must be current and True if they are.

use super::parts::{unmet, unmet_if_present};
use crate::k8s::object::Fields;
use serde_json::Value;

pub fn unreconciled(object: &Value) -> Option<String> {
    unmet_if_present(&object["status"], "Reconciled", object)
}

pub fn unaccepted(object: &Value) -> Option<String> {
    object.items("status.bindings").iter().find_map(|binding| unmet(binding, "Accepted", object))
}
