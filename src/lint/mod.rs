//! `readygate lint`: finds each gate in a rendered manifest, and what would keep it from ever passing. It has no cluster.

mod container;
mod deadlocks;
mod index;
mod object;
mod recognise;
mod variables;

use crate::config::command_line::Lint;
use crate::manifest::Reader;
use crate::text::count;
use anyhow::{Result, ensure};
use index::Index;
use object::Object;

/// A line for each mistake. What is only doubtful is logged.
pub fn mistakes(Lint { paths, recursive, namespace, .. }: &Lint) -> Result<Vec<String>> {
    ensure!(!paths.is_empty(), "lint takes a rendered manifest by -f: helm template . | readygate lint -f -");
    let (mut input, mut objects) = (Reader::default(), Vec::new());
    for path in paths {
        input.read(path, *recursive, &mut |object| {
            objects.push(Object::of(&object, namespace.as_deref()));
            Ok(())
        })?;
    }
    let (mut gates, mut mistakes) = (0, Vec::new());
    let index = Index::of(&objects);
    for object in &objects {
        for gate in container::gates(object, &object.pod_spec()) {
            let (targets, mut found) = gate.read(&index);
            found.extend(targets.iter().filter_map(|target| deadlocks::find(&gate, target, &index)));
            mistakes.extend(found.iter().map(|mistake| format!("{gate}: {mistake}")));
            gates += 1;
        }
    }
    ensure!(gates > 0, "the manifest has no gate: no container has readygate's image or command, or sets WAIT_FOR");
    tracing::info!("{} in {}", count(mistakes.len(), "mistake"), count::<usize>(gates, "gate"));
    Ok(mistakes)
}
