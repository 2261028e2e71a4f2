//! The resources that discovery documents list, and which of them a spelling means.

use crate::cluster::error::Error;
use crate::k8s::kind::{CustomKind, Spelling};
use crate::k8s::{builtins, resource::Resource};
use crate::text;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::core::discovery::v2::APIVersionDiscovery;

pub enum Lookup {
    Served(Resource),
    /// It is not `certain` if a group that may hold the kind could not be asked.
    Unserved {
        reason: String,
        certain: bool,
    },
}

#[derive(Default)]
pub struct Catalog {
    /// A group's preferred version comes first.
    resources: Vec<Resource>,
    pub broken_groups: Vec<String>,
    /// What a group that is not served may have been meant to be.
    pub nearest_group: Option<String>,
}

impl Catalog {
    pub fn is_empty(&self) -> bool {
        self.resources.is_empty()
    }

    pub fn add_list(&mut self, group: &str, version: &str, list: &APIResourceList) {
        for entry in list.resources.iter().filter(|entry| !entry.name.contains('/')) {
            let resource = Resource {
                group: group.into(),
                version: version.into(),
                kind: entry.kind.clone(),
                plural: entry.name.clone(),
                namespaced: entry.namespaced,
                has_status: list.resources.iter().any(|other| other.name.strip_suffix("/status") == Some(&entry.name)),
                ..Resource::default()
            };
            self.add(resource, &entry.verbs, entry.short_names.iter().flatten().chain([&entry.singular_name]));
        }
    }

    pub fn add_aggregated(&mut self, group: &str, version: APIVersionDiscovery) {
        if version.freshness.as_deref() == Some("Stale") {
            self.broken_groups.push(group.into());
        }
        for entry in version.resources {
            let resource = Resource {
                group: group.into(),
                version: version.version.clone().unwrap_or_default(),
                kind: entry.response_kind.and_then(|response| response.kind).unwrap_or_default(),
                plural: entry.resource.unwrap_or_default(),
                namespaced: entry.scope.as_deref() == Some("Namespaced"),
                has_status: entry.subresources.iter().any(|sub| sub.subresource.as_deref() == Some("status")),
                ..Resource::default()
            };
            self.add(resource, &entry.verbs, entry.short_names.iter().chain(&entry.singular_resource));
        }
    }

    fn add<'a>(&mut self, resource: Resource, verbs: &[String], other_names: impl Iterator<Item = &'a String>) {
        // A group that serves only subresources, as KubeVirt has, lists their parents too, with no kind.
        if resource.kind.is_empty() {
            return;
        }
        let can_watch = verbs.iter().any(|verb| verb == "watch");
        self.resources.push(Resource { can_watch, other_names: other_names.cloned().collect(), ..resource });
    }

    pub fn find(&self, kind: &CustomKind) -> Result<Lookup, Error> {
        let mut found: Vec<&Resource> = Vec::new();
        let is_spelt = |resource: &&Resource| match kind.spelling {
            Spelling::Any => resource.names().any(|name| name.eq_ignore_ascii_case(&kind.name)),
            Spelling::Kind => resource.kind.eq_ignore_ascii_case(&kind.name),
            Spelling::Plural => resource.plural == kind.name,
        };
        for resource in self.resources.iter().filter(is_spelt) {
            if !found.iter().any(|other| (&other.group, &other.plural) == (&resource.group, &resource.plural)) {
                found.push(resource);
            }
        }
        if found.iter().any(|resource| resource.is_builtin()) {
            found.retain(|resource| resource.is_builtin());
        }
        // Within one group no fuller spelling could tell them apart, so there a plural wins, and then a kind, as in kubectl.
        if found.iter().all(|resource| resource.group == found[0].group) {
            found.sort_by_key(|it| (it.plural != kind.name, !it.kind.eq_ignore_ascii_case(&kind.name)));
            found.truncate(1);
        }
        match found[..] {
            [] => Ok(self.unserved(kind)),
            [resource] => Ok(Lookup::Served(resource.clone())),
            _ => {
                let choices: Vec<String> = found.into_iter().map(Resource::qualified_plural).collect();
                Err(Error::Fatal(format!("the kind {kind} is ambiguous: write one of {}", choices.join(", "))))
            }
        }
    }

    fn unserved(&self, kind: &CustomKind) -> Lookup {
        let mut reason = format!("the kind {kind} is not served yet");
        let served = self.resources.iter().flat_map(|resource| [resource.kind.as_str(), &resource.plural]);
        let builtin = builtins::nearest(&kind.name).filter(|_| kind.group.is_none());
        if let Some(nearest) = builtin.or_else(|| text::nearest(&kind.name, served)) {
            reason += &format!("; did you mean {nearest}?");
        }
        if let Some(group) = &self.nearest_group {
            reason += &format!("; did you mean the group {group}?");
        }
        if !self.broken_groups.is_empty() {
            reason += &format!(" (no answer from {})", text::some_of(&self.broken_groups, 3));
        }
        Lookup::Unserved { reason, certain: self.broken_groups.is_empty() }
    }
}
