//! `-o`: what kubectl would print of the objects that passed.

use super::{console, destination};
use crate::gate::Gate;
use crate::input::too_large;
use crate::k8s::jsonpath::Template;
use crate::model::fact::Entry;
use crate::model::output::Output;
use crate::text::{has_workflow_command, secrets};
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

/// `path` is `-` for standard output.
pub fn write(gate: &Gate, output: &Output, path: &str, is_on_github: bool) -> Result<()> {
    let mut text = match output {
        Output::Name => gate.passed().iter().map(name).collect(),
        Output::JsonPath(template) => filled(template, &gate.passed()).context("-o")?,
    };
    if text.is_empty() && output.template().is_some() {
        tracing::warn!("-o found nothing to print; to wait for a value, add --for=jsonpath={{PATH}}");
    }
    // A value that was mended would be a wrong one, and a pipe does not tell whether the runner is at its other end.
    ensure!(
        !(is_on_github && has_workflow_command(&text) && destination::file_at(path).is_none()),
        "-o: GitHub would take the value for a workflow command; write it to a file with --output-file"
    );
    if io::stdout().is_terminal() && destination::leads_to(path, io::stdout().as_fd()) {
        text.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
    }
    let written = destination::open(path).and_then(|mut outlet| {
        outlet.write_all(text.as_bytes())?;
        outlet.close()
    });
    // The value stays as kubectl prints it, and the summary still begins a line.
    if !text.is_empty() && !text.ends_with('\n') && destination::leads_to(path, io::stderr().as_fd()) {
        console::write("\n");
    }
    written.with_context(|| format!("cannot write the output to {}", secrets::path(path)))
}

fn name(Entry { resource, fact, .. }: &Entry) -> String {
    let dot = if resource.group.is_empty() { "" } else { "." };
    format!("{}{dot}{}/{}\n", resource.kind.to_lowercase(), resource.group, fact.key.name())
}

fn filled(template: &Template, objects: &[Entry]) -> Result<String> {
    let (mut text, mut items) = (String::new(), Vec::new());
    let mut print = |document: &Value| template.print(document, &mut text).map_err(|why| anyhow!("a path {why}"));
    for Entry { resource, fact, .. } in objects {
        let excerpt = fact.excerpt.as_deref().with_context(|| too_large(&resource.label(fact.key.name())))?;
        let object: Value = serde_json::from_str(excerpt)?;
        if template.is_for_a_list() { items.push(object) } else { print(&object)? }
    }
    if template.is_for_a_list() {
        let mut list = serde_json::json!({"apiVersion": "v1", "kind": "List"});
        list["items"] = items.into();
        print(&list)?;
    }
    Ok(text)
}
