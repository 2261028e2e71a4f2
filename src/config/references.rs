//! Reads the variables that URL targets refer to. Files are left to each try, since they may come later or change.

use super::variables::Variables;
use crate::model::probe::{Probe, Reference};
use crate::{model::target::Target, probe::url::Values};
use anyhow::{Context, Result};

/// Also refuses a URL that its variables make wrong.
pub fn read(targets: &[Target], variables: &Variables) -> Result<Values> {
    let mut values = Values::new();
    for (target, probe) in targets.iter().filter_map(|target| Some((target, target.probe()?))) {
        read_for(probe, variables, &mut values).with_context(|| probe.to_string())?;
        if !probe.references().any(|(reference, _)| matches!(reference, Reference::File(_))) {
            let scheme = probe.expand(&values)?.scheme;
            scheme.check_suits(&probe.options, &target.criteria).with_context(|| probe.to_string())?;
        }
    }
    Ok(values)
}

fn read_for(probe: &Probe, variables: &Variables, values: &mut Values) -> Result<()> {
    for name in probe.implied_variables() {
        values.extend(variables.get(name)?.map(|value| (Reference::Variable(name.into()), without_line_end(value))));
    }
    for (reference, _) in probe.references() {
        let Reference::Variable(name) = reference else { continue };
        let value = variables.get(name)?.with_context(|| format!("the variable {name} is not set, or is empty"))?;
        values.insert(reference.clone(), without_line_end(value));
    }
    Ok(())
}

/// A Secret that was made from a file, or by `echo`, ends in a line break.
fn without_line_end(value: &str) -> String {
    value.trim_end_matches(['\r', '\n']).to_owned()
}
