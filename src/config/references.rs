//! Reads the variables that URL targets refer to. Files are left to each try, since they may come later or change.

use crate::model::probe::{Place, Probe, Reference, Values};
use crate::model::target::Target;
use anyhow::{Context, Result, bail};

/// Also refuses a URL that its variables make wrong.
pub fn read(targets: &[Target]) -> Result<Values> {
    let mut values = Values::new();
    for (target, probe) in targets.iter().filter_map(|target| Some((target, target.probe()?))) {
        read_for(probe, &mut values).with_context(|| probe.to_string())?;
        if !probe.references().any(|(reference, _)| matches!(reference, Reference::File(_))) {
            let scheme = probe.expand(&values)?.scheme;
            scheme.check_suits(&probe.options, &target.criteria).with_context(|| probe.to_string())?;
        }
    }
    Ok(values)
}

fn read_for(probe: &Probe, values: &mut Values) -> Result<()> {
    for (reference, place) in probe.references() {
        let Reference::Variable(name) = reference else { continue };
        match std::env::var_os(name).map(|value| value.into_string()) {
            // A Secret that was made from a file, or by `echo`, ends in a line break.
            Some(Ok(value)) if !value.trim().is_empty() => {
                values.insert(reference.clone(), value.trim_end_matches(['\r', '\n']).to_owned());
            }
            Some(Ok(_)) => bail!("the variable {name} is empty"),
            Some(Err(_)) => bail!("the variable {name} is not UTF-8"),
            None if !probe.keeps_unset(place) => bail!("the variable {name} is not set"),
            // Then it is no name, but a part of the password.
            None if place == Place::Credentials => {
                tracing::warn!("{probe}: a variable in its credentials is not set, so they are sent as written")
            }
            None => tracing::warn!("{probe}: the variable {name} is not set, so {reference} is sent as written"),
        }
    }
    Ok(())
}
