//! Cluster API's conditions, of which a v1beta1 object has two lists.

use super::parts::{raised, unmet_if_present};
use crate::k8s::object::Fields;
use serde_json::Value;

const CHANGING: [&str; 6] = ["RollingOut", "ScalingUp", "ScalingDown", "Remediating", "Updating", "Deleting"];
const SETTLED: [&str; 6] = [
    "TopologyReconciled",
    "MachinesUpToDate",
    "ControlPlaneMachinesUpToDate",
    "WorkerMachinesUpToDate",
    "MachinesSpecUpToDate",
    "Resized",
];

fn lists(object: &Value) -> [&Value; 2] {
    [&object["status"], object.at("status.v1beta2")]
}

pub fn paused(object: &Value) -> Option<String> {
    // The annotation counts whatever its value, which is usually empty.
    if !object.at("metadata.annotations")["cluster.x-k8s.io/paused"].is_null() {
        return Some("paused by an annotation".to_owned());
    }
    lists(object).into_iter().find_map(|list| raised(list, "Paused", object))
}

pub fn changing(object: &Value) -> Option<String> {
    lists(object).into_iter().find_map(|list| {
        let under_way = CHANGING.iter().find_map(|kind| raised(list, kind, object));
        under_way.or_else(|| SETTLED.iter().find_map(|kind| unmet_if_present(list, kind, object)))
    })
}
