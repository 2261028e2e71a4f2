//! What the gate must know of a custom resource in order to look below its status.

use super::{builtin, catalogue, general, gitops, own_rule};
use crate::k8s::resource::Resource;
use crate::model::custom::{Custom, Undated};
use crate::model::fact::{Fact, Unsettled};
use crate::model::update::Seen;
use crate::plan::Patience;
use crate::text::abridge;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};

pub fn is_under_general_rule(resource: &Resource, object: &Value) -> bool {
    !resource.is_builtin()
        && !builtin::has_rule(resource)
        && !catalogue::has_rule(&resource.group, &resource.kind, object)
}

/// Whether `ready` for a custom kind may take in workloads. `name` is its kind or its plural.
pub fn may_ask_workloads(group: &str, name: &str) -> bool {
    !catalogue::covers(group, name) || group.strip_suffix(gitops::FLUX) == Some("kustomize")
}

/// How the status shows that a running operator has yet to see the spec, if it does.
pub fn unseen_edit(resource: &Resource, object: &Value) -> Option<String> {
    own_rule::stale(resource, object).filter(|_| general::suspension(object).is_none())
}

/// What is left of the time in which an operator that keeps no generation may be yet to act on the last edit.
pub fn doubt(fact: &Fact) -> Option<Unsettled> {
    let custom = fact.custom()?;
    let left = custom.undated.as_ref()?.left;
    (!left.is_zero()).then(|| Unsettled { why: Box::default(), left, runs: custom.spec })
}

/// `None` where the catalogue has all the say.
pub fn of(resource: &Resource, seen: &Seen, patience: Patience) -> Option<Custom> {
    let (Resource { group, kind, .. }, object) = (resource, &seen.object);
    let (is_general, release) = (is_under_general_rule(resource, object), gitops::release(group, kind, object));
    if !is_general && release.is_none() && patience.fail_stuck_after.is_none() {
        return None;
    }
    let undated = (is_general && !general::is_dated(object)).then(|| Undated {
        status: (resource.has_status || general::has_status(object)).then(|| digest(&object["status"])),
        left: general::time_in_doubt(object, patience.settle, seen.server_time),
    });
    let stuck = patience.fail_stuck_after.and_then(|_| catalogue::stuck(group, kind, object));
    Some(Custom {
        spec: digest(&object["spec"]),
        undated,
        stuck: stuck.map(|trouble| abridge(&trouble, 500).into()),
        release: release.map(Box::new),
    })
}

fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.to_string().hash(&mut hasher);
    hasher.finish()
}
