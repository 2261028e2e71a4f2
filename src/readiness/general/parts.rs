//! What a status says of its parts. The API conventions keep them in lists of named entries, such as `status.members`.
//!
//! A history is a list of entries with phases too, and a healthy object's is full of Pending and Failed.

use super::fields::PHASE_FIELDS;
use super::words::{Meaning, has_any, words};
use crate::k8s::object::Fields;
use serde_json::Value;

/// A list with one of these in its name is about the past, or about runs that come and go.
const RECORDS: &str = "conditions history histories transitions timestamps events log logs previous last past recent \
    attempts revisions results runs jobs steps builds backups snapshots restores operations";

/// The first part whose own phase names a failure or a change. A summary often says only that the controller has run.
pub fn objection(object: &Value) -> Option<String> {
    let mut lists = object["status"].as_object()?.iter().filter(|(field, _)| !has_any(&words(field), RECORDS));
    lists.find_map(|(field, list)| {
        let (index, phase) =
            list.as_array()?.iter().enumerate().find_map(|(index, entry)| Some((index, unsettled_phase(entry)?)))?;
        Some(format!("status.{field}[{index}] is {phase}"))
    })
}

fn unsettled_phase(entry: &Value) -> Option<&str> {
    let is_unsettled = |phase: &&str| matches!(Meaning::of(phase), Meaning::Failure | Meaning::Changing);
    PHASE_FIELDS.split(' ').map(|field| entry.text(field)).find(is_unsettled).filter(|_| is_part(entry))
}

/// A part has something to be known by, besides what became of it and when, and it has not ended.
fn is_part(entry: &Value) -> bool {
    let texts = entry.as_object().into_iter().flatten().filter(|(_, value)| value.is_string());
    let fields: Vec<Vec<String>> = texts.map(|(field, _)| words(field)).collect();
    let is_outcome =
        |field: &Vec<String>| has_any(field, PHASE_FIELDS) || has_any(field, "reason message time timestamp at");
    let is_an_end = |field: &Vec<String>| has_any(field, "end ended finish finished completion completed");
    !fields.iter().all(is_outcome) && !fields.iter().any(is_an_end)
}
