//! An Application's status, as controller/state.go writes it.

use super::{may_have_pods, present};
use crate::k8s::object::Fields;
use crate::model::custom::{Deployed, Inventory, Reference, Release, Source};
use serde_json::Value;

pub fn application(object: &Value) -> Release {
    let earlier = object.items("status.history").iter().flat_map(|sync| one_or_several(sync, "revision"));
    Release {
        sources: sources(object),
        applied_instead: None,
        earlier: present(earlier.filter_map(Value::as_str)),
        deployed: if is_local(object.at("spec.destination")) {
            Deployed::Here(inventory(object))
        } else {
            Deployed::Elsewhere
        },
    }
}

/// It lists its Applications as they list their objects: applicationset/status/resource_status.go.
pub fn application_set(object: &Value) -> Release {
    // Previews of pull requests are no part of any commit of the parent's. That generator may be nested in another.
    let is_previews = object.at("spec.generators").to_string().contains("\"pullRequest\":");
    let inventory = if is_previews { Inventory::default() } else { inventory(object) };
    Release { deployed: Deployed::Here(inventory), ..Release::default() }
}

/// What was last compared. A commit that changes nothing starts no sync, so the last sync may never name it.
fn sources(object: &Value) -> Vec<Source> {
    // A comparison that fails leaves the name of the branch in the place of its commit.
    if object.condition("ComparisonError").is_some() && object.text("status.sync.status") == "Unknown" {
        return Vec::new();
    }
    let (sync, hydration) = (object.at("status.sync"), object.at("status.sourceHydrator.lastSuccessfulOperation"));
    let compared = one_or_several(&sync["comparedTo"], "source");
    let mut sources = Vec::new();
    for (index, revision) in one_or_several(sync, "revision").iter().enumerate() {
        let Some(revision) = revision.as_str().filter(|revision| !revision.is_empty()) else { continue };
        let source = compared.get(index).unwrap_or(&Value::Null);
        // A tag is resolved to its commit, and its name stays only here.
        let target = source.text("targetRevision");
        let dry = if hydration.text("hydratedSHA") == revision { hydration.text("drySHA") } else { "" };
        sources.push(Source { origin: origin(source).into(), revisions: present([dry, revision, target]) });
    }
    sources
}

/// One text for all the ways to write a repository and its branch.
fn origin(source: &Value) -> String {
    let url = source.text("repoURL").to_ascii_lowercase();
    let address = url.split_once("://").map_or(&*url, |(_, address)| address);
    let address = address.split_once('@').map_or(address, |(_, address)| address);
    // SSH and HTTPS may each have their own port. With no scheme, a colon begins the path.
    let (host, path) = address.split_once(if url.contains("://") { '/' } else { ':' }).unwrap_or((address, ""));
    let (host, path) = (host.split(':').next().unwrap_or(host), path.trim_matches('/').trim_end_matches(".git"));
    // No status says which branch HEAD is. It is nearly always one of these.
    let branch = match source.text("targetRevision").trim_start_matches("refs/heads/") {
        "" | "main" | "master" => "HEAD",
        branch => branch,
    };
    if url.is_empty() { url } else { format!("{host}/{path} {} {branch}", source.text("chart")) }
}

/// An Application with several sources has `revisions` in the place of `revision`, and so on.
fn one_or_several<'a>(holder: &'a Value, field: &str) -> &'a [Value] {
    match holder.items(&format!("{field}s")) {
        [] => std::slice::from_ref(&holder[field]),
        several => several,
    }
}

fn is_local(destination: &Value) -> bool {
    let server = destination.text("server").trim_end_matches('/').trim_end_matches(":443");
    server.trim_end_matches(".cluster.local") == "https://kubernetes.default.svc"
        || destination.text("name") == "in-cluster"
}

fn inventory(object: &Value) -> Inventory {
    let reference =
        |it: &Value| Reference::new(it.text("group"), it.text("kind"), it.text("namespace"), it.text("name"));
    let is_needed = |it: &Value| !it.is_true("hook") && !it.is_true("requiresPruning");
    let lasting = object.items("status.resources").iter().map(|it| (reference(it), is_needed(it)));
    // A hook with a generated name is listed only here.
    let synced = object.items("status.operationState.syncResult.resources").iter();
    let hooks = synced.filter(|it| !it.text("hookType").is_empty()).map(|it| (reference(it), false));
    Inventory { objects: lasting.chain(hooks).filter(|(it, _)| may_have_pods(it)).collect(), release_namespace: None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_branch_is_one_origin_however_it_is_written() {
        let origin = |url: &str, branch: &str| super::origin(&json!({"repoURL": url, "targetRevision": branch}));
        let usual = origin("https://git.example/org/shop.git", "main");
        assert_eq!(origin("git@git.example:Org/shop", "HEAD"), usual);
        assert_eq!(origin("ssh://git@git.example/org/shop.git/", "refs/heads/main"), usual);
        assert_eq!(origin("https://git.example/org/shop", ""), usual);
        assert_eq!(origin("ssh://git@git.example:2222/org/shop", "main"), usual);
        assert_ne!(origin("https://git.example/org/shop", "staging"), usual);
        assert_ne!(origin("https://git.example/org/store", "main"), usual);
    }
}
