//! The crate's build script. It lists the files in `operators/`, so that adding an operator edits no table, and leaves
//! their prose out of the binary.

use std::{collections::BTreeSet, env, error::Error, fs, path::Path};

const FOLDER: &str = "src/readiness/catalogue/operators";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for file in fs::read_dir(FOLDER)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        // `NAME.tests.yaml` and editors' hidden files have another dot.
        names.extend(name.strip_suffix(".yaml").filter(|name| !name.contains('.')).map(str::to_owned));
    }
    names.sort();

    let entries = names.iter().map(|name| entry(name)).collect::<Result<String, _>>()?;
    let table = format!("pub static OPERATORS: [Operator; {}] = [\n{entries}];\n", names.len());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("operators.rs"), table)?)
}

/// A line such as `Operator::new("spark", &["sparkoperator.k8s.io"], "RULES", &[("idle", spark::idle),]),`.
fn entry(name: &str) -> Result<String, Box<dyn Error>> {
    let text = fs::read_to_string(format!("{FOLDER}/{name}.yaml"))?;
    let groups = text.lines().find_map(|line| line.strip_prefix("groups: [")?.strip_suffix(']'));
    let groups = groups.ok_or(format!("{name}.yaml has no line `groups: [...]`"))?;
    let groups: Vec<_> = groups.split(',').map(|group| group.trim().trim_matches('"')).collect();
    let rules = without_prose(text.split_once("\nrules:").ok_or(format!("{name}.yaml has no rules"))?.1);
    let functions: BTreeSet<_> =
        rules.split("code=").skip(1).filter_map(|rest| rest.split([' ', ',', ']', '\n']).next()).collect();
    let code: String = functions.iter().map(|function| format!("({function:?}, {name}::{function}),")).collect();
    Ok(format!("Operator::new({name:?}, &{groups:?}, {rules:?}, &[{code}]),\n"))
}

/// Drops comment lines, and the keys `doc` and `source` with the lines that continue them.
fn without_prose(yaml: &str) -> String {
    let mut kept = String::new();
    let mut prose_indent = None;
    for line in yaml.lines() {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if content.is_empty() || content.starts_with('#') || prose_indent.is_some_and(|prose| indent > prose) {
            continue;
        }
        prose_indent = (content.starts_with("doc:") || content.starts_with("source:")).then_some(indent);
        if prose_indent.is_none() {
            kept.extend([line, "\n"]);
        }
    }
    kept
}
