//! `query=SQL`: what the result of a statement comes to.

use crate::model::verdict::{Outcome, Verdict};
use crate::model::{check::Check, criteria::Criteria};
use crate::readiness::evaluate::{self, Finding};
use std::collections::BTreeMap;

/// By its statement, the verdict on each query of a try.
pub type Results<'a> = BTreeMap<&'a str, Verdict>;

/// The first value of the first row, in the server's text for it.
pub enum First {
    NoRow,
    Null,
    Value(Vec<u8>),
}

/// Each of them once.
pub fn statements<'a>(criteria: &[&'a Criteria]) -> Vec<&'a str> {
    let mut statements = Vec::new();
    for check in criteria.iter().flat_map(|criteria| criteria.all_checks()) {
        if let Check::Query(statement) = check
            && !statements.contains(&statement.as_str())
        {
            statements.push(statement.as_str());
        }
    }
    statements
}

impl First {
    /// The reason never has the value.
    pub fn verdict(&self) -> Verdict {
        let value = match self {
            First::NoRow => return Verdict::pending("the query gives no row"),
            First::Null => return Verdict::pending("the query gives null"),
            First::Value(value) => value,
        };
        let text = String::from_utf8_lossy(value);
        // MySQL gives a BIT as its bytes.
        let is_blank = value.iter().all(|byte| *byte == 0);
        if is_blank || text.eq_ignore_ascii_case("false") || text.parse::<f64>() == Ok(0.0) {
            return Verdict::pending("the query gives false, zero or an empty value");
        }
        Verdict::ready("the query holds")
    }
}

/// `state` is the SQLSTATE. An error of the class 22 is about a value, and may quote it.
pub fn failure(state: &str, message: &str) -> Verdict {
    if state.starts_with("22") {
        return Verdict::pending(format!("the query failed on a value, with SQLSTATE {state}"));
    }
    Verdict::pending(format!("the query failed: {message}"))
}

/// One verdict for each of `criteria`. `server` is that on `ready`, and has `results` only if it holds.
pub fn judge(criteria: &[&Criteria], server: &Verdict, results: &Results) -> Vec<Verdict> {
    let of_check = |check: &Check| match check {
        Check::Query(statement) if server.is_ready() => Finding::Verdict(
            results.get(statement.as_str()).cloned().unwrap_or(Verdict::pending("the query was not run")),
        ),
        _ => Finding::Verdict(server.clone()),
    };
    let judge = |it: &&Criteria| evaluate::criteria(it, |_| Outcome::Unmet(String::new()), of_check).verdict();
    criteria.iter().filter_map(judge).collect()
}
