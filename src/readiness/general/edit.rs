//! Whether a status with no observed generation may be from before the last edit, by the server's record of who wrote
//! what when.

use super::generation;
use crate::k8s::object::Fields;
use crate::readiness::clock::{between, seconds, server_time};
use serde_json::Value;
use std::time::Duration;

pub fn is_dated(object: &Value) -> bool {
    object.integer("status.observedGeneration").is_some()
        || generation::of_conditions(object) >= object.generation().max(Some(0))
}

/// For how much longer the status must be doubted, unless it is written again.
pub fn time_in_doubt(object: &Value, settle: Duration, answered_at: Option<i64>) -> Duration {
    let writes = object.items("metadata.managedFields");
    let edits: Vec<&Value> = writes.iter().filter(|write| is_edit(write, object)).collect();
    // The server keeps no time for a write to `scale`, so that may have been a moment ago.
    let times: Option<Vec<i64>> = edits.iter().map(|edit| seconds(edit, "time")).collect();
    let edited = times.and_then(|times| times.into_iter().max());
    // With no subresource, a write of the status raises the generation too.
    let has_subresource = writes.iter().any(|write| write.text("subresource") == "status");
    let is_as_created = !has_subresource && edits.len() == 1 && edited == seconds(object, "metadata.creationTimestamp");
    if object.generation() <= Some(1) || edits.is_empty() || is_as_created {
        return Duration::ZERO;
    }
    // Times are in whole seconds, so one in the same second may have come first.
    let reported = writes.iter().filter(|write| is_report(write)).filter_map(|write| seconds(write, "time")).max();
    if edited.is_some() && reported > edited {
        return Duration::ZERO;
    }
    settle.saturating_sub(between(edited, server_time(object, answered_at), 1))
}

fn fields(write: &Value) -> impl Iterator<Item = &str> {
    write["fieldsV1"].as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str)
}

fn is_edit(write: &Value, object: &Value) -> bool {
    match write.text("subresource") {
        "status" => false,
        "scale" => object.integer("spec.replicas").is_none_or(|count| object.integer("status.replicas") != Some(count)),
        _ => fields(write).any(|field| !matches!(field, "f:metadata" | "f:status")),
    }
}

/// The time of a writer that owns more than the status may be that of an annotation.
fn is_report(write: &Value) -> bool {
    write.text("subresource") == "status" || fields(write).eq(["f:status"])
}
