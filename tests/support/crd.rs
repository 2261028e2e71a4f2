//! Custom kinds. Definitions are cluster-wide, so each gets a group of its own.

use serde_json::{Value, json};

use super::{Cluster, Manifest, Object, eventually, manifest, plural_of, unique};

#[derive(Clone)]
pub struct Crd {
    pub kind: String,
    pub group: String,
    pub version: String,
    pub short_names: Vec<String>,
    pub namespaced: bool,
    pub status_subresource: bool,
    pub status_in_schema: bool,
}

impl Crd {
    /// A namespaced kind with a status subresource and no schema. Both its name and its group are unique.
    pub fn unique() -> Crd {
        Crd::new(&unique("Widget"), &format!("{}.example.com", unique("group")))
    }

    pub fn new(kind: &str, group: &str) -> Crd {
        Crd {
            kind: kind.into(),
            group: group.into(),
            version: "v1".into(),
            short_names: Vec::new(),
            namespaced: true,
            status_subresource: true,
            status_in_schema: false,
        }
    }

    pub fn plural(&self) -> String {
        plural_of(&self.kind)
    }

    /// `plural.group`, which is also the definition's name.
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.plural(), self.group)
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version)
    }

    pub fn definition(&self) -> Value {
        let subresources = if self.status_subresource { json!({"status": {}}) } else { json!({}) };
        let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let properties = if self.status_in_schema { json!({"status": anything}) } else { json!({}) };
        let spec = json!({
            "group": self.group,
            "scope": if self.namespaced { "Namespaced" } else { "Cluster" },
            "names": {"kind": self.kind, "plural": self.plural(), "shortNames": self.short_names},
            "versions": [{
                "name": self.version, "served": true, "storage": true, "subresources": subresources,
                "schema": {"openAPIV3Schema": anything.with(json!({"properties": properties}))},
            }],
        });
        // The API server demands this of a group under k8s.io, such as the Flink operator's.
        let metadata = json!({"annotations": {"api-approved.kubernetes.io": "unapproved, for tests only"}});
        let fields = json!({"metadata": metadata, "spec": spec});
        manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", &self.full_name(), fields)
    }

    /// Creates the definition, and returns it once the kind is served and discovery lists it.
    pub fn install(&self, cluster: &Cluster) -> Object {
        let definition = cluster.create(self.definition());
        self.await_served(cluster);
        definition
    }

    /// For a real operator's kind, which several tests need.
    pub fn shared(self) -> Crd {
        let cluster = Cluster::shared();
        let path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
        assert!(matches!(cluster.send("POST", path, Some(&self.definition())), Ok((201 | 409, _))));
        self.await_served(&cluster);
        self
    }

    pub fn await_served(&self, cluster: &Cluster) {
        let shows = |path: &str, text: &str| {
            cluster.send("GET", path, None).is_ok_and(|(code, body)| code == 200 && body.to_string().contains(text))
        };
        let version_path = format!("/apis/{}", self.api_version());
        eventually("the custom kind is served", || {
            (shows("/apis", &self.api_version())
                && shows(&version_path, &self.plural())
                && shows(&format!("{version_path}/{}", self.plural()), "items"))
            .then_some(())
        });
    }

    pub fn installed(self, cluster: &Cluster) -> Crd {
        self.install(cluster);
        self
    }

    pub fn object(&self, name: &str) -> Value {
        manifest(&self.api_version(), &self.kind, name, json!({})).with(json!({"spec": {"size": 1}}))
    }
}
