//! The variables of this process or, for `lint`, of a container.

use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct Variables {
    pub values: BTreeMap<OsString, OsString>,
    /// The name that we were started by.
    pub program: PathBuf,
}

impl Variables {
    pub fn of_this_process() -> Self {
        let program = std::env::args_os().next().unwrap_or_default().into();
        Variables { values: std::env::vars_os().collect(), program }
    }

    /// An empty one counts as unset, since that is how Helm renders a missing value.
    pub fn get(&self, name: &str) -> Result<Option<&str>> {
        let Some(value) = self.values.get(OsStr::new(name)) else { return Ok(None) };
        let value = value.to_str().with_context(|| format!("{name} is not UTF-8"))?;
        Ok(Some(value).filter(|value| !value.trim().is_empty()))
    }

    /// What follows `prefix` in the names that are set, less those that Kubernetes injects for a Service of that name.
    pub fn names_after(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let is_injected = |rest: &str| rest.split('_').any(|word| word == "PORT") || rest.ends_with("SERVICE_HOST");
        let names = self.values.keys().filter_map(|name| name.to_str());
        let set = names.filter(|name| !matches!(self.get(name), Ok(None)));
        set.filter_map(move |name| name.strip_prefix(prefix)).filter(move |rest| !is_injected(rest))
    }
}
