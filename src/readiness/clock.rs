//! Times in an object. Our clock, the API server's and a node's may be hours apart, so a time is only ever taken from
//! another of the same clock.

use crate::k8s::object::{Fields, epoch_seconds};
use serde_json::Value;
use std::time::Duration;

pub fn seconds(object: &Value, path: &str) -> Option<i64> {
    epoch_seconds(humantime::parse_rfc3339(object.text(path)).ok()?)
}

/// Zero unless both are known. Times are cut to whole seconds, so a `margin` of 1 gives the least that has passed.
pub fn between(earlier: Option<i64>, later: Option<i64>, margin: i64) -> Duration {
    let (Some(earlier), Some(later)) = (earlier, later) else { return Duration::ZERO };
    Duration::from_secs((later - earlier - margin).try_into().unwrap_or(0))
}

/// The server's clock as it sent `object`. A watch event comes with no time, but the write that caused it has one.
pub fn server_time(object: &Value, answered_at: Option<i64>) -> Option<i64> {
    answered_at.or_else(|| object.items("metadata.managedFields").iter().filter_map(|it| seconds(it, "time")).max())
}

/// When the status subresource was last written, by the server's clock.
pub fn status_written(object: &Value) -> Option<i64> {
    let writes = object.items("metadata.managedFields").iter().filter(|write| write.text("subresource") == "status");
    writes.filter_map(|write| seconds(write, "time")).max()
}
