//! JSONPath in kubectl's dialect. The crates for the standard dialect read `\.` and bare names differently,
//! and link a regex engine that would be a third of the binary.

mod operator;
mod parse;
mod reach;
mod select;
mod template;
#[cfg(test)]
mod tests;

pub use operator::Operator;
pub use reach::Reach;
pub use select::Undecided;
pub use template::Template;

use serde_json::Value;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct JsonPath {
    source: String,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Field(String),
    /// `['a.b']`: the key `a.b` where there is one, as a label may be, and otherwise `.a.b`, as kubectl reads it.
    Key {
        name: String,
        otherwise: Vec<Step>,
    },
    Index(i64),
    Slice {
        start: Option<i64>,
        end: Option<i64>,
        stride: usize,
    },
    Children,
    /// The value itself and everything below it.
    Descendants,
    Union(Vec<Step>),
    Filter {
        left: Vec<Step>,
        test: Option<(Operator, Operand)>,
    },
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Literal(Value),
    Path(Vec<Step>),
}

impl JsonPath {
    pub fn stays_in_metadata(&self) -> bool {
        self.leading_fields().next() == Some("metadata")
    }

    pub fn may_read_status(&self) -> bool {
        !matches!(self.leading_fields().next(), Some(first) if first != "status")
    }

    /// Whether the path could select, or select within, a field called `name` directly below `metadata` or `spec`.
    pub fn may_read(&self, name: &str) -> bool {
        let mut fields = self.leading_fields();
        fields.next().is_none_or(|first| first == "metadata" || first == "spec")
            && fields.next().is_none_or(|second| second == name)
    }

    /// The names that every result lies below. An object has no key with a dot at its top.
    fn leading_fields(&self) -> impl Iterator<Item = &str> {
        let steps = match self.steps.first() {
            Some(Step::Key { otherwise, .. }) => otherwise,
            _ => &self.steps,
        };
        let names = steps.iter().map_while(|step| match step {
            Step::Field(name) => Some(name.as_str()),
            _ => None,
        });
        // `map_while` alone would go on past a wildcard if it were asked again.
        names.fuse()
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{{{}}}", self.source)
    }
}
