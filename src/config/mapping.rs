//! Reads a target written as a mapping.

use super::draft::{Draft, Key};
use super::sources::Item;
use crate::model::selector::Selector;
use crate::model::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

const KEYS: [(&str, Key); 23] = [
    ("kind", Key::Kind),
    ("apiVersion", Key::ApiVersion),
    ("name", Key::Name),
    ("selector", Key::Selector),
    ("fieldSelector", Key::FieldSelector),
    ("namespace", Key::Namespace),
    ("for", Key::For),
    ("forAny", Key::ForAny),
    ("failOn", Key::FailOn),
    ("sameNode", Key::SameNode),
    ("minObjects", Key::MinObjects),
    ("minReplicas", Key::MinReplicas),
    ("assumeDoneAfter", Key::AssumeDoneAfter),
    ("clusterScoped", Key::ClusterScoped),
    ("url", Key::Url),
    ("headers", Key::Header),
    ("followRedirects", Key::FollowRedirects),
    ("caFile", Key::CaFile),
    ("certFile", Key::CertFile),
    ("keyFile", Key::PrivateKeyFile),
    ("insecure", Key::Insecure),
    ("manifest", Key::Manifest),
    ("recursive", Key::Recursive),
];

/// The Helm library is given these.
pub fn keys() -> [&'static str; KEYS.len()] {
    KEYS.map(|(name, _)| name)
}

pub(super) fn parse(entries: &Map<String, Value>) -> Result<Item> {
    Item::of(read(entries, |_| true)?)
}

/// Reads a mapping that may have only the keys that `is_allowed`.
pub(super) fn read(entries: &Map<String, Value>, is_allowed: fn(Key) -> bool) -> Result<Draft> {
    let keys = || KEYS.iter().filter(|(_, key)| is_allowed(*key));
    let mut draft = Draft::default();
    let mut seen = Vec::new();
    for (written, value) in entries {
        let Some(&(name, key)) = keys().find(|(name, _)| name.eq_ignore_ascii_case(written)) else {
            // YAML has taken the colon of a header for its own.
            ensure!(!written.contains(" -"), "this short form has \": \" in it, so the whole item needs quotes");
            bail!(
                "unknown key {}: {}",
                quote(written),
                hint(written, &keys().map(|(name, _)| *name).collect::<Vec<&str>>())
            );
        };
        ensure!(!seen.contains(&key), "the key {name} is given twice");
        seen.push(key);
        set(&mut draft, key, value).context(name)?;
    }
    Ok(draft)
}

fn hint(written: &str, names: &[&str]) -> String {
    match written.to_lowercase().as_str() {
        "labels" | "label" | "matchlabels" | "matchexpressions" if names.contains(&"selector") => {
            "did you mean selector?".into()
        }
        "condition" | "jsonpath" => format!("did you mean for: {written}=...?"),
        "file" | "filename" if names.contains(&"manifest") => "did you mean manifest?".into(),
        "rules" => "rules are a list of their own, in WAIT_RULES or WAIT_RULES_FILE".into(),
        "timeout" => "there is one deadline for all targets, WAIT_TIMEOUT".into(),
        _ => suggest(written, names),
    }
}

fn set(draft: &mut Draft, key: Key, value: &Value) -> Result<()> {
    match value {
        Value::String(text) => draft.set(key, text),
        Value::Object(_) if key == Key::Selector => Selector::from_mapping(value).map(|parsed| draft.selector = parsed),
        Value::Object(headers) if key == Key::Header && !headers.is_empty() => {
            headers.iter().try_for_each(|(name, value)| {
                ensure!(!name.contains(':'), "a header's name has no colon: write NAME: VALUE, with the space");
                ensure!(value.is_string() || value.is_null(), "a header takes text, not a list or a mapping");
                draft.set(key, &format!("{name}: {}", value.as_str().unwrap_or_default()))
            })
        }
        Value::Array(items) if key.takes_several() && !items.is_empty() => {
            items.iter().try_for_each(|item| set(draft, key, item))
        }
        Value::Array(items) if !items.is_empty() => bail!("it takes one value, not a list"),
        Value::Object(entries) if !entries.is_empty() => bail!("it takes text, not a mapping"),
        _ => bail!("it is empty"),
    }
}
