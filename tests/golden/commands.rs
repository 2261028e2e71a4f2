//! Spellings that scripts may use, and that no other test does.

use crate::support::*;

#[test]
fn each_spelling_does_what_the_usual_one_does() {
    for (line, usual) in [
        ("help", "--help"),
        ("-V", "--version"),
        ("version", "--version"),
        ("validate job/a --log-level WARNING", "validate job/a --log-level warn"),
        (
            "rbac --service-account system:serviceaccount:shop:gate job/a -n data",
            "rbac --service-account shop/gate job/a -n data",
        ),
    ] {
        let printed = |line: &str| Gate::command(&Vec::from_iter(line.split(' '))).run().assert_code(0).stdout;
        assert_eq!(printed(line), printed(usual), "{line}");
    }
}

#[test]
fn the_sources_of_targets_add_up() {
    let validate = Gate::command(&["validate", "job/c"]).env("WAIT_FOR", "job/a").env_file("WAIT_FOR_FILE", "job/b");
    assert_eq!(validate.run().assert_code(0).stdout, "job/a\njob/b\njob/c\n");
}
