//! What our own annotations on an object say about waiting for it.

use crate::config::{keys::Checks, scalar::parse};
use crate::k8s::object::Fields;
use crate::text::{quote, suggest};
use anyhow::{Context, Result, bail};
use serde_json::Value;

const OURS: [&str; 5] =
    ["readygate/for", "readygate/for-any", "readygate/fail-on", "readygate/skip", "readygate/compare"];

#[derive(Default)]
pub struct Annotations {
    pub checks: Checks,
    pub skip: bool,
    pub compare: Option<bool>,
}

impl Annotations {
    pub fn of(object: &Value) -> Result<Self> {
        let (all, mut annotations) = (object.at("metadata.annotations"), Annotations::default());
        for (name, value) in all.as_object().into_iter().flatten().filter(|(name, _)| name.starts_with("readygate/")) {
            annotations.set(name, value).with_context(|| format!("the annotation {}", quote(name)))?;
        }
        Ok(annotations)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let text: String = match value {
            Value::Bool(flag) => flag.to_string(),
            _ => value.as_str().filter(|text| !text.trim().is_empty()).context("it is empty, or not text")?.into(),
        };
        let checks = || text.lines().filter(|line| !line.trim().is_empty()).map(parse).collect::<Result<_>>();
        match name {
            "readygate/for" => self.checks.for_all = checks()?,
            "readygate/for-any" => self.checks.for_any = checks()?,
            "readygate/fail-on" => self.checks.fail_on = checks()?,
            "readygate/skip" => self.skip = parse(&text)?,
            "readygate/compare" => self.compare = Some(parse(&text)?),
            _ => bail!("it is not known: {}", suggest(name, &OURS)),
        }
        Ok(())
    }
}
