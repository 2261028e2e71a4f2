//! A chart written for the released library still renders all that it did.
//!
//! rendering.yaml is what `helm template rel --namespace shop` made of the chart, with one object to a line.

use std::collections::{BTreeMap, BTreeSet};

use crate::grants::grants;
use crate::helm::Chart;
use crate::objects::{items, name, parse_documents, readygate, text};
use crate::stored::{self, assert_kept};
use crate::support::{Value, json};

const FILES: [&str; 4] =
    ["values.yaml", "templates/gates.yaml", "charts/db/Chart.yaml", "charts/db/templates/gate.yaml"];

/// The objects by their full names, in a form where what may differ does not show.
fn comparable(objects: &[Value]) -> Value {
    let entry = |object: &Value| {
        let mut object = object.clone();
        // Rules are compared as grants.
        object.as_object_mut().unwrap().remove("rules");
        for list in ["/spec/initContainers", "/spec/template/spec/containers"] {
            let containers = object.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
            containers.for_each(|container| container["env"] = variables(&container["env"]));
        }
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
        (format!("{namespace}/{}/{}", text(&object["kind"]), name(&object)), object)
    };
    objects.iter().map(entry).collect()
}

/// The entries by name, with the canonical forms in place of `WAIT_FOR`.
fn variables(entries: &Value) -> Value {
    let mut variables: Value = items(entries).iter().map(|entry| (text(&entry["name"]), entry.clone())).collect();
    let targets = BTreeMap::from([("WAIT_FOR".into(), text(&variables["WAIT_FOR"]["value"]).into())]);
    variables["WAIT_FOR"]["value"] = json!(readygate(&["validate"], &targets));
    variables
}

#[test]
fn every_object_field_and_grant_is_still_rendered() {
    let add = |chart: Chart, file| chart.file(file, &stored::read(&format!("chart/{file}")));
    let current = FILES.into_iter().fold(Chart::with_template(""), add).render();
    let released = parse_documents(&stored::read("chart/rendering.yaml"));
    assert_kept("rendering", &comparable(&released), &comparable(&current), &[]);

    let subjects = released.iter().chain(&current).flat_map(|object| items(&object["subjects"]));
    for account in subjects.map(|subject| text(&subject["name"])).collect::<BTreeSet<_>>() {
        assert_eq!(grants(&current, "shop", account), grants(&released, "shop", account), "{account}");
    }
}
