//! A deployed custom resource's workloads stay ready at the last commit until its operator acts. So it must have.

use super::{Descendant, Descent, candidate::Link, claims::Claims};
use crate::cluster::{api::Api, error::Error};
use crate::k8s::builtins::is_builtin_group;
use crate::{model::custom::Reference, readiness::custom};
use std::collections::{BTreeMap, BTreeSet};

impl<A: Api> Descent<'_, A> {
    /// Reads those of the workloads' `owners` that an inventory names.
    pub(super) async fn ask_operators(
        &self,
        owners: impl Iterator<Item = &Link>,
        claims: &mut Claims<'_>,
    ) -> Result<(), Error> {
        let mut roots: BTreeMap<Reference, BTreeSet<usize>> = BTreeMap::new();
        for owner in owners.filter(|it| !it.uid.is_empty() && !is_builtin_group(&it.reference.group)) {
            let Some((reference, laid)) = claims.to_owner(&owner.reference) else { continue };
            for claim in laid.iter().filter(|claim| claim.counts) {
                roots.entry(reference.clone()).or_default().insert(claim.root);
            }
        }
        let read = self.read_custom(roots.keys().collect()).await?;
        for (reference, root) in roots.iter().flat_map(|(it, roots)| roots.iter().map(move |root| (it, *root))) {
            match read.get(reference).cloned() {
                // It is to be ignored, and its workloads with it.
                None => claims.give_up(reference),
                Some(Err(rule)) => _ = claims.findings[root].missing_rules.insert(rule),
                Some(Ok(entry)) if entry.verdict.is_ready() && custom::doubt(&entry.fact).is_none() => {}
                Some(Ok(entry)) => claims.findings[root].found.push(Descendant::with_no_pods(entry, true)),
            }
        }
        Ok(())
    }
}
