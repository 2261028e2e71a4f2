//! Released target files mean what they did. `NAME.canonical` is what `readygate validate` printed for one.

use crate::stored;
use crate::support::Gate;

pub const FILES: [&str; 12] = [
    "account.txt",
    "anchors.yaml",
    "checks.txt",
    "documents.yaml",
    "flags.txt",
    "flow.yaml",
    "keys.yaml",
    "kinds.txt",
    "list.json",
    "lone.yaml",
    "urls.txt",
    "wait-for.txt",
];

/// The file that has `file`'s name with another ending.
pub fn beside(file: &str, ending: &str) -> String {
    format!("targets/{}.{ending}", file.split_once('.').unwrap().0)
}

fn assert_canonical_forms(validate: impl Fn(String) -> Gate) {
    for file in FILES.into_iter().chain(["discovered.txt"]) {
        let outcome = validate(stored::read(&format!("targets/{file}"))).run();
        assert!(outcome.code == 0, "{file}: {outcome}");
        assert_eq!(outcome.stdout, stored::read(&beside(file, "canonical")), "{file}");
    }
}

#[test]
fn in_the_variable() {
    assert_canonical_forms(|text| Gate::command(&["validate"]).env("WAIT_FOR", text));
}

#[test]
fn in_a_file() {
    assert_canonical_forms(|text| Gate::command(&["validate"]).env_file("WAIT_FOR_FILE", text));
}

#[test]
fn in_a_file_saved_on_windows() {
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_canonical_forms(|text| Gate::command(&["validate"]).env_file("WAIT_FOR_FILE", saved(text)));
}
