//! One line of a rule: a check as users write it, with the words in which to report it.

use crate::k8s::jsonpath::JsonPath;
use crate::model::check::Check;
use crate::model::verdict::{Outcome, Verdict};
use crate::readiness::{check, general};
use serde_json::Value;

/// A check that is written in Rust. It gives a reason if it holds; one that is only used in `when` may leave it empty.
pub type Code = fn(&Value) -> Option<String>;

pub enum Clause {
    /// Holds if one of `alternatives` does. With no `wording`, the check gives its own reason.
    Checks {
        alternatives: Vec<Check>,
        wording: Vec<Piece>,
    },
    Code(Code),
}

/// A part of a reason such as "phase is {.status.phase}".
pub enum Piece {
    Text(String),
    Value(JsonPath),
}

impl Clause {
    /// As a part of `for` or `forAny`. `general` is what the check `ready` stands for.
    pub fn judge(&self, object: &Value, general: &dyn Fn() -> Verdict) -> Verdict {
        match self {
            _ if self.is(&Check::Ready) => general(),
            Clause::Checks { wording, .. } if self.is(&Check::Exists) && !wording.is_empty() => {
                Verdict { reason: fill_in(wording, object).into(), ..general::exists() }
            }
            _ if self.is(&Check::Exists) => general::exists(),
            _ => self.test(object).into(),
        }
    }

    pub fn test(&self, object: &Value) -> Outcome {
        let (alternatives, wording) = match self {
            Clause::Checks { alternatives, wording } => (alternatives, wording),
            Clause::Code(code) => return code(object).map_or(Outcome::Unmet("not yet".into()), Outcome::Holds),
        };
        let outcomes = alternatives.iter().map(|alternative| check::test(alternative, object, false));
        let most_telling = outcomes.min_by_key(|outcome| match outcome {
            Outcome::Holds(_) => 0,
            Outcome::Undecided(_) => 1,
            Outcome::Unmet(_) => 2,
        });
        match most_telling {
            Some(Outcome::Holds(_)) if !wording.is_empty() => Outcome::Holds(fill_in(wording, object)),
            Some(Outcome::Unmet(_)) if !wording.is_empty() => Outcome::Unmet(fill_in(wording, object)),
            outcome => outcome.unwrap_or(Outcome::Unmet("nothing to check".into())),
        }
    }

    /// The reason, if it holds. A condition that speaks of an earlier spec does not.
    pub fn held(&self, object: &Value) -> Option<String> {
        if let Outcome::Holds(reason) = self.test(object) { Some(reason) } else { None }
    }

    pub fn is(&self, check: &Check) -> bool {
        matches!(self, Clause::Checks { alternatives, .. } if alternatives.contains(check))
    }
}

pub fn first_held(clauses: &[Clause], object: &Value) -> Option<String> {
    clauses.iter().find_map(|clause| clause.held(object))
}

fn fill_in(wording: &[Piece], object: &Value) -> String {
    let mut reason = String::new();
    for (index, piece) in wording.iter().enumerate() {
        match piece {
            Piece::Text(text) => reason += text,
            Piece::Value(path) => match show(path, object) {
                value if !value.is_empty() => reason += &value,
                // A detail at the end is optional.
                _ if index + 1 == wording.len() && reason.ends_with(": ") => reason.truncate(reason.len() - 2),
                _ => reason += "not reported yet",
            },
        }
    }
    reason
}

fn show(path: &JsonPath, object: &Value) -> String {
    let values = path.select(object).into_iter().flatten().filter(|value| !value.is_null() && *value != "");
    let texts: Vec<_> = values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
    texts.join("; ")
}
