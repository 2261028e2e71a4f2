use super::parts::{unmet, unmet_if_present};
use crate::k8s::object::Fields;
use serde_json::Value;

pub fn has_no_conditions(object: &Value) -> Option<String> {
    object.conditions().next().is_none().then(String::new)
}

/// `ready` sums up the conditions that are there, and the webhook's comes last.
pub fn unmet_condition(object: &Value) -> Option<String> {
    let status = object.at("status.conditionStatus");
    let mut conditions = status.conditions_at("conditions").peekable();
    conditions.peek()?;
    // The API server enforces a policy that has been generated into one of its own.
    let has_webhook = *object.at("spec.evaluation.admission.enabled") != false && !object.is_true("status.generated");
    let objection = conditions.find_map(|condition| unmet_if_present(status, condition.kind(), object));
    objection.or_else(|| unmet(status, "WebhookConfigured", object).filter(|_| has_webhook))
}
