//! One line of a rule: a check as users write it, with the words in which to report it.

use crate::model::check::Check;
use crate::model::jsonpath::JsonPath;
use crate::model::verdict::Verdict;
use crate::readiness::{bulk, check, general};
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
    /// `general` is what the check `ready` stands for.
    pub fn judge(&self, object: &Value, general: &dyn Fn() -> Verdict) -> Verdict {
        let (alternatives, wording) = match self {
            Clause::Checks { alternatives, wording } => (alternatives, wording),
            Clause::Code(code) => return code(object).map_or(Verdict::pending("not yet"), Verdict::ready),
        };
        let verdict = any_of(alternatives.iter().map(|alternative| match alternative {
            Check::Ready => general(),
            Check::Exists => general::exists(),
            _ => check::evaluate(alternative, object, false),
        }));
        if wording.is_empty() { verdict } else { Verdict { reason: fill_in(wording, object).into(), ..verdict } }
    }

    /// The reason, if it holds. A condition that speaks of an earlier spec does not.
    pub fn held(&self, object: &Value) -> Option<String> {
        let verdict = self.judge(object, &|| Verdict::pending("`ready` belongs in `for`"));
        verdict.is_ready().then(|| verdict.reason.into_owned())
    }

    /// Why it cannot be evaluated, if it may read a field that was too large to decode.
    pub fn hindrance(&self, object: &Value) -> Option<String> {
        match self {
            Clause::Checks { alternatives, .. } => alternatives.iter().find_map(|it| bulk::hinders_check(it, object)),
            Clause::Code(_) => bulk::hinders_code(object),
        }
    }

    pub fn is(&self, check: &Check) -> bool {
        matches!(self, Clause::Checks { alternatives, .. } if alternatives.contains(check))
    }
}

pub fn first_held(clauses: &[Clause], object: &Value) -> Option<String> {
    clauses.iter().find_map(|clause| clause.held(object))
}

/// The first that is ready, or else the first.
pub fn any_of(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.min_by_key(|verdict| !verdict.is_ready()).unwrap_or(Verdict::pending("nothing to check"))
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
