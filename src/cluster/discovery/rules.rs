//! What only discovery can show to be wrong with the user's rules.

use super::Discovery;
use crate::cluster::{api::Api, error::Error, reader::Reader};
use crate::k8s::{kind::Kind, resource::Resource};
use crate::model::criteria::Rules;
use crate::readiness::rules::{near_miss, refuse_two_for};

impl Discovery {
    /// To be called before any object of a `resource` that has just been discovered is judged.
    pub async fn check_rules<A: Api>(
        &self,
        reader: &Reader<'_, A>,
        rules: &Rules,
        resource: &Resource,
    ) -> Result<(), Error> {
        refuse_two_for(rules, resource).map_err(|error| Error::Fatal(error.to_string()))?;
        // `kind: Cluster` must be as unambiguous in a rule as in a target, or it could speak for another operator's.
        if let Some(Kind::Custom(kind)) = rules.find(resource).map(|rule| &rule.kind)
            && kind.group.is_none()
        {
            self.look_up(reader, kind, None).await.map_err(|error| match error {
                Error::Fatal(why) => Error::Fatal(format!("in a rule, {why}")),
                other => other,
            })?;
        }
        // A rule for no kind in use is no error, since one file may serve many gates and clusters.
        let name = resource.qualified_plural();
        if let Some(rule) = near_miss(rules, resource)
            && self.warned_of.borrow_mut().insert(name.clone())
        {
            tracing::warn!("the rule for {} does not apply to {name}; if it should, spell its kind so", rule.kind);
        }
        Ok(())
    }
}
