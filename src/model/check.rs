//! What a target asks of each of its objects.

use super::jsonpath::JsonPath;

/// What each object has to satisfy.
#[derive(Clone, Debug, PartialEq)]
pub struct Criteria {
    pub checks: Vec<Check>,
    pub fail_on: Vec<Check>,
    pub min_replicas: Option<MinReplicas>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    Ready,
    /// What k8s-wait-for's `pod-we` asks: ready, or ended in any way.
    ReadyOrFinished,
    Exists,
    Deleted,
    Finished,
    Condition {
        kind: String,
        status: String,
    },
    JsonPath {
        path: JsonPath,
        value: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MinReplicas {
    Count(u32),
    Percent(u32),
}

impl Criteria {
    pub fn wants(&self, check: &Check) -> bool {
        self.checks.contains(check)
    }

    pub fn is_deletion(&self) -> bool {
        self.wants(&Check::Deleted)
    }

    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().chain(&self.fail_on)
    }
}

impl MinReplicas {
    pub fn of(self, desired: i64) -> i64 {
        match self {
            MinReplicas::Count(count) => count.into(),
            MinReplicas::Percent(percent) => desired.saturating_mul(percent.into()).saturating_add(99) / 100,
        }
    }
}
impl Check {
    /// With `hide_data`, a value that is compared with a Secret's or ConfigMap's data is masked, since it is that data.
    pub fn spelling(&self, hide_data: bool) -> String {
        match self {
            Check::Ready | Check::ReadyOrFinished => "ready".into(),
            Check::Exists => "exists".into(),
            Check::Deleted => "deleted".into(),
            Check::Finished => "finished".into(),
            Check::Condition { kind, status } if status == "True" => format!("condition={kind}"),
            Check::Condition { kind, status } => format!("condition={kind}={status}"),
            Check::JsonPath { path, value: None } => format!("jsonpath={path}"),
            Check::JsonPath { path, .. } if hide_data && !path.stays_in_metadata() => format!("jsonpath={path}=***"),
            Check::JsonPath { path, value: Some(value) } => format!("jsonpath={path}={value}"),
        }
    }
}
