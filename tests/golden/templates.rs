//! Each folder is a chart, and `NAME.yaml` is what every Helm renders of it as the release `rel` in `shop`.

use crate::compare::assert_same_or_update;
use crate::files::{self, beside};
use crate::helm::Chart;

#[test]
fn each_chart_renders_its_file() {
    for folder in files::subfolders("templates") {
        let add = |chart: Chart, file: String| chart.file(&file[folder.len() + 1..], &files::read(&file));
        let objects = files::all_under(&folder).into_iter().fold(Chart::with_template(""), add).render();
        let documents = objects.iter().map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap()));
        assert_same_or_update(&beside(&folder, "yaml"), &documents.collect::<String>());
    }
}
