//! A kind as the API server serves it.

use super::{builtins::Builtin, kind::Kind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resource {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    /// The singular and the short names, where discovery gave them.
    pub other_names: Vec<String>,
    pub namespaced: bool,
    pub has_status: bool,
    pub can_watch: bool,
}

impl From<&Builtin> for Resource {
    fn from(builtin: &Builtin) -> Self {
        Resource {
            group: builtin.group().into(),
            version: builtin.version().into(),
            kind: builtin.kind.into(),
            plural: builtin.plural.into(),
            other_names: Vec::new(),
            namespaced: builtin.namespaced,
            has_status: true,
            can_watch: true,
        }
    }
}

impl Resource {
    /// The built-in kind of this name, which must be one.
    pub fn builtin(kind: &str) -> Self {
        crate::k8s::builtins::find(kind, None).map(Resource::from).unwrap_or_default()
    }

    /// What is known of `kind` with no discovery.
    pub fn of_builtin(kind: &Kind) -> Option<Self> {
        let Kind::Builtin(builtin, version) = kind else { return None };
        Some(Resource { version: version.as_deref().unwrap_or(builtin.version()).into(), ..Resource::from(*builtin) })
    }

    /// The plural of a kind by English spelling, in lower case, for when there is no cluster to ask.
    pub fn usual_plural(kind: &str) -> String {
        kube::core::ApiResource::from_gvk(&kube::core::GroupVersionKind::gvk("", "", kind)).plural
    }

    /// Every way to spell the kind, less its group.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.kind, &self.plural].into_iter().chain(&self.other_names).map(String::as_str)
    }

    pub fn is_builtin(&self) -> bool {
        self.group == "extensions" || crate::k8s::builtins::is_builtin_group(&self.group)
    }

    pub fn is(&self, builtin_kind: &str) -> bool {
        self.kind == builtin_kind && self.is_builtin()
    }

    pub fn is_workload(&self) -> bool {
        crate::k8s::builtins::WORKLOADS.iter().any(|kind| self.is(kind))
    }

    pub fn holds_data(&self) -> bool {
        crate::k8s::builtins::WITH_DATA.iter().any(|kind| self.is(kind))
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    /// `deployment/db`.
    pub fn label(&self, name: &str) -> String {
        format!("{}/{name}", self.kind.to_lowercase())
    }

    /// `deployments.apps`, or `pods`.
    pub fn qualified_plural(&self) -> String {
        if self.group.is_empty() { self.plural.clone() } else { format!("{}.{}", self.plural, self.group) }
    }
}
