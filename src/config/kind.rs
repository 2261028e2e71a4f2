//! Reads a kind as kubectl spells it: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`.

use crate::k8s::builtins::{self, split_api_version};
use crate::k8s::kind::{CustomKind, Kind, KindRef, Spelling};
use crate::k8s::names::is_dns_subdomain;
use crate::text::quote;
use anyhow::{Result, bail, ensure};

pub fn parse(text: &str, api_version: Option<&str>) -> Result<KindRef> {
    let spelling = text.trim().to_lowercase();
    ensure!(!spelling.is_empty(), "a kind is empty");
    ensure!(
        !text.contains(':'),
        "{} is not a kind: a URL starts with tcp://, http:// or https://, and its key is url",
        quote(text)
    );
    if let Some((kind, name)) = text.split_once('/') {
        bail!("{} is not a kind: did you mean kind: {kind} with name: {name}?", quote(text));
    }
    ensure!(is_dns_subdomain(spelling.strip_suffix('.').unwrap_or(&spelling)), "{} is not a kind", quote(text));
    if spelling == "all" {
        ensure!(api_version.is_none(), "all takes no apiVersion");
        return Ok(KindRef::All);
    }
    let (name, mut group) = spelling.split_once('.').map_or((spelling.as_str(), None), |(n, group)| (n, Some(group)));
    let api_version = api_version.map(str::to_lowercase);
    let is_whole_group = api_version.as_deref().is_some_and(|pinned| Some(split_api_version(pinned).0) == group);
    let mut version = None;
    if let Some((first, rest)) = group.and_then(|group| group.split_once('.'))
        && is_version(first)
        && !is_whole_group
    {
        (version, group) = (Some(first), Some(rest));
    }
    let is_ambiguous =
        version.is_some() && api_version.is_none() && group.is_some_and(|group| !builtins::is_builtin_group(group));
    if let Some(pinned) = &api_version {
        let (pinned_group, pinned_version) = split_api_version(pinned);
        ensure!(
            is_version(pinned_version) && (!pinned.contains('/') || is_dns_subdomain(pinned_group)),
            "apiVersion {} is not a group and version such as apps/v1, or v1",
            quote(pinned)
        );
        let agrees = group.is_none_or(|group| group == pinned_group) && version.is_none_or(|v| v == pinned_version);
        ensure!(agrees, "the kind {spelling} is not in apiVersion {pinned}");
        (version, group) = (Some(pinned_version), Some(pinned_group));
    }
    if let Some(builtin) = builtins::find(name, group) {
        let unusual_version = version.filter(|version| *version != builtin.version());
        return Ok(KindRef::One(Kind::Builtin(builtin, unusual_version.map(str::to_owned))));
    }
    // No custom kind can live in a group without a dot, so this would never be served.
    if let (Some("" | "apps" | "batch"), Some(builtin)) =
        (group, builtins::find(builtins::nearest(name).unwrap_or(name), None))
    {
        bail!("there is no {name} in that API group: did you mean {} in {}?", builtin.kind, builtin.api_version);
    }
    let (name, group, version) = (name.to_owned(), group.map(str::to_owned), version.map(str::to_owned));
    Ok(KindRef::One(Kind::Custom(CustomKind { name, group, version, is_ambiguous, spelling: Spelling::Any })))
}

fn is_version(word: &str) -> bool {
    let numbered = word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    numbered && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
