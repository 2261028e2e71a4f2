//! A chart that is made by following docs/helm.md to the letter.

use crate::helm::{Chart, HELMS, project_file};
use crate::support::{Gate, assert_contains};

/// The block of docs/helm.md that begins with `start`.
fn block(start: &str) -> String {
    let page = std::fs::read_to_string(project_file("docs/helm.md")).unwrap();
    let mut blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
    blocks.find(|block| block.starts_with(start)).unwrap_or_else(|| panic!("no block {start:?}")).to_owned()
}

#[test]
fn it_passes_helm_lint_and_ours_with_a_strict_schema() {
    let chart = Chart::with_template(&block("# templates/gate.yaml"))
        .file("Chart.yaml", &format!("apiVersion: v2\nname: shop\nversion: 1.0.0\n{}", block("# Chart.yaml")))
        .file("values.yaml", &block("# values.yaml"));
    let schema = |more: &str| format!(r#"{{"additionalProperties": false, "properties": {{{more} "gate": {{}}}}}}"#);
    let chart = chart.file("values.schema.json", &schema(&format!("{},", block("\"readygate\""))));
    for helm in HELMS {
        chart.helm(helm, &["lint", "--strict", "chart"]).unwrap();
        Gate::command(&["lint", "-f", "-"]).stdin(chart.template(helm).unwrap()).run().assert_code(0);
    }
    assert_contains(&chart.file("values.schema.json", &schema("")).template("helm4").unwrap_err(), &["readygate"]);
}
