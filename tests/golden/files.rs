//! The stored files. Every path, also one inside a file, starts at tests/golden.

use std::fs;
use std::path::PathBuf;

use crate::helm::project_file;
use crate::support::Gate;

pub fn path(name: &str) -> PathBuf {
    project_file("tests/golden").join(name)
}

#[track_caller]
pub fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The file that has this one's name with another ending.
pub fn beside(name: &str, ending: &str) -> String {
    format!("{}.{ending}", name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

fn entries(folder: &str) -> Vec<String> {
    let name = |entry: fs::DirEntry| format!("{folder}/{}", entry.file_name().to_str().unwrap());
    let mut names: Vec<_> = fs::read_dir(path(folder)).unwrap().map(|entry| name(entry.unwrap())).collect();
    names.sort();
    names
}

fn some_of(folder: &str, is_wanted: impl Fn(&String) -> bool) -> Vec<String> {
    let found: Vec<_> = entries(folder).into_iter().filter(is_wanted).collect();
    assert!(!found.is_empty(), "{folder} has no cases");
    found
}

/// The files with one of these endings, less those in subfolders.
pub fn inputs(folder: &str, endings: &[&str]) -> Vec<String> {
    some_of(folder, |name| endings.iter().any(|ending| *name == beside(name, ending)))
}

pub fn subfolders(folder: &str) -> Vec<String> {
    some_of(folder, |name| path(name).is_dir())
}

/// Every file, however deep.
pub fn all_under(folder: &str) -> Vec<String> {
    entries(folder)
        .into_iter()
        .flat_map(|name| if path(&name).is_dir() { all_under(&name) } else { vec![name] })
        .collect()
}

/// Gives the gate its own copy of the targets and the rules, after `edit`.
pub fn with_edited_copies(gate: Gate, edit: impl Fn(String) -> String) -> Gate {
    let names = ["targets", "rules"].into_iter().flat_map(all_under);
    names.fold(gate, |gate, name| gate.file(&name, edit(read(&name))))
}

pub fn command(args: &[&str]) -> Gate {
    with_edited_copies(Gate::command(args), |text| text)
}
