//! Reads all the objects of a scope, by whatever means the server serves and our Role allows.

use super::{Watcher, sorter::Sorter, webhooks};
use crate::cluster::{api::Api, discovery::Lookup, error::Error, reader::Selection};
use crate::k8s::kind::{CustomKind, Kind, Spelling};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::{fact::Fact, target::Target, update::Seen};
use crate::plan::{check_pairs, permission::Permission};
use crate::readiness::{custom, gitops, own_pod::OwnPod};
use futures_util::future::try_join_all;
use std::{collections::BTreeMap, rc::Rc, time::Duration};
use tokio::time::Instant;

const FIRST_HANDSHAKE: Duration = Duration::from_secs(1);
const HANDSHAKE: Duration = Duration::from_secs(3);

pub enum Listing<'a> {
    /// The objects of each view, and the version from which a watch can follow, if one can.
    Objects {
        sorter: Sorter<'a>,
        objects: BTreeMap<usize, Vec<Rc<Fact>>>,
        version: Option<String>,
    },
    Unserved {
        reason: String,
        certain: bool,
    },
}

impl<'a, A: Api> Watcher<'a, A> {
    pub(super) async fn discover_and_read(&mut self) -> Result<Listing<'a>, Error> {
        let lookup = match (self.resource.clone(), &self.read.kind) {
            (Some(resource), _) => match self.read_objects(resource.clone()).await {
                // It may have gone, or be served in another version, as on an older server.
                Err(error) if error.code() == Some(404) => self.look_up_again(&resource).await?,
                listing => return listing,
            },
            (None, Kind::Custom(kind)) => self.shared.discovery.look_up(&self.reader, kind, None).await?,
            (None, Kind::Builtin(builtin, _)) => Lookup::Served((*builtin).into()),
        };
        let kind = &self.read.kind;
        let mut resource = match lookup {
            Lookup::Served(resource) => resource,
            Lookup::Unserved { certain: true, .. } if let Some(name) = Box::pin(self.kept_definition()).await? => {
                let reason = format!("the kind {kind} is not served, but its CRD {name} is there and may hold objects");
                return Ok(Listing::Unserved { reason, certain: false });
            }
            // A built-in kind is never removed, so its absence must not look like a deletion.
            Lookup::Unserved { reason, certain } => {
                return Ok(Listing::Unserved { reason, certain: certain && kind.builtin().is_none() });
            }
        };
        if kind.version_in(&resource.group).is_some_and(|version| version != resource.version) {
            let reason = format!("the kind {kind} is not served in that version, but in {}", resource.version);
            return Ok(Listing::Unserved { reason, certain: false });
        }
        self.shared.discovery.check_rules(&self.reader, &self.shared.plan.rules(), &resource).await?;
        let Resource { group, kind, .. } = &resource;
        if self.targets().any(|it| it.revision.is_some())
            && !resource.is_builtin()
            && !gitops::has_revisions(group, kind)
        {
            return Err(Error::Fatal(format!(
                "revision is for {}, not {}",
                gitops::HAVE_REVISIONS,
                resource.qualified_plural()
            )));
        }
        let is_under_general_rule = !resource.is_builtin() && custom::may_ask_workloads(group, kind);
        if !resource.has_status && is_under_general_rule && self.targets().any(|target| target.criteria.wants_ready()) {
            resource.has_status = Box::pin(self.shared.discovery.schema_has_status(&self.reader, &resource)).await?;
        }
        let resource = Rc::new(resource);
        self.resource = Some(resource.clone());
        self.read_objects(resource).await
    }

    fn targets(&self) -> impl Iterator<Item = &Target> {
        let plan = &self.shared.plan;
        self.scope.views.iter().flat_map(|view| plan.targets_of(&plan.views[*view]))
    }

    /// A CRD with no served version keeps its objects, where nobody can see them. Only a deletion would pass on that.
    async fn kept_definition(&self) -> Result<Option<String>, Error> {
        let Kind::Custom(kind) = &self.read.kind else { return Ok(None) };
        if !self.targets().any(|target| target.criteria.is_deletion()) {
            return Ok(None);
        }
        match self.shared.discovery.definition_of(&self.reader, kind, self.resource.as_deref()).await {
            Err(error) if error.is_forbidden() => {
                if !self.shared.has_been_refused_a_definition.replace(true) {
                    let rule = Permission::new(&Resource::builtin("CustomResourceDefinition"), None, &["get", "list"]);
                    tracing::warn!("cannot tell whether a kind has gone or is only not served: missing {rule}");
                }
                Ok(None)
            }
            found => found,
        }
    }

    async fn look_up_again(&self, Resource { plural, group, .. }: &Resource) -> Result<Lookup, Error> {
        let kind = CustomKind::exact(plural, Spelling::Plural, group);
        self.shared.discovery.look_up(&self.reader, &kind, Some(Instant::now())).await
    }

    async fn read_objects(&mut self, resource: Rc<Resource>) -> Result<Listing<'a>, Error> {
        let (plan, views) = (&self.shared.plan, &self.scope.views);
        let own_pod = self.own_pod_if_it_may_match(&resource).await?;
        let sorter = Sorter::new(plan, self.scope, resource.clone(), own_pod, self.shared.options.keep_labels);
        let mut objects: BTreeMap<usize, Vec<Rc<Fact>>> = views.iter().map(|view| (*view, Vec::new())).collect();
        let mut pairs = 0;
        let mut keep = |seen: Seen| {
            // Past the limit the run is about to end, and nothing more is kept.
            if check_pairs(pairs).is_ok()
                && let Some((view, fact)) = sorter.listed(&seen)
            {
                pairs += fact.judgements.len();
                objects.entry(view).or_default().push(fact);
            }
        };
        let read = if views.iter().any(|view| plan.checks_webhooks(&plan.views[*view])) {
            // No watch would tell when a webhook begins or ceases to serve.
            Box::pin(self.list_with_webhooks(sorter.selection(), &mut keep)).await.map(|()| None)
        } else {
            self.list_or_get(sorter.selection(), &mut keep).await
        };
        check_pairs(pairs).map_err(Error::Fatal)?;
        self.fallback.read_ended(read.as_ref().err());
        match read {
            Ok(version) => Ok(Listing::Objects { sorter, objects, version }),
            Err(error) if error.is_forbidden() => {
                let who = error.user().map(|user| format!("{user} is ")).unwrap_or_default();
                let rule = Permission::to_read(self.read, &resource, &["list", "watch"]);
                Err(Error::MissingRule(format!("{who}missing {rule}")))
            }
            Err(error) => Err(error),
        }
    }

    async fn own_pod_if_it_may_match(&self, resource: &Resource) -> Result<Option<Rc<OwnPod>>, Error> {
        let (plan, Some(pod)) = (&self.shared.plan, &self.shared.options.own_pod) else { return Ok(None) };
        let may_match = |view: &usize| plan.may_match_own_pod(&plan.views[*view], &pod.namespace);
        if !resource.namespaced || !self.scope.views.iter().any(may_match) {
            return Ok(None);
        }
        self.shared.own_pod.get(&self.reader, pod, self.fallback.is_all_forbidden).await.map(Some)
    }

    async fn list_with_webhooks(&mut self, selection: Selection<'_>, each: &mut dyn FnMut(Seen)) -> Result<(), Error> {
        let mut configurations = Vec::new();
        self.list_or_get(selection, &mut |seen| configurations.push(seen)).await?;
        // Until its first list ends, a view's silence is put down to the API server. So that one does not wait long.
        let patience =
            if std::mem::replace(&mut self.has_examined_webhooks, true) { HANDSHAKE } else { FIRST_HANDSHAKE };
        let vantage = webhooks::Vantage { is_inside: self.shared.options.is_inside, patience };
        let examined = configurations.iter().map(|seen| webhooks::examine(&seen.object, &self.reader, vantage));
        for (verdict, seen) in try_join_all(examined).await?.into_iter().zip(configurations) {
            each(Seen { serving: Some(verdict), ..seen });
        }
        Ok(())
    }

    /// Returns the version to watch from, which a get does not give.
    async fn list_or_get(
        &mut self,
        selection: Selection<'_>,
        each: &mut dyn FnMut(Seen),
    ) -> Result<Option<String>, Error> {
        // Only the server can apply a field selector, and only a list spans namespaces.
        let can_get = selection.fields.is_empty() && (selection.namespace.is_some() || !selection.resource.namespaced);
        let name = selection.name.filter(|_| can_get);
        if let Some(name) = name.filter(|_| self.fallback.is_getting()) {
            return self.get(selection, name, each).await.map(|()| None);
        }
        match (self.reader.list(selection, self.fallback.page_size(), each).await, name) {
            (Err(error), Some(name)) if error.is_forbidden() => {
                self.get(selection, name, each).await?;
                if self.fallback.list_was_forbidden() {
                    let rule = Permission::to_read(self.read, selection.resource, &["list", "watch"]);
                    let label = selection.resource.label(name);
                    tracing::info!("may only get {label}, so polling every 2s; to hear at once, add {rule}");
                }
                Ok(None)
            }
            (listed, _) => Ok(Some(listed?).filter(|version| !version.is_empty())),
        }
    }

    async fn get(&self, selection: Selection<'_>, name: &str, each: &mut dyn FnMut(Seen)) -> Result<(), Error> {
        if let Some(seen) = self.reader.get(selection, name).await?
            && self.read.selector.matches(seen.object.at("metadata.labels"))
        {
            each(seen);
        }
        Ok(())
    }
}
