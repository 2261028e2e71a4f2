//! Feeds libFuzzer's input to the parser that `PARSER` names. Run it with `scripts/check/fuzz`.

#![no_main]

use readygate::config::properties;
use std::sync::LazyLock;

static PROPERTY: LazyLock<fn(&str) -> bool> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("selector") => properties::selector,
    Ok("jsonpath") => properties::jsonpath,
    Ok("targets") => properties::targets,
    Ok("rules") => properties::rules,
    Ok("numbers") => properties::numbers,
    _ => panic!("set PARSER to selector, jsonpath, targets, rules, numbers or answers"),
});

static IS_OF_ANSWERS: LazyLock<bool> = LazyLock::new(|| std::env::var("PARSER").as_deref() == Ok("answers"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if *IS_OF_ANSWERS {
        readygate::probe::properties::answers(bytes);
    } else if let Ok(text) = str::from_utf8(bytes) {
        PROPERTY(text);
    }
});
