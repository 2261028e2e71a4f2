//! Which fields need not be decoded. It must never name one that a rule, a check or a comparison reads.

use super::Reducer;
use crate::model::check::Check;
use crate::plan::Source;
use crate::readiness::{builtin, custom};

/// All of a Pod that neither its rule nor settling reads. Of `managedFields`, settling needs the times.
#[rustfmt::skip]
pub const UNREAD_IN_A_POD: [&str; 8] =
    ["annotations", "volumes", "tolerations", "fieldsV1", "env", "volumeMounts", "resources", "securityContext"];

impl Reducer<'_> {
    /// Bulky fields that no rule, check or comparison on this view reads.
    pub fn unread_fields(&self) -> Vec<&'static str> {
        let targets = || self.plan.targets_of(self.view);
        let mut bulk = match self.resource.kind.as_str() {
            // They tell whether a status is older than the last edit.
            kind if !self.resource.is_builtin() && custom::may_ask_workloads(&self.resource.group, kind) => Vec::new(),
            _ if !builtin::has_rule(self.resource) => vec!["managedFields"],
            "Pod" if self.plan.patience.settle.is_zero() => {
                [&UNREAD_IN_A_POD[..], &["managedFields", "containers"]].concat()
            }
            "Pod" => UNREAD_IN_A_POD.to_vec(),
            "HorizontalPodAutoscaler" | "Deployment" | "DaemonSet" | "PersistentVolumeClaim" => {
                vec!["managedFields", "template"]
            }
            _ => vec!["managedFields", "annotations", "template", "versions"],
        };
        if targets().any(|target| target.version().is_some()) {
            bulk.retain(|field| matches!(*field, "managedFields" | "fieldsV1"));
        }
        let is_read_by_a_join = |field: &str| match self.resource.kind.as_str() {
            "Pod" | "Job" => field == "annotations" && self.is_among_all(),
            _ => field == "template" && self.joins_by_labels(),
        };
        let is_read_by_a_check = |field: &str| {
            let Source::Cluster(read) = &self.view.source else { return true };
            let mut paths = targets().flat_map(|target| target.criteria.checks_on(&read.kind)).flat_map(Check::paths);
            paths.any(|path| path.may_read(field) || holder_of(field).any(|holder| path.may_read(holder)))
        };
        bulk.retain(|field| self.template().is_none() && !is_read_by_a_join(field) && !is_read_by_a_check(field));
        bulk
    }
}

/// The fields of `metadata` or `spec` in whose items `field` is, if it is not directly in one of those.
fn holder_of(field: &str) -> impl Iterator<Item = &'static str> {
    let holders: &[&str] = match field {
        "fieldsV1" => &["managedFields"],
        "env" | "volumeMounts" | "resources" | "securityContext" => {
            &["containers", "initContainers", "ephemeralContainers"]
        }
        _ => &[],
    };
    holders.iter().copied()
}
