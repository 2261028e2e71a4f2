//! The `jsonpath=` check: whether a path is set, or how its results compare with a value or with another path's.

use crate::k8s::jsonpath::{JsonPath, Operator};
use crate::model::check::Comparison;
use crate::model::verdict::Outcome::{self, Holds, Undecided, Unmet};
use crate::text::{number::Decimal, shorten};
use serde_json::Value;

/// With `hide_data`, the reason shows neither side's value.
pub fn test(object: &Value, path: &JsonPath, comparison: Option<&Comparison>, hide_data: bool) -> Outcome {
    let results = match results_of(path, object) {
        Ok(results) => results,
        Err(outcome) => return outcome,
    };
    let left = Left { path, results, hide_data };
    match comparison {
        None if left.results.iter().any(|result| is_empty(result)) => Unmet(format!("{path} is empty")),
        None => Holds(format!("{path} is set")),
        Some(Comparison::Is(text)) => left.is(text),
        Some(Comparison::WithValue(operator, text)) => {
            left.compare(*operator, &text.as_str().into(), if hide_data { "the given value" } else { text })
        }
        Some(Comparison::WithPath(operator, other)) => match results_of(other, object).as_deref() {
            Ok([Value::Null]) => Unmet(format!("{other} is not set")),
            Ok([right]) if hide_data => left.compare(*operator, right, &other.to_string()),
            Ok([right]) => left.compare(*operator, right, &format!("{other} ({})", shown(right))),
            // Pairing them off would go wrong as soon as one item lacked its field.
            Ok(several) => {
                Undecided(format!("{other} has {} results, and can be compared only if it has one", several.len()))
            }
            Err(outcome) => outcome.clone(),
        },
    }
}

/// At least one result, or else the outcome of the whole check.
fn results_of<'a>(path: &JsonPath, object: &'a Value) -> Result<Vec<&'a Value>, Outcome> {
    match path.select(object) {
        Ok(results) if results.is_empty() => Err(Unmet(format!("{path} is not set"))),
        Ok(results) => Ok(results),
        Err(why) => Err(Undecided(format!("{path} {why}"))),
    }
}

struct Left<'a> {
    path: &'a JsonPath,
    results: Vec<&'a Value>,
    hide_data: bool,
}

impl Left<'_> {
    /// The first result that does not hold, else the first that cannot be compared, with its answer.
    fn obstacle(&self, holds: impl Fn(&Value) -> Option<bool>) -> Option<(&Value, Option<bool>)> {
        let first = |answer| self.results.iter().find(|result| holds(result) == answer).map(|result| (*result, answer));
        first(Some(false)).or_else(|| first(None))
    }

    fn is(&self, expected: &str) -> Outcome {
        let path = self.path;
        match self.obstacle(|result| is_spelt(result, expected)) {
            None if self.hide_data => Holds(format!("{path} has the given value")),
            None => Holds(format!("{path} is {expected}")),
            Some((_, None)) => Undecided(format!("{path} is a list or a map, not one value")),
            Some(_) if self.hide_data => Unmet(format!("{path} has another value")),
            Some((other, _)) => Unmet(format!("{path} is {}, not {expected}", shown(other))),
        }
    }

    /// `name` stands for `right` in the reason.
    fn compare(&self, operator: Operator, right: &Value, name: &str) -> Outcome {
        let path = self.path;
        let (number, text) = (Decimal::of(right), right.as_str().map(str::trim));
        if operator.is_ordering() && number.is_none() {
            return Undecided(format!("{name} is not a number"));
        }
        // This also keeps the work linear: a union can select one large map any number of times.
        if is_collection(right) && self.results.len() > 1 {
            return Undecided(format!("{path} has several results, and {name} is a list or a map"));
        }
        let holds = |left: &Value| match left {
            Value::Null => Some(false),
            _ if operator.is_ordering() => Some(operator.accepts(Decimal::of(left)?.cmp(number.as_ref()?))),
            _ => equals(left, right, number.as_ref(), text).map(|is_equal| is_equal == (operator == Operator::Equal)),
        };
        let (relation, opposite) = match operator {
            Operator::Equal => ("equal to", "not equal to"),
            Operator::NotEqual => ("not equal to", "equal to"),
            Operator::AtMost => ("at most", "more than"),
            Operator::AtLeast => ("at least", "less than"),
            Operator::Less => ("less than", "not less than"),
            Operator::Greater => ("more than", "not more than"),
        };
        let is = |left: &Value| match self.hide_data {
            true => format!("{path} is"),
            false => format!("{path} is {}, which is", shown(left)),
        };
        match (self.obstacle(holds), &self.results[..]) {
            (None, [only]) => Holds(format!("{} {relation} {name}", is(only))),
            (None, all) => Holds(format!("all {} results of {path} are {relation} {name}", all.len())),
            (Some((Value::Null, _)), _) => Unmet(format!("{path} is not set")),
            (Some((left, Some(_))), _) => Unmet(format!("{} {opposite} {name}", is(left))),
            (Some((left, None)), _) if operator.is_ordering() => Undecided(format!("{} not a number", is(left))),
            (Some(_), _) => Undecided(format!("of {path} and {name}, only one is a list or a map")),
        }
    }
}

/// kubectl's single `=`. `None` for a list or a map.
fn is_spelt(value: &Value, expected: &str) -> Option<bool> {
    Some(match value {
        Value::String(text) => text.trim() == expected,
        Value::Bool(flag) => expected.parse() == Ok(*flag),
        Value::Number(number) if number.is_f64() => number.as_f64() == serde_json::from_str(expected).ok(),
        Value::Number(number) => number.to_string() == expected,
        Value::Null => false,
        Value::Array(_) | Value::Object(_) => return None,
    })
}

/// `==`. `number` and `text` are those of `right`, read once for all results. `None` if only one is a list or a map.
fn equals(left: &Value, right: &Value, number: Option<&Decimal>, text: Option<&str>) -> Option<bool> {
    let spells = |text: &str, flag: bool| text.eq_ignore_ascii_case(if flag { "true" } else { "false" });
    Some(match (left, right) {
        _ if is_collection(left) != is_collection(right) => return None,
        // Text stays text, even if both spell numbers: version 1.10 is not 1.1.
        (Value::String(left), Value::String(_)) => Some(left.trim()) == text,
        (Value::Number(_), _) | (_, Value::Number(_)) => Decimal::of(left).as_ref() == number,
        (Value::Bool(flag), Value::String(_)) => spells(text?, *flag),
        (Value::String(left), Value::Bool(flag)) => spells(left.trim(), *flag),
        _ => left == right,
    })
}

fn is_collection(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// A list or a map is not spelt out, since it may hold anything, such as a container's variables.
fn shown(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "a map".into(),
        scalar => shorten(&scalar.to_string(), 100),
    }
}
