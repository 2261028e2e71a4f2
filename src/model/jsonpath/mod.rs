//! JSONPath in kubectl's dialect. The crates for the standard dialect read `\.` and bare names differently,
//! and link a regex engine that would be a third of the binary.

mod parse;

use serde_json::Value;
use std::{cmp::Ordering, fmt};

/// Repeated `..` multiplies results; past this many, a path selects nothing.
const MAX_RESULTS: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct JsonPath {
    source: String,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Field(String),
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
        test: Option<(&'static str, Operand)>,
    },
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Literal(Value),
    Path(Vec<Step>),
}

impl JsonPath {
    pub fn select<'a>(&self, root: &'a Value) -> Vec<&'a Value> {
        follow(&self.steps, root)
    }

    pub fn stays_in_metadata(&self) -> bool {
        matches!(self.steps.first(), Some(Step::Field(first)) if first == "metadata")
    }

    /// Whether the path could select anything within a field called `name`.
    pub fn may_read(&self, name: &str) -> bool {
        self.source.contains(name) || self.steps.iter().take(2).any(|step| !matches!(step, Step::Field(_)))
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{{{}}}", self.source)
    }
}

fn follow<'a>(steps: &[Step], root: &'a Value) -> Vec<&'a Value> {
    let mut current = vec![root];
    for step in steps {
        let mut next = Vec::new();
        for value in current {
            step.apply(value, &mut next);
            if next.len() > MAX_RESULTS {
                return Vec::new();
            }
        }
        current = next;
    }
    current
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|entries| entries.values()))
}

impl Step {
    fn apply<'a>(&self, value: &'a Value, found: &mut Vec<&'a Value>) {
        let items: &[Value] = value.as_array().map_or(&[], Vec::as_slice);
        let from_either_end = |index: i64| match usize::try_from(index) {
            Ok(index) => Some(index),
            Err(_) => items.len().checked_sub(usize::try_from(index.unsigned_abs()).ok()?),
        };
        let item_at = |index: i64| items.get(from_either_end(index)?);
        match self {
            Step::Field(name) => found.extend(value.get(name)),
            Step::Index(index) => found.extend(item_at(*index)),
            Step::Slice { start, end, stride } => {
                // As in kubectl, a bound outside the list selects nothing: `[0:3]` must not pass on two items.
                let bounds = start.map_or(Some(0), from_either_end).zip(end.map_or(Some(items.len()), from_either_end));
                found.extend(
                    bounds.and_then(|(start, end)| items.get(start..end)).into_iter().flatten().step_by(*stride),
                );
            }
            Step::Children => found.extend(children(value)),
            Step::Descendants => {
                found.push(value);
                children(value).for_each(|child| self.apply(child, found));
            }
            Step::Union(steps)
                if steps.iter().any(|step| matches!(step, Step::Index(index) if item_at(*index).is_none())) => {}
            Step::Union(steps) => steps.iter().for_each(|step| step.apply(value, found)),
            Step::Filter { left, test } => found.extend(items.iter().filter(|item| passes(item, left, test.as_ref()))),
        }
    }
}

fn passes(item: &Value, left: &[Step], test: Option<&(&str, Operand)>) -> bool {
    let left = follow(left, item);
    let Some((operator, right)) = test else { return !left.is_empty() };
    let right = match right {
        Operand::Literal(value) => vec![value],
        Operand::Path(steps) => follow(steps, item),
    };
    let order = match (&left[..], &right[..]) {
        ([Value::String(left)], [Value::String(right)]) => Some(left.cmp(right)),
        ([Value::Bool(left)], [Value::Bool(right)]) => Some(left.cmp(right)),
        ([Value::Number(left)], [Value::Number(right)]) => match (left.as_i64(), right.as_i64()) {
            (Some(left), Some(right)) => Some(left.cmp(&right)),
            _ => left.as_f64().partial_cmp(&right.as_f64()),
        },
        _ => None,
    };
    order.is_some_and(|order| match order {
        Ordering::Less => matches!(*operator, "<" | "<=" | "!="),
        Ordering::Equal => matches!(*operator, "==" | "<=" | ">="),
        Ordering::Greater => matches!(*operator, ">" | ">=" | "!="),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn paths_select_as_in_kubectl() {
        let object = json!({
            "labels": {"a.b/c": "dotted"},
            "list": [{"type": "Ready", "n": 1, "m": 1}, {"type": "a]=}", "n": 2, "on": true}, {"n": 3}],
        });
        for (text, expected) in [
            (r"{.labels.a\.b/c}", json!(["dotted"])),
            (r"{$.labels['a\.b/c']}", json!(["dotted"])),
            ("{labels.*}", json!(["dotted"])),
            (".list[-1].n", json!([3])),
            ("{.list[3].n}", json!([])),
            ("{.list[*].n}", json!([1, 2, 3])),
            ("{.list[0,2].n}", json!([1, 3])),
            ("{.list[0,5].n}", json!([])),
            ("{.list[1:].n}", json!([2, 3])),
            ("{.list[::2].n}", json!([1, 3])),
            ("{.list[0:4].n}", json!([])),
            ("{..on}", json!([true])),
            (r#"{.list[?(@.type=="Ready")].n}"#, json!([1])),
            ("{.list[?(@.type == 'a]=}')].n}", json!([2])),
            ("{.list[?(@.type!='Ready')].n}", json!([2])),
            ("{.list[?(@.n>=2)].n}", json!([2, 3])),
            ("{.list[?(@.on==true)].n}", json!([2])),
            ("{.list[?(@.n==@.m)].n}", json!([1])),
            ("{.list[?(@.on)].n}", json!([2])),
        ] {
            let (path, rest) = JsonPath::parse_prefix(text).unwrap();
            assert_eq!((json!(path.select(&object)), rest), (expected, ""), "{text}");
        }
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in [
            "",
            "{}",
            "{.}",
            "{.a",
            "{.a.}",
            "{.a[}",
            "{.a[x]}",
            "{.a[::0]}",
            "{.a b}",
            "{range .a[*]}",
            "{.a...b}",
            "{.a[?(@.b=Ready)]}",
            "{.a[?(@.b==Ready)]}",
            "{.a[?(@.b=='x' && @.c)]}",
            "{.a[?(@.b[?(@.c)])]}",
            "{.a..}",
        ] {
            assert!(JsonPath::parse_prefix(text).is_err(), "{text}");
        }
    }
}
