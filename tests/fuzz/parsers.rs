//! Feeds libFuzzer's input to the parser that `PARSER` names. Run it with `scripts/fuzz`.

#![no_main]

use readygate::config::properties;
use std::sync::LazyLock;

static PROPERTY: LazyLock<fn(&str) -> bool> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("selector") => properties::selector,
    Ok("jsonpath") => properties::jsonpath,
    Ok("targets") => properties::targets,
    Ok("rules") => properties::rules,
    Ok("numbers") => properties::numbers,
    _ => panic!("set PARSER to selector, jsonpath, targets, rules or numbers"),
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    PROPERTY(text);
});
