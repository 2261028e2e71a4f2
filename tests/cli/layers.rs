//! The source has no import circle, and its stages are in the order that docs/architecture.md gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The paths in a `use` tree such as `a::{b::C, d}`.
fn paths(tree: &str) -> Vec<String> {
    let (mut prefixes, mut path, mut paths) = (vec![String::new()], String::new(), Vec::new());
    for c in tree.chars().filter(|c| !c.is_whitespace()).chain([',']) {
        let full = format!("{}{path}", prefixes.last().unwrap());
        match c {
            '{' => prefixes.push(full),
            ',' | '}' if !path.is_empty() => paths.push(full),
            ',' | '}' => {}
            _ => {
                path.push(c);
                continue;
            }
        }
        prefixes.truncate(prefixes.len() - usize::from(c == '}'));
        path.clear();
    }
    paths
}

/// What each module imports, outside its tests.
fn read(folder: &Path, module: &[String], imports: &mut Imports) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = [module, &[name.clone()][..usize::from(name != "mod")]].concat();
        if path.is_dir() && name != "tests" {
            read(&path, &own, imports);
        } else if path.extension().is_some_and(|it| it == "rs") && name != "tests" {
            let source = std::fs::read_to_string(&path).unwrap();
            let trees = source.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
            let absolute = |path: String| match path.split_once("::")? {
                ("crate", rest) => Some(rest.to_owned()),
                ("super", rest) => Some([&own[..own.len() - 1], &[rest.to_owned()]].concat().join("::")),
                _ => None,
            };
            imports.insert(own.join("::"), trees.flat_map(paths).filter_map(absolute).collect());
        }
    }
}

fn imports() -> Imports {
    let mut imports = Imports::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut imports);
    imports
}

#[test]
fn a_stage_imports_only_from_those_below_it() {
    let rows = include_str!("../../docs/architecture.md").lines();
    let stages: Vec<&str> = rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0)).collect();
    let place = |path: &str| stages.iter().position(|stage| path.split("::").next() == Some(stage));
    for (module, paths) in imports() {
        for path in paths {
            assert!(place(&module).is_some() && place(&module) <= place(&path), "{module} imports {path}");
        }
    }
}

/// A module and its own children are one thing, so what passes between them does not count.
#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let is_within = |path: &str, module: &str| path == module || path.starts_with(&format!("{module}::"));
    let module_of = |path: &String| imports.keys().filter(|module| is_within(path, module)).max_by_key(|it| it.len());
    let mut left: Imports = Imports::new();
    for (module, paths) in &imports {
        let others = paths.iter().filter_map(module_of).filter(|it| !is_within(module, it) && !is_within(it, module));
        left.insert(module.clone(), others.cloned().collect());
    }
    loop {
        let imported: BTreeSet<&String> = left.values().flatten().collect();
        let is_loose = |(module, its): &(&String, &BTreeSet<String>)| {
            !imported.contains(module) || its.iter().all(|other| !left.contains_key(other))
        };
        let Some(loose) = left.iter().find(is_loose).map(|(module, _)| module.clone()) else { break };
        left.remove(&loose);
    }
    assert!(left.is_empty(), "these are in a circle: {:?}", left.keys());
}
