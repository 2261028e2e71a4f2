//! What a target asks of each of its objects.

use super::comparison::Comparison;
use super::jsonpath::JsonPath;
use super::{kind::Kind, rule::Rules};

/// What each object has to satisfy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Criteria {
    /// `for`: all must hold.
    pub checks: Vec<Check>,
    /// `forAny`: one must hold, if there are any.
    pub any_of: Vec<Check>,
    pub fail_on: Vec<Check>,
    pub min_replicas: Option<MinReplicas>,
    /// What `ready` means for the kinds that the user has a rule for.
    pub rules: Rules,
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
        comparison: Option<Comparison>,
    },
    Http(HttpCheck),
    /// The peer of a `tcp://` target does not hang up at once.
    Alive,
    /// Each webhook of a configuration can be called.
    Serving,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HttpCheck {
    /// Each is three characters, such as `200` or `3xx`.
    Status(Vec<String>),
    Body(String),
    Header {
        name: String,
        value: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MinReplicas {
    Count(u32),
    Percent(u32),
}

impl Criteria {
    pub fn ready() -> Self {
        Criteria { checks: vec![Check::Ready], ..Criteria::default() }
    }

    /// Whether `check` is in `for` or in `forAny`.
    pub fn wants(&self, check: &Check) -> bool {
        self.checks.contains(check) || self.any_of.contains(check)
    }

    pub fn is_deletion(&self) -> bool {
        self.wants(&Check::Deleted)
    }

    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().chain(&self.any_of).chain(&self.fail_on)
    }

    /// Every check that may be made on an object of `kind`, its rule's included.
    pub fn checks_on(&self, kind: &Kind) -> impl Iterator<Item = &Check> {
        // A check on a field consults the rule too, to see whether the object has failed.
        let consults_rule = |check: &Check| !matches!(check, Check::Exists | Check::Deleted | Check::Finished);
        let is_consulted = self.checks.iter().chain(&self.any_of).any(consults_rule);
        let rules = self.rules.candidates(kind).filter(move |_| is_consulted);
        self.all_checks().chain(rules.flat_map(|rule| rule.criteria.all_checks()))
    }

    /// Whether our own rule for the built-in `kind` has a say in whether an object is ready.
    pub fn wants_own_rule(&self, kind: &Kind) -> bool {
        let is_kept = self.rules.candidates(kind).all(|rule| rule.criteria.wants(&Check::Ready));
        self.wants(&Check::Ready) && (is_kept || self.min_replicas.is_some())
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
    pub fn is_only_for_urls(&self) -> bool {
        matches!(self, Check::Http(_) | Check::Alive)
    }

    /// The paths on both sides of a `jsonpath=` check.
    pub fn paths(&self) -> impl Iterator<Item = &JsonPath> {
        let paths = match self {
            Check::JsonPath { path, comparison: Some(Comparison::WithPath(_, other)) } => [Some(path), Some(other)],
            Check::JsonPath { path, .. } => [Some(path), None],
            _ => [None, None],
        };
        paths.into_iter().flatten()
    }

    /// With `hide_data`, a value that is compared with a Secret's or ConfigMap's data is masked, since it is that data.
    pub fn spelling(&self, hide_data: bool) -> String {
        match self {
            Check::Ready | Check::ReadyOrFinished => "ready".into(),
            Check::Exists => "exists".into(),
            Check::Deleted => "deleted".into(),
            Check::Finished => "finished".into(),
            Check::Alive => "alive".into(),
            Check::Serving => "serving".into(),
            Check::Http(HttpCheck::Status(codes)) => format!("status={}", codes.join(",")),
            Check::Http(HttpCheck::Body(text)) => format!("body={text}"),
            Check::Http(HttpCheck::Header { name, value: None }) => format!("header={name}"),
            Check::Http(HttpCheck::Header { name, value: Some(value) }) => format!("header={name}={value}"),
            Check::Condition { kind, status } if status == "True" => format!("condition={kind}"),
            Check::Condition { kind, status } => format!("condition={kind}={status}"),
            Check::JsonPath { path, comparison } => {
                let shown = |value: &str| if hide_data && !path.stays_in_metadata() { "***" } else { value }.to_owned();
                let (symbol, operand) = match comparison {
                    None => ("", String::new()),
                    Some(Comparison::Is(value)) => ("=", shown(value)),
                    Some(Comparison::WithValue(operator, value)) => (operator.symbol(), shown(value)),
                    Some(Comparison::WithPath(operator, other)) => (operator.symbol(), other.to_string()),
                };
                format!("jsonpath={path}{symbol}{operand}")
            }
        }
    }
}
