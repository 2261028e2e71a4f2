//! A SparkApplication is RUNNING as soon as its driver is.

use crate::k8s::object::Fields;
use serde_json::Value;

pub fn running_in_vain(object: &Value) -> Option<String> {
    if object.text("status.applicationState.state") != "RUNNING" {
        return None;
    }
    if object.is_true("spec.suspend") {
        return Some("suspended by spec.suspend".to_owned());
    }
    let mut executors = object.at("status.executorState").as_object().into_iter().flatten();
    let can_work = executors.any(|(_, state)| state == "RUNNING") || object.is_true("spec.dynamicAllocation.enabled");
    (!can_work).then(|| "no executor is running".to_owned())
}
