//! Reads the discovery documents that may hold a kind.

use super::catalog::Catalog;
use crate::cluster::api::{Api, Request};
use crate::cluster::error::Error;
use crate::cluster::reader::{JSON, Reader, accepting};
use crate::k8s::{builtins, kind::CustomKind, object::Fields};
use crate::model::update::Seen;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList};
use kube::core::discovery::v2::ACCEPT_AGGREGATED_DISCOVERY_V2;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;

/// On a server without aggregated discovery, how long one group may hold up the rest.
const PER_GROUP: Duration = Duration::from_secs(2);
const UNREADABLE: Error = Error::Unreadable("a discovery document that cannot be read");

pub async fn catalog_for<A: Api>(reader: &Reader<'_, A>, kind: &CustomKind) -> Result<Catalog, Error> {
    let mut fetch = Fetch { reader, catalog: Catalog::default() };
    let fetched = match (kind.group.as_deref(), kind.version.as_deref()) {
        (None, _) => fetch.all_groups().await,
        (Some(group), Some(version)) => fetch.version(group, version).await,
        (Some(""), None) => fetch.version("", "v1").await,
        (Some(group), None) => fetch.group(group).await,
    };
    match (fetched, kind.group.as_deref()) {
        (Err(error), Some(group)) if error.code() == Some(404) && !group.is_empty() => {
            fetch.confirm_absence(group, kind.version.as_deref(), error).await?
        }
        (fetched, _) => fetched?,
    }
    Ok(fetch.catalog)
}

struct Fetch<'a, A> {
    reader: &'a Reader<'a, A>,
    catalog: Catalog,
}

impl<A: Api> Fetch<'_, A> {
    async fn document<T: DeserializeOwned + k8s_openapi::Resource>(&self, path: &str) -> Result<T, Error> {
        let body = self.reader.bytes(request(path, JSON)?).await?;
        let document: Value = serde_json::from_slice(&body).unwrap_or_default();
        // Any other JSON would read as a server without the kind.
        if document.text("kind") != T::KIND {
            return Err(UNREADABLE);
        }
        typed(document).ok_or(UNREADABLE)
    }

    /// A proxy that has lost its route answers 404 too, so the server's own list of groups has to agree.
    async fn confirm_absence(&mut self, wanted: &str, version: Option<&str>, not_found: Error) -> Result<(), Error> {
        let groups = self.document::<APIGroupList>("/apis").await?.groups;
        let mut versions = groups.iter().filter(|group| group.name == wanted).flat_map(|group| &group.versions);
        if versions.any(|served| version.is_none_or(|version| version == served.version)) {
            return Err(not_found);
        }
        let others = || groups.iter().map(|group| group.name.as_str()).filter(|name| *name != wanted);
        let distance = |name: &&str| strsim::osa_distance(name, wanted);
        let longer = others().find(|name| name.strip_prefix(wanted).is_some_and(|rest| rest.starts_with('.')));
        let misspelt = || others().min_by_key(distance).filter(|name| distance(name) <= 2);
        self.catalog.nearest_group = longer.or_else(misspelt).map(str::to_owned);
        Ok(())
    }

    /// One request where the server has aggregated discovery. An older one answers with the groups' names alone.
    async fn all_groups(&mut self) -> Result<(), Error> {
        let (catalog, mut plain_groups) = (&mut self.catalog, Vec::<APIGroup>::new());
        let mut each = |Seen { object: group, .. }| {
            if group.name().is_empty() {
                plain_groups.push(typed(group).ok_or(UNREADABLE)?);
                return Ok(());
            }
            for version in group.items("versions") {
                match typed(version.clone()) {
                    Some(version) => catalog.add_aggregated(group.name(), version),
                    None => catalog.broken_groups.push(group.name().into()),
                }
            }
            Ok(())
        };
        let list = self.reader.items(request("/apis", ACCEPT_AGGREGATED_DISCOVERY_V2)?, &[], &mut each).await?;
        if !matches!(list.text("kind"), "APIGroupDiscoveryList" | "APIGroupList") {
            return Err(UNREADABLE);
        }
        for group in plain_groups.iter().filter(|group| !builtins::is_builtin_group(&group.name)) {
            if !matches!(timeout(PER_GROUP, self.versions(group)).await, Ok(Ok(()))) {
                self.catalog.broken_groups.push(group.name.clone());
            }
        }
        Ok(())
    }

    async fn group(&mut self, name: &str) -> Result<(), Error> {
        let group = self.document(&format!("/apis/{name}")).await?;
        self.versions(&group).await
    }

    async fn versions(&mut self, group: &APIGroup) -> Result<(), Error> {
        let mut versions: Vec<&String> = group.versions.iter().map(|served| &served.version).collect();
        versions.sort_by_key(|version| {
            group.preferred_version.as_ref().is_none_or(|preferred| preferred.version != **version)
        });
        let mut failure = None;
        for version in versions {
            failure = self.version(&group.name, version).await.err().or(failure);
        }
        match failure {
            Some(error) if self.catalog.is_empty() => return Err(error),
            Some(_) => self.catalog.broken_groups.push(group.name.clone()),
            None => {}
        }
        Ok(())
    }

    async fn version(&mut self, group: &str, version: &str) -> Result<(), Error> {
        let path = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
        let list = self.document(&path).await?;
        self.catalog.add_list(group, version, &list);
        Ok(())
    }
}

fn request(path: &str, media_types: &'static str) -> Result<Request, Error> {
    Ok(accepting(http::Request::get(path).body(Vec::new()).map_err(|_| UNREADABLE)?, media_types))
}

fn typed<T: DeserializeOwned>(mut document: Value) -> Option<T> {
    drop_nulls(&mut document);
    serde_json::from_value(document).ok()
}

/// Go writes an empty list, such as a resource's `verbs`, as null, which kube's types refuse.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
