//! One RBAC rule, as `rbac` grants it and as a refusal names it.

use super::Read;
use crate::k8s::resource::Resource;
use serde_json::json;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission {
    /// `None` needs a ClusterRole.
    pub namespace: Option<String>,
    pub group: String,
    pub resource: String,
    pub name: Option<String>,
    pub verbs: &'static [&'static str],
}

impl Permission {
    pub fn new(resource: &Resource, namespace: Option<&str>, verbs: &'static [&'static str]) -> Self {
        let namespace = namespace.map(str::to_owned);
        Permission { namespace, group: resource.group.clone(), resource: resource.plural.clone(), name: None, verbs }
    }

    pub fn to_read(read: &Read, resource: &Resource, verbs: &'static [&'static str]) -> Self {
        Permission { name: read.name.clone(), ..Permission::new(resource, read.namespace_for(resource), verbs) }
    }

    /// A Pod's name is not known when its Role is written.
    pub fn on_own_pod(namespace: &str) -> Self {
        Permission::new(&Resource::builtin("Pod"), Some(namespace), &["get"])
    }

    /// Nor is the namespace of a webhook's Service.
    pub fn on_webhook_endpoints() -> Self {
        Permission::new(&Resource::builtin("EndpointSlice"), None, &["list"])
    }

    pub fn on_webhook_services() -> Self {
        Permission::new(&Resource::builtin("Service"), None, &["get"])
    }

    pub fn on_logs(namespace: Option<&str>) -> Self {
        Permission { resource: "pods/log".into(), ..Permission::new(&Resource::builtin("Pod"), namespace, &["get"]) }
    }
}

/// A rule as one line of YAML, to paste under a Role's `rules`.
pub fn rule_line(group: &str, resource: &str, names: &[&str], verbs: &[&str]) -> String {
    let list = |items: &[&str]| items.iter().map(|item| json!(item).to_string()).collect::<Vec<String>>().join(", ");
    let names = if names.is_empty() { String::new() } else { format!(" resourceNames: [{}],", list(names)) };
    format!("{{apiGroups: [{}], resources: [{}],{names} verbs: [{}]}}", list(&[group]), list(&[resource]), list(verbs))
}

impl fmt::Display for Permission {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rule = rule_line(&self.group, &self.resource, self.name.as_deref().as_slice(), self.verbs);
        match &self.namespace {
            Some(namespace) => write!(out, "the rule {rule} in a Role in namespace {namespace}"),
            None => write!(out, "the rule {rule} in a ClusterRole"),
        }
    }
}
