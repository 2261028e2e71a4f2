//! A rules file opens whole and means the same. With it, `judge` makes `NAME.judged` of given/objects.yaml, and
//! `rbac` makes `NAME.roles` of given/targets.txt.

use crate::compare::{assert_judged_as, assert_same_or_update};
use crate::files::{self, beside, command};
use crate::roles::rbac;

fn rules_files() -> Vec<String> {
    files::inputs("rules", &["yaml", "json"])
}

#[test]
fn objects_are_judged_the_same() {
    for file in rules_files() {
        let judge = || command(&["judge", "-o", "json"]).stdin(files::read("rules/given/objects.yaml"));
        for gate in [judge().args(&["--rules", &file]), judge().env("WAIT_RULES", files::read(&file))] {
            let outcome = gate.run();
            assert!(!outcome.stdout.is_empty(), "{file}: {outcome}");
            assert_judged_as(&beside(&file, "judged"), &outcome.stdout);
        }
    }
}

#[test]
fn rbac_grants_what_the_rules_read() {
    for file in rules_files() {
        let printed = rbac(&format!("--for-file rules/given/targets.txt --rules {file} --explain off"));
        assert_same_or_update(&beside(&file, "roles"), &printed);
    }
}
