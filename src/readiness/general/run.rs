//! Whether something that runs once has ended.

use super::{conditions::raised, fields::phases, words::is_in};
use crate::k8s::object::Fields;
use serde_json::Value;

const FINAL_PHASES: &str = "Succeeded Successful Success Completed Complete Finished Failed PartiallyFailed Cancelled \
    Canceled Aborted";

/// The word that says how far a run has come, and whether it has ended.
pub fn run_state(object: &Value) -> (&str, bool) {
    let ends = ["Succeeded", "Complete", "Completed", "Finished", "Failed"];
    if let Some(end) = ends.iter().find_map(|kind| raised(object, kind)) {
        return (end.kind(), true);
    }
    // Succeeded=False is a failure for some operators and "not yet" for others. A completion time settles it.
    let unsuccessful = object.condition("Succeeded").is_some_and(|end| end.is_false() && !end.is_older_than(object));
    if unsuccessful && !object.text("status.completionTime").is_empty() {
        return ("Succeeded is False", true);
    }
    let phase = phases(object.text("kind"), object).first().map_or("", |phase| phase.value);
    (phase, is_in(phase, FINAL_PHASES))
}
