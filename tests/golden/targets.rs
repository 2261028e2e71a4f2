//! A target file opens whole and means the same: `readygate validate` prints its `NAME.canonical`.

use crate::files::{self, beside, command};
use crate::support::Gate;

fn assert_canonical_forms(given: impl Fn(Gate, String) -> Gate) {
    for file in files::inputs("targets", &["txt", "yaml", "json"]) {
        let outcome = given(command(&["validate"]), files::read(&file)).run();
        assert!(outcome.code == 0, "{file}: {outcome}");
        assert_eq!(outcome.stdout, files::read(&beside(&file, "canonical")), "{file}");
    }
}

#[test]
fn in_the_variable() {
    assert_canonical_forms(|gate, text| gate.env("WAIT_FOR", text));
}

#[test]
fn in_a_file() {
    assert_canonical_forms(|gate, text| gate.env_file("WAIT_FOR_FILE", text));
}

#[test]
fn in_a_file_saved_on_windows() {
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_canonical_forms(|gate, text| gate.env_file("WAIT_FOR_FILE", saved(text)));
}
