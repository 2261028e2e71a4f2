//! The manual against the binary. Other tests run its recipes on a cluster.

use crate::support::*;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "src/readiness/catalogue/README.md"].map(|name| root.join(name));
    docs.chain(others).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn words(text: &str, start: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    words.filter(|word| word.len() > start.len() && word.starts_with(start)).map(String::from).collect()
}

/// As GitHub makes them of headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |c: char| c.is_alphanumeric() || " -_".contains(c);
    headings.map(|it| it.to_lowercase().replace(|c| !is_kept(c), "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        for link in page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let other = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(link.starts_with("https://") || other.exists(), "{}: {link}", path.display());
            if other.exists() && !anchor.is_empty() {
                let anchors = anchors(&std::fs::read_to_string(other).unwrap());
                assert!(anchors.iter().any(|it| it == anchor), "{}: {link}", path.display());
            }
        }
    }
}

#[test]
fn the_manual_has_every_setting_and_no_other() {
    // That page names other tools' variables too.
    let ours = pages().into_iter().filter(|(path, _)| !path.ends_with("migrating.md"));
    let named = words(&String::from_iter(ours.map(|(_, page)| page)), "WAIT_");
    assert_eq!(named, BTreeSet::from_iter(readygate::config::settings::names()));
}

#[test]
fn the_manual_has_every_key_and_every_flag() {
    let manual = String::from_iter(pages().into_iter().map(|(_, page)| page));
    for key in readygate::config::keys::names() {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
    let flags = words(&manual, "--");
    let help = Gate::command(&["--help"]).run().assert_code(0).stdout;
    for flag in words(&Vec::from_iter(help.lines().filter(|line| line.trim().starts_with('-'))).join("\n"), "--") {
        // A setting's flag is spelt as its variable is, and the manual gives only the letter for these.
        let variable = format!("WAIT_{}", flag[2..].to_uppercase().replace('-', "_"));
        let has_a_letter =
            ["--filename", "--recursive", "--selector", "--all-namespaces", "--version"].contains(&&*flag);
        assert!(flags.contains(&flag) || manual.contains(&variable) || has_a_letter, "{flag}");
    }
}

#[test]
fn every_command_line_is_valid() {
    let mut count = 0;
    for (path, page) in pages() {
        let scripts = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap().replace("\\\n", " "));
        for line in String::from_iter(scripts).lines() {
            let words = shell_words::split(&line.replace("$SHA", "0123abc")).unwrap();
            for command in words.split(|word| ["|", "||", "&&", ">"].contains(&word.as_str())) {
                let [program, arguments @ ..] = command else { continue };
                let is_a_wait = |first: &String| !["lint", "judge", "rbac", "diagnose", "validate"].contains(&&**first);
                if program != "readygate" || !arguments.first().is_some_and(is_a_wait) {
                    continue;
                }
                let mut arguments = Vec::from_iter(arguments.iter().map(String::as_str));
                if let Some(at) = arguments.iter().position(|word| *word == "-f") {
                    arguments[at + 1] = "-";
                }
                let gate = Gate::command(&["validate"]).args(&arguments).stdin(deployment("web", 1).to_string());
                let outcome = gate.run();
                assert_eq!(outcome.code, 0, "{}: {line}: {outcome}", path.display());
                count += 1;
            }
        }
    }
    assert!(count >= 10, "only {count} were found");
}

#[test]
fn the_examples_have_this_version() {
    for (path, page) in pages() {
        for start in ["/readygate:", "/readygate@v", "/download/v", "name: readygate, version: "] {
            let mut versions = page.split(start).skip(1).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            assert!(versions.all(|rest| rest.starts_with(env!("CARGO_PKG_VERSION"))), "{}: {start}", path.display());
        }
    }
}
