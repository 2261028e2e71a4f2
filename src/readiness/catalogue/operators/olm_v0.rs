//! Why a Subscription has not got anywhere.

use super::parts::raised;
use crate::k8s::object::Fields;
use serde_json::Value;

/// Any catalog in the cluster can be the unhealthy one, so that is a hint and no obstacle.
pub fn unhealthy_catalog(object: &Value) -> Option<String> {
    let hint = raised(&object["status"], "CatalogSourcesUnhealthy", object)?;
    (object.text("status.state") != "AtLatestKnown").then(|| format!("not at the latest version yet: {hint}"))
}
