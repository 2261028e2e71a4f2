//! Reads one kubeconfig file as leniently as kubectl does, into the form that kube's types demand.

use crate::input::{files, yaml};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::Path;

const BOOLEANS: [&str; 3] = ["insecure-skip-tls-verify", "disable-compression", "provideClusterInfo"];
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

pub fn read(path: &Path) -> Result<Value> {
    let config = yaml::first_object(&files::read_text(path)?);
    let mut config = config.with_context(|| format!("{} is not a valid kubeconfig", path.display()))?;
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
                    // Its contents are a plugin's own.
                    _ if key == "extension" => {}
                    Value::String(text) => *value = field(key, text, folder),
                    Value::Number(_) | Value::Bool(_) => *value = field(key, &value.to_string(), folder),
                    _ => normalise(value, folder),
                }
            }
        }
        // Such as a port among a plugin's arguments.
        Value::Number(_) | Value::Bool(_) => *value = value.to_string().into(),
        _ => {}
    }
}

fn field(key: &str, text: &str, folder: &Path) -> Value {
    if BOOLEANS.contains(&key) {
        // kubectl reads YAML 1.1.
        match text.to_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "1" => true.into(),
            "false" | "no" | "n" | "off" | "0" => false.into(),
            _ => text.into(),
        }
    } else if FILES.contains(&key) || key == "command" && text.contains('/') {
        folder.join(text).to_string_lossy().into()
    } else if key.ends_with("-data") {
        text.replace(char::is_whitespace, "").into()
    } else {
        text.into()
    }
}
