//! The keys of a target, each with its flag. A doc comment here is that flag's help.

use super::scalar::{self, many, one, parse};
use super::{arguments::offer, skip::Skip};
use crate::input::mapping::{Mapping, keys_of};
use crate::k8s::selector::Selector;
use crate::model::probe::{Header, Probe};
use crate::model::{check::Check, criteria::MinReplicas, target::Namespace};
use crate::text::quote;
use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use std::time::Duration;

const CHECKS: &[&str] = &[
    "ready",
    "drained",
    "exists",
    "deleted",
    "finished",
    "condition=",
    "jsonpath=",
    "serving",
    "alive",
    "status=",
    "body=",
    "header=",
    "query=",
];

#[derive(Args, Clone, Default, PartialEq)]
pub struct Keys {
    #[command(flatten, next_help_heading = "Which objects")]
    pub manifest: ManifestKeys,
    #[command(flatten)]
    pub objects: Objects,
    #[command(flatten, next_help_heading = "What must hold")]
    pub checks: Checks,
    #[command(flatten)]
    pub thresholds: Thresholds,
    #[command(flatten, next_help_heading = "For a URL")]
    pub url: UrlKeys,
}

#[derive(Args, Clone, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ManifestKeys {
    /// The objects in a manifest: a file, a pattern, a folder, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "PATH", value_hint = ValueHint::AnyPath, value_parser = parse::<String>)]
    #[serde(rename = "manifest", deserialize_with = "many")]
    pub paths: Vec<String>,
    /// Read the subfolders of -f too
    #[arg(short = 'R', long)]
    #[serde(deserialize_with = "one")]
    pub recursive: bool,
    /// With =false, objects need not run what the manifest says
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = parse::<bool>)]
    #[serde(deserialize_with = "one")]
    pub compare: Option<bool>,
    /// Leave this object out of the manifest. It can be repeated
    #[arg(long, value_name = "KIND/NAME", value_parser = parse::<Skip>)]
    #[serde(deserialize_with = "many")]
    pub skip: Vec<Skip>,
}

#[derive(Args, Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Objects {
    #[arg(skip)]
    #[serde(deserialize_with = "many")]
    pub kind: Vec<String>,
    #[arg(skip)]
    #[serde(deserialize_with = "one")]
    pub api_version: Option<String>,
    #[arg(skip)]
    #[serde(deserialize_with = "one")]
    pub name: Option<String>,
    /// The target's namespace. With no target, it wins over WAIT_NAMESPACE
    #[arg(short, long, value_name = "NAME", value_parser = parse::<Namespace>)]
    #[serde(deserialize_with = "one")]
    pub namespace: Option<Namespace>,
    /// Only objects with these labels
    #[arg(short = 'l', long, value_parser = parse::<Selector>)]
    #[serde(deserialize_with = "selector")]
    pub selector: Option<Selector>,
    /// Only objects with these fields
    #[arg(long, value_name = "SELECTOR", value_parser = parse::<String>)]
    #[serde(deserialize_with = "one")]
    pub field_selector: Option<String>,
    /// Only Pods on our own node
    #[arg(long)]
    #[serde(deserialize_with = "one")]
    pub same_node: bool,
    /// Tell rbac that a custom kind has no namespace
    #[arg(long)]
    #[serde(deserialize_with = "one")]
    pub cluster_scoped: bool,
}

#[derive(Args, Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Checks {
    /// What to wait for, by default ready. Repeat it for checks that must all hold
    #[arg(long = "for", value_name = "CHECK", value_parser = parse::<Check>, add = offer(CHECKS))]
    #[serde(rename = "for", deserialize_with = "many")]
    pub for_all: Vec<Check>,
    /// Repeat it for checks of which one must hold
    #[arg(long, value_name = "CHECK", value_parser = parse::<Check>, add = offer(CHECKS))]
    #[serde(deserialize_with = "many")]
    pub for_any: Vec<Check>,
    /// A check that makes an object or a URL failed
    #[arg(long, value_name = "CHECK", value_parser = parse::<Check>, add = offer(CHECKS))]
    #[serde(deserialize_with = "many")]
    pub fail_on: Vec<Check>,
}

#[derive(Args, Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Thresholds {
    /// Ready at this commit, tag, digest or chart version; for a Deployment, a number
    #[arg(long, value_name = "REVISION", value_parser = parse::<String>)]
    #[serde(deserialize_with = "one")]
    pub revision: Option<String>,
    /// This many ready objects are enough
    #[arg(long, value_name = "N", value_parser = parse::<u32>)]
    #[serde(deserialize_with = "one")]
    pub min_objects: Option<u32>,
    /// This many available replicas are enough
    #[arg(long, value_name = "N[%]", value_parser = parse::<MinReplicas>)]
    #[serde(deserialize_with = "one")]
    pub min_replicas: Option<MinReplicas>,
    /// Hold once nothing has matched for this long
    #[arg(long, value_name = "DURATION", value_parser = parse::<Duration>)]
    #[serde(deserialize_with = "one")]
    pub assume_done_after: Option<Duration>,
}

#[derive(Args, Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct UrlKeys {
    #[arg(skip)]
    #[serde(deserialize_with = "one")]
    pub url: Option<Probe>,
    /// Send this 'NAME: VALUE'. The value is never printed
    #[arg(long = "header", value_name = "HEADER", value_parser = parse::<Header>)]
    #[serde(deserialize_with = "headers")]
    pub headers: Vec<Header>,
    /// Follow at most 10
    #[arg(long)]
    #[serde(deserialize_with = "one")]
    pub follow_redirects: bool,
    /// Trust only these authorities
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = parse::<String>)]
    #[serde(deserialize_with = "one")]
    pub ca_file: Option<String>,
    /// Show this client certificate
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = parse::<String>)]
    #[serde(deserialize_with = "one")]
    pub cert_file: Option<String>,
    /// Its key, if that is in a file of its own
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = parse::<String>)]
    #[serde(deserialize_with = "one")]
    pub key_file: Option<String>,
    /// Do not verify the server's certificate
    #[arg(long)]
    #[serde(deserialize_with = "one")]
    pub insecure: bool,
}

/// Every key. The Helm library is given these.
pub fn names() -> Vec<&'static str> {
    [
        keys_of::<Objects>(),
        keys_of::<Checks>(),
        keys_of::<Thresholds>(),
        keys_of::<UrlKeys>(),
        keys_of::<ManifestKeys>(),
    ]
    .concat()
}

impl Keys {
    pub fn of_mapping(mapping: &Value) -> Result<Self> {
        for key in mapping.as_object().into_iter().flat_map(|entries| entries.keys()) {
            refuse_known_slip(key)?;
        }
        let mapping = Mapping::new(mapping, &names())?;
        Ok(Keys {
            manifest: mapping.read()?,
            objects: mapping.read()?,
            checks: mapping.read()?,
            thresholds: mapping.read()?,
            url: mapping.read()?,
        })
    }
}

fn refuse_known_slip(key: &str) -> Result<()> {
    let advice = match key.to_lowercase().as_str() {
        // YAML has taken the colon of a header for its own.
        _ if key.contains(" -") => bail!("this short form has \": \" in it, so the whole item needs quotes"),
        "labels" | "label" | "matchlabels" | "matchexpressions" => "did you mean selector?",
        "condition" => "did you mean for: condition=...?",
        "jsonpath" => "did you mean for: jsonpath=...?",
        "file" | "filename" => "did you mean manifest?",
        "rules" => "rules are a list of their own, in WAIT_RULES or WAIT_RULES_FILE",
        "timeout" => "there is one deadline for all targets, WAIT_TIMEOUT",
        _ => return Ok(()),
    };
    bail!("unknown key {}: {advice}", quote(key))
}

/// A string, a map of labels, or `matchLabels` and `matchExpressions`.
fn selector<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Selector>, D::Error> {
    match Value::deserialize(source)? {
        labels @ Value::Object(_) => Selector::from_mapping(&labels).map(Some).map_err(Error::custom),
        text => scalar::of_value(&text).map(Some),
    }
}

/// A map, or lines of `NAME: VALUE`.
fn headers<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Header>, D::Error> {
    let written = Value::deserialize(source)?;
    let mut lines = Vec::new();
    for item in
        written.as_array().filter(|items| !items.is_empty()).map_or(std::slice::from_ref(&written), Vec::as_slice)
    {
        let Some(entries) = item.as_object().filter(|entries| !entries.is_empty()) else {
            lines.push(item.clone());
            continue;
        };
        for (name, value) in entries {
            if name.contains(':') {
                return Err(Error::custom("a header's name has no colon: write NAME: VALUE, with the space"));
            } else if value.is_array() || value.is_object() {
                return Err(Error::custom("a header takes text, not a list or a mapping"));
            }
            lines.push(format!("{name}: {}", value.as_str().unwrap_or_default()).into());
        }
    }
    lines.iter().map(scalar::of_value).collect()
}
