//! Finds the CRD of a kind that is not served.

use super::Discovery;
use crate::cluster::reader::{PAGE_SIZE, Reader, Selection};
use crate::cluster::{api::Api, error::Error};
use crate::k8s::kind::{CustomKind, Spelling};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::update::Seen;
use serde_json::Value;

impl Discovery {
    /// Its name, if it is there. `served_as` is what the kind was, if it has been served in this run.
    pub async fn definition_of<A: Api>(
        &self,
        reader: &Reader<'_, A>,
        kind: &CustomKind,
        served_as: Option<&Resource>,
    ) -> Result<Option<String>, Error> {
        let definitions = Resource::builtin("CustomResourceDefinition");
        let whole =
            Selection { unread: &["managedFields", "annotations", "versions"], ..Selection::of(&definitions, None) };
        let metadata = Selection { only_metadata: true, ..whole };
        let mut names = Vec::new();
        match (served_as, &kind.group) {
            (Some(resource), _) => names.push(resource.qualified_plural()),
            (None, Some(_)) if kind.spelling == Spelling::Plural => names.push(kind.to_string()),
            // A CRD is named after its plural, which a kind or a short name does not give away.
            (None, group) => {
                let groups = [group.clone(), kind.with_version_as_group().and_then(|other| other.group)];
                let mut each = |Seen { object, .. }| {
                    let (plural, own) = object.name().split_once('.').unwrap_or_default();
                    let is_likely = [&kind.name, &Resource::usual_plural(&kind.name)].iter().any(|it| *it == plural);
                    if groups.iter().flatten().any(|group| group == own) || group.is_none() && is_likely {
                        names.push(object.name().to_owned());
                    }
                };
                reader.list(metadata, Some(PAGE_SIZE), &mut each).await?;
            }
        }
        for name in names {
            let Some(Seen { object, .. }) = reader.get(whole, &name).await? else { continue };
            let is_spelt = |it: &Value| it.as_str().is_some_and(|name| name.eq_ignore_ascii_case(&kind.name));
            let own = object.at("spec.names");
            let mut spellings = ["plural", "singular", "kind"].iter().map(|it| &own[it]).chain(own.items("shortNames"));
            if served_as.is_some() || spellings.any(is_spelt) {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
