//! Reads one kubeconfig file as leniently as kubectl does, into the form that kube's types demand.

use crate::config::yaml::{self, Dialect};
use crate::config::{files, scalar};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::Path;

const BOOLEANS: [&str; 3] = ["insecure-skip-tls-verify", "disable-compression", "provideClusterInfo"];
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

pub fn read(path: &Path) -> Result<Value> {
    let documents = yaml::documents(&files::read_text(path)?, Dialect::Kubeconfig);
    let mut documents = documents.with_context(|| format!("{} is not a valid kubeconfig", path.display()))?;
    let mut config = documents.pop().unwrap_or_default();
    ensure!(
        config.is_object() || config.is_null(),
        "{} is not a valid kubeconfig: it is not a mapping",
        path.display()
    );
    normalise(&mut config, std::path::absolute(path)?.parent().unwrap_or(path));
    Ok(config)
}

fn normalise(value: &mut Value, folder: &Path) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| normalise(item, folder)),
        Value::Object(entries) => {
            // Go reads a field that is null or empty as one that is not there.
            entries.retain(|_, value| !value.is_null() && value != "");
            for (key, value) in entries {
                match value {
                    Value::String(text) => *value = field(key, text, folder),
                    // Its contents are a plugin's own.
                    _ if key == "extension" => {}
                    _ => normalise(value, folder),
                }
            }
        }
        _ => {}
    }
}

fn field(key: &str, text: &str, folder: &Path) -> Value {
    if BOOLEANS.contains(&key) {
        // YAML 1.1 also has `y` and `n`.
        let letter = scalar::choice(text, &[("y", true), ("n", false)]);
        scalar::boolean(text).or(letter).map_or(text.into(), Value::Bool)
    } else if FILES.contains(&key) || key == "command" && text.contains('/') {
        folder.join(text).to_string_lossy().into()
    } else if key.ends_with("-data") {
        text.replace(char::is_whitespace, "").into()
    } else {
        text.into()
    }
}
