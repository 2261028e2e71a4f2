//! The table in docs/catalogue.md is made from the catalogue. `UPDATE_DOCS=1` writes it.

use super::cases;
use crate::k8s::object::Fields;
use crate::{input::mapping::one_or_many, readiness::catalogue::operators::OPERATORS};
use serde_json::Value;

const HEAD: &str = "| Operator | Kinds | Ready when |\n|---|---|---|\n";

fn texts(value: &Value) -> Vec<&str> {
    one_or_many(value).iter().map(|text| text.as_str().unwrap()).collect()
}

fn table() -> String {
    let mut files: Vec<_> =
        OPERATORS.iter().map(|each| (each.name, cases::read(&format!("{}.yaml", each.name)))).collect();
    files.sort_by_key(|(_, file)| file.text("operator").to_lowercase());
    let mut table = HEAD.to_owned();
    for (name, file) in files {
        assert!(!file.text("operator").is_empty() && !texts(&file["repository"]).is_empty(), "{name}: who is it?");
        let mut operator = format!("[{}](../src/readiness/catalogue/operators/{name}.yaml) ", file.text("operator"));
        for rule in file.items("rules") {
            // A rule that is one of several for a kind may leave its prose to the one without a `when`.
            if rule["doc"].is_null() && !rule["when"].is_null() {
                continue;
            }
            let all = if operator.is_empty() { "Any other" } else { "All" };
            let kinds = texts(&rule["kind"]).into_iter().map(|kind| if kind == "*" { all } else { kind });
            let kinds = kinds.collect::<Vec<_>>().join(", ").replace('*', "…");
            let doc = rule.text("doc").trim().replace('|', "\\|");
            assert!(!doc.is_empty() && !texts(&rule["source"]).is_empty(), "{name}: {kinds} needs a doc and a source");
            table += &format!("| {}| {kinds} | {doc} |\n", std::mem::take(&mut operator));
        }
    }
    table
}

#[test]
fn the_table_of_operators_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/catalogue.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (before, rest) = page.split_once(HEAD).unwrap();
    let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    let current = format!("{before}{}{after}", table());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/catalogue.md is out of date: run `UPDATE_DOCS=1 cargo test --lib catalogue`");
}
