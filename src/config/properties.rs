//! What must hold of each parser for any text at all. The seeded tests and the fuzzer both check these.

use super::{check, document};
use crate::model::check::Check;
use crate::model::selector::Selector;
use crate::model::target::Target;
use serde_json::json;

/// A selector that reads has a canonical form, which reads as the same selector.
pub fn selector(text: &str) -> bool {
    let Ok(parsed) = Selector::parse(text) else { return false };
    assert!(!parsed.is_empty(), "{text:?} would match everything");
    assert_eq!(Selector::parse(&parsed.to_string()).ok().as_ref(), Some(&parsed), "{text:?}");
    parsed.matches(&json!({"a": "b", "n": "7"}));
    true
}

/// A JSONPath check that reads can be evaluated, and its canonical form reads as the same check.
pub fn jsonpath(text: &str) -> bool {
    let Ok(parsed) = check::parse(&format!("jsonpath={text}")) else { return false };
    assert_eq!(check::parse(&parsed.spelling(false)).ok().as_ref(), Some(&parsed), "{text:?}");
    if let Check::JsonPath { path, .. } = &parsed {
        let _ = path.select(&json!({"a": [{"a": 1, "b": "x"}, {"b": [1.5, null, true]}], "b": {"a.b": {}}}));
    }
    true
}

/// Each target that reads has a canonical form of one line, which reads as the same target, less its secrets.
pub fn targets(text: &str) -> bool {
    let Ok(parsed) = document::parse(text) else { return false };
    for canonical in parsed.iter().map(Target::to_string) {
        assert!(!canonical.contains(char::is_control), "{text:?} gave {canonical:?}");
        let again =
            document::parse(&canonical).map(|again| again.iter().map(Target::to_string).collect::<Vec<String>>());
        assert_eq!(again.map_err(|error| format!("{error:#}")), Ok(vec![canonical]), "{text:?}");
    }
    true
}
