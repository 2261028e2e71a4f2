//! Events.

use k8s_openapi::{api::core::v1::Event, jiff::Timestamp};

/// When it last occurred. The two APIs that write Events each have their own fields for that.
pub fn last_seen(event: &Event) -> Option<Timestamp> {
    let in_series = event.series.as_ref().and_then(|series| series.last_observed_time.as_ref());
    (in_series.map(|time| time.0))
        .or(event.last_timestamp.as_ref().map(|time| time.0))
        .or(event.event_time.as_ref().map(|time| time.0))
        .or(event.metadata.creation_timestamp.as_ref().map(|time| time.0))
}
