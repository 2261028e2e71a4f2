//! Whether a field that was too large to decode stands in the way of a verdict. Taken for absent, it could pass one.

use crate::model::check::Check;
use crate::model::json::{self, left_out};
use crate::model::text::shorten;
use serde_json::Value;

/// Why `check`, which is on fields, cannot be evaluated.
pub fn hinders_check(check: &Check, object: &Value) -> Option<String> {
    let is_read = |field: &[&str]| match check {
        Check::Condition { .. } => holds_conditions_or_generations(field),
        _ => check.paths().any(|path| path.may_reach(field)),
    };
    left_out(object).into_iter().find(|field| is_read(field)).map(describe)
}

/// Why it cannot be told whether the status is older than the spec, by the generations alone.
pub fn hinders_dating(object: &Value) -> Option<String> {
    left_out(object).into_iter().find(|field| holds_conditions_or_generations(field)).map(describe)
}

/// Why a rule that is written in Rust cannot be applied. What it reads is not known here.
pub fn hinders_code(object: &Value) -> Option<String> {
    left_out(object).into_iter().next().map(describe)
}

/// Why the general rule cannot be applied. From a spec it reads switches and counts, which are never bulk, and it
/// takes a field that is left out there for the sign of a workload, which only makes it stricter.
pub fn hinders_general_rule(object: &Value) -> Option<String> {
    let is_read = |field: &[&str]| matches!(field, ["status" | "metadata", ..] | ["spec"]);
    left_out(object).into_iter().find(|field| is_read(field)).map(describe)
}

fn holds_conditions_or_generations(field: &[&str]) -> bool {
    matches!(field, ["status"] | ["status", "conditions"] | ["metadata"])
}

fn describe(field: Vec<&str>) -> String {
    json::too_large(&format!("the field {}", shorten(&field.join("."), 100)))
}
