//! What must hold of each parser for any text at all. The seeded tests and the fuzzer both check these.

use super::{document, rules};
use crate::k8s::{resource::Resource, selector::Selector};
use crate::model::criteria::Criteria;
use crate::model::target::Target;
use crate::readiness::syntax;
use crate::text::number::Decimal;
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
    let Ok(parsed) = syntax::parse(&format!("jsonpath={text}")) else { return false };
    assert_eq!(syntax::parse(&parsed.spelling(false)).ok().as_ref(), Some(&parsed), "{text:?}");
    let object = json!({"a": [{"a": 1, "b": "x"}, {"b": [1.5, null, true]}], "b": {"a.b": {}}});
    parsed.paths().for_each(|path| drop(path.select(&object)));
    true
}

/// Each target that reads has a canonical form of one line, which reads as the same target, less its secrets.
pub fn targets(text: &str) -> bool {
    let Ok(parsed) = document::parse_targets(text) else { return false };
    for canonical in parsed.iter().map(Target::to_string) {
        assert!(!canonical.contains(char::is_control), "{text:?} gave {canonical:?}");
        // What may be a stray password is masked along with the host, so this is another URL. And stars that
        // were written cannot be told from a mask.
        if canonical.contains("://***") || text.contains("***") {
            continue;
        }
        // A mask after `>=` would be refused, as it is no number.
        let unmasked = |target: &str| target.replace("***'", "0'");
        let canonical = unmasked(&canonical);
        let again =
            document::parse_targets(&canonical).map(|again| again.iter().map(|it| unmasked(&it.to_string())).collect());
        assert_eq!(again.map_err(|error| format!("{error:#}")), Ok(vec![canonical]), "{text:?}");
    }
    true
}

/// Each rule that reads asks for something, is found for its kind, and clashes with itself.
pub fn rules(text: &str) -> bool {
    let Ok(parsed) = rules::parse(text) else { return false };
    for rule in parsed {
        let Criteria { checks, any_of, .. } = &rule.criteria;
        assert!(!(checks.is_empty() && any_of.is_empty() || rule.criteria.is_deletion()), "{text:?}");
        assert!(Resource::of_builtin(&rule.kind).is_none_or(|resource| rule.is_for(&resource)), "{text:?}");
        assert!(crate::readiness::rules::distinct(vec![rule.clone(), rule]).is_err(), "{text:?}");
    }
    true
}

/// Two numbers, with a space between, are ordered as floats are wherever floats can tell them apart.
pub fn numbers(text: &str) -> bool {
    let (left, right) = text.split_once(' ').unwrap_or((text, "1"));
    let (Some(exact_left), Some(exact_right)) = (Decimal::parse(left), Decimal::parse(right)) else { return false };
    let float = |text: &str| text.trim().parse::<f64>().ok();
    assert!(float(left).is_some() && float(right).is_some(), "{text:?}");
    if float(left) != float(right) {
        assert_eq!(Some(exact_left.cmp(&exact_right)), float(left).partial_cmp(&float(right)), "{text:?}");
    }
    true
}
