//! Reads a mapping that a person wrote into derived structs: keys in any case, and errors that name the key.

use crate::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use serde::de::{DeserializeOwned, Error};
use serde_json::{Map, Value};

pub use serde_aux::serde_introspection::serde_introspect as keys_of;

/// All of its keys are known, and spelt as the structs spell them.
pub struct Mapping(Map<String, Value>);

impl Mapping {
    pub fn new(value: &Value, keys: &[&str]) -> Result<Self> {
        let mut entries = Map::new();
        for (written, value) in value.as_object().context("it is not a mapping")? {
            let Some(key) = keys.iter().find(|key| key.eq_ignore_ascii_case(written)) else {
                bail!("unknown key {}: {}", quote(written), suggest(written, keys));
            };
            ensure!(entries.insert((*key).into(), value.clone()).is_none(), "the key {key} is given twice");
        }
        Ok(Mapping(entries))
    }

    /// Takes the keys that `T` has, each of which must be optional.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_value(self.0.clone().into()).or_else(|error| {
            // serde does not say which key was at fault.
            for (key, value) in &self.0 {
                serde_json::from_value::<T>(Value::from_iter([(key.clone(), value.clone())])).context(key.clone())?;
            }
            Err(error.into())
        })
    }
}

/// A mapping that has only the keys of `T`.
pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    Mapping::new(value, keys_of::<T>())?.read()
}

pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// Helm renders a missing value as an empty one, so that is an error. serde's own errors would quote the value.
pub fn text_of<E: Error>(value: &Value) -> Result<String, E> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Ok(text.clone()),
        Value::Array(items) if !items.is_empty() => Err(E::custom("it takes one value, not a list")),
        Value::Object(entries) if !entries.is_empty() => Err(E::custom("it takes text, not a mapping")),
        _ => Err(E::custom("it is empty")),
    }
}
