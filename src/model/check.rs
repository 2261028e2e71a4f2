//! One thing that is asked of an object or a URL.

use crate::k8s::jsonpath::{JsonPath, Operator};

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    Ready,
    /// What k8s-wait-for's `pod-we` asks: ready, or ended in any way.
    ReadyOrFinished,
    /// Ready, with no Pod of an older revision left.
    Drained,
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
    /// The first value of this SQL statement is there, and is not false.
    Query(String),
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

/// What may follow the path in a `jsonpath=` check.
#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// kubectl's single `=`, after which everything is text: `={.a}` and `=>3` too.
    Is(String),
    WithValue(Operator, String),
    WithPath(Operator, JsonPath),
}

impl Check {
    pub fn is_only_for_urls(&self) -> bool {
        matches!(self, Check::Http(_) | Check::Alive | Check::Query(_))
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
            Check::Drained => "drained".into(),
            Check::Exists => "exists".into(),
            Check::Deleted => "deleted".into(),
            Check::Finished => "finished".into(),
            Check::Alive => "alive".into(),
            Check::Query(statement) => format!("query={statement}"),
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
