//! Writes the library's one generated file from the program's own tables, and checks that it is current.

use std::collections::{BTreeMap, BTreeSet};

use readygate::config::{keys, settings};
use readygate::explain::has_causes;
use readygate::k8s::builtins::{ALL, BUILTINS, Builtin, OTHER_BUILTIN_GROUPS, WORKLOADS};

use crate::helm::project_file;

const FILE: &str = "chart-snippets/readygate/templates/_generated.tpl";
const COMMAND: &str = "READYGATE_REGENERATE=1 cargo test --test chart generated";

/// Each line is a regular expression for `name.group`.
fn catalogued() -> String {
    let mut names_by_group = BTreeMap::<String, BTreeSet<String>>::new();
    for pattern in readygate::readiness::catalogued_kinds() {
        let (name, group) = pattern.split_once('.').unwrap();
        names_by_group
            .entry(group.replace('.', "\\.").replace('*', ".*"))
            .or_default()
            .insert(name.replace('*', "[^.]*"));
    }
    let rows =
        names_by_group.into_iter().map(|(group, names)| format!("({})\\.{group}", Vec::from_iter(names).join("|")));
    Vec::from_iter(rows).join("\n")
}

fn generate() -> String {
    let row = |builtin: &Builtin| {
        let scope = if builtin.namespaced { "namespaced" } else { "cluster" };
        Vec::from_iter([scope, builtin.api_version].into_iter().chain(builtin.spellings())).join(" ")
    };
    let tables = [
        ("builtins", Vec::from_iter(BUILTINS.iter().map(row)).join("\n")),
        ("otherBuiltinGroups", OTHER_BUILTIN_GROUPS.join(" ")),
        ("kindsInAll", ALL.join(" ")),
        ("workloads", WORKLOADS.join(" ")),
        (
            "kindsWithCauses",
            Vec::from_iter(BUILTINS.iter().filter(|it| has_causes(&(*it).into())).map(|it| it.kind)).join(" "),
        ),
        ("catalogued", catalogued()),
        ("targetKeys", keys::names().join(" ")),
        ("variables", settings::names().join(" ")),
        ("version", env!("CARGO_PKG_VERSION").into()),
    ];
    let head = format!(
        "{{{{- /*\nGenerated from the program's own tables by: {COMMAND}\n\
         A built-in kind's row is: scope, apiVersion, kind, plural, then any short names.\n*/ -}}}}\n"
    );
    let define = |(name, text)| format!("{{{{- define \"readygate._{name}\" -}}}}\n{text}\n{{{{- end -}}}}\n");
    head + &tables.map(define).join("\n")
}

#[test]
fn the_generated_file_is_current() {
    if std::env::var_os("READYGATE_REGENERATE").is_some() {
        std::fs::write(project_file(FILE), generate()).unwrap();
    }
    assert!(
        std::fs::read_to_string(project_file(FILE)).unwrap() == generate(),
        "{FILE} is out of date; run: {COMMAND}"
    );
}
