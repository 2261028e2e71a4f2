//! Whether a field that was too large to decode stands in the way of a verdict. Taken for absent, it could pass one.

use crate::model::check::Check;
use crate::model::json::{self, left_out};
use crate::model::text::shorten;
use serde_json::Value;

/// Why `check`, which is on fields, cannot be evaluated.
pub fn hinders_check(check: &Check, object: &Value) -> Option<String> {
    let is_read = |field: &[&str]| match check {
        Check::Condition { .. } => matches!(field, ["status"] | ["status", "conditions"] | ["metadata"]),
        _ => check.paths().any(|path| path.may_reach(field)),
    };
    left_out(object).into_iter().find(|field| is_read(field)).map(describe)
}

/// Why our own rule cannot be applied. The general rule reads only switches and counts from a spec, and those are
/// never bulk. What any other rule reads is not known here.
pub fn hinders_rule(object: &Value, is_general_rule: impl Fn() -> bool) -> Option<String> {
    let is_read = |field: &[&str]| matches!(field, ["status" | "metadata", ..] | ["spec"]) || !is_general_rule();
    left_out(object).into_iter().find(|field| is_read(field)).map(describe)
}

fn describe(field: Vec<&str>) -> String {
    json::too_large(&format!("the field {}", shorten(&field.join("."), 100)))
}
