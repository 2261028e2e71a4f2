//! Whether a kind with no status subresource has a status all the same. Only its schema tells.

use super::Discovery;
use crate::cluster::reader::{JSON, Reader, Selection, accepting};
use crate::cluster::{api::Api, error::Error};
use crate::input::json;
use crate::k8s::{object::Fields, resource::Resource};
use crate::plan::permission::Permission;
use serde_json::Value;
use std::time::Duration;
use tokio::time::sleep;

/// The server publishes a new CRD's schema within a second or so.
const TRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);
/// A schema can be megabytes long. These are all the keys on the way to what we read, in either document.
#[rustfmt::skip]
const READ: [&str; 12] = [
    "spec", "versions", "name", "schema", "openAPIV3Schema", "properties", "status",
    "components", "schemas", "x-kubernetes-group-version-kind", "group", "kind",
];

impl Discovery {
    pub async fn schema_has_status<A: Api>(&self, reader: &Reader<'_, A>, resource: &Resource) -> Result<bool, Error> {
        let (name, mut known) = (resource.qualified_plural(), self.schemas.lock().await);
        if let Some(has_status) = known.get(&name) {
            return Ok(*has_status);
        }
        let definitions = Resource::builtin("CustomResourceDefinition");
        let has_status = match reader.bytes(Selection::of(&definitions, None).get(&name)?).await {
            Ok(definition) => Some(in_definition(&skim(&definition)?, resource)),
            // An aggregated server's kind.
            Err(error) if error.code() == Some(404) => Some(false),
            // A CRD takes a ClusterRole, but every account may read what is published of it.
            Err(error) if error.is_forbidden() => published(reader, resource).await?,
            Err(error) => return Err(error),
        };
        if has_status.is_none() {
            let rule = Permission { name: Some(name.clone()), ..Permission::new(&definitions, None, &["get"]) };
            tracing::warn!("cannot tell whether {name} have a status to wait for: missing {rule}");
        }
        Ok(*known.entry(name).or_insert(has_status.unwrap_or(false)))
    }
}

fn in_definition(definition: &Value, resource: &Resource) -> bool {
    let mut versions = definition.items("spec.versions").iter().filter(|it| it.text("name") == resource.version);
    versions.any(|version| version.at("schema.openAPIV3Schema.properties.status").is_object())
}

async fn published<A: Api>(reader: &Reader<'_, A>, resource: &Resource) -> Result<Option<bool>, Error> {
    let is_its_name = |name: &Value| (name.text("group"), name.text("kind")) == (&resource.group, &resource.kind);
    for attempt in 0..TRIES {
        sleep(if attempt == 0 { Duration::ZERO } else { PAUSE }).await;
        let request = http::Request::get(format!("/openapi/v3/apis/{}", resource.api_version())).body(Vec::new());
        let request = request.map_err(kube::core::request::Error::BuildRequest)?;
        let document = match reader.bytes(accepting(request, JSON)).await {
            Err(error) if error.is_forbidden() => break,
            Err(error) if error.code() == Some(404) => continue,
            document => skim(&document?)?,
        };
        let mut schemas = document.at("components.schemas").as_object().into_iter().flat_map(|all| all.values());
        if let Some(schema) = schemas.find(|it| it.items("x-kubernetes-group-version-kind").iter().any(is_its_name)) {
            return Ok(Some(schema.at("properties.status").is_object()));
        }
    }
    Ok(None)
}

fn skim(document: &[u8]) -> Result<Value, Error> {
    let is_unread = |_: usize, parent: &str, key: &str| match parent {
        "schemas" => false,
        "properties" => key != "status",
        "status" => true,
        _ => !READ.contains(&key),
    };
    let document = str::from_utf8(document).ok().and_then(|text| json::from_api_server(text, &is_unread).ok());
    document.ok_or(Error::Unreadable("a schema that cannot be read"))
}
