//! `State::List`: one complete read of a scope, by whatever means the server serves and our Role allows.

use super::{Shared, State, Watcher, sorter::Sorter, webhooks};
use crate::cluster::{api::Api, discovery::Lookup, error::Error, reader::Selection};
use crate::model::fact::{Fact, check_pairs};
use crate::model::kind::{CustomKind, Kind};
use crate::model::update::{Change, Continuity};
use crate::model::{object::Fields, resource::Resource};
use crate::plan::permission::Permission;
use crate::readiness::own_pod::PodName;
use serde_json::Value;
use std::{collections::BTreeMap, rc::Rc};
use tokio::time::Instant;

enum Listing<'a> {
    /// The objects of each view. `version` is empty where no watch can follow.
    Objects {
        sorter: Sorter<'a>,
        objects: BTreeMap<usize, Vec<Rc<Fact>>>,
        version: String,
    },
    Unserved {
        reason: String,
        certain: bool,
    },
}

impl<'a, A: Api> Watcher<'a, A> {
    pub(super) async fn list(&mut self) -> State<'a> {
        let Shared { limiter, connections, .. } = self.shared;
        let listing = limiter.run(async {
            let _connection = connections.take().await;
            self.current_at = Instant::now();
            // On the heap, so that hundreds of watchers take no room for it between lists.
            Box::pin(self.discover_and_read()).await
        });
        let listing = listing.await;
        let must_split = match &listing {
            Ok(_) => false,
            Err(error) => Box::pin(self.must_split_list(error)).await,
        };
        let is_failing = listing.is_err() && !must_split;
        limiter.list_ended(std::mem::replace(&mut self.is_failing, is_failing), is_failing);
        match listing {
            Ok(Listing::Objects { sorter, objects, version }) => {
                let (resource, continuity) = (Some(sorter.resource.clone()), self.continuity);
                let listed =
                    |(view, objects)| (view, Change::Listed { resource: resource.clone(), objects, continuity });
                self.feed.send(objects.into_iter().map(listed).collect(), self.current_at).await;
                let can_watch = sorter.resource.can_watch && !version.is_empty();
                match self.fallback.polling() {
                    None if can_watch && self.reserve_watch() => State::Listed { sorter, version },
                    polling => self.poll(polling.unwrap_or(Continuity::Polled), limiter.poll_interval()),
                }
            }
            Ok(Listing::Unserved { reason, certain }) => {
                self.feed.send_for_all(Change::Unserved { reason, certain }, self.current_at).await;
                // A kind with no group takes the whole of discovery to look for.
                let is_costly = matches!(&self.read.kind, Kind::Custom(kind) if kind.group.is_none());
                self.poll(Continuity::Broken, limiter.poll_interval() * if is_costly { 2 } else { 1 })
            }
            Err(_) if must_split => State::Split,
            Err(error) => self.fail(error).await,
        }
    }

    fn reserve_watch(&mut self) -> bool {
        self.may_watch = self.may_watch || self.shared.options.lists_once || self.shared.connections.reserve_watch();
        if !self.may_watch && !self.shared.has_run_out_of_watches.replace(true) {
            tracing::info!("there is too much to watch with the connections that we may open, so some of it is polled");
        }
        self.may_watch
    }

    async fn discover_and_read(&mut self) -> Result<Listing<'a>, Error> {
        let mut missed_at = None;
        if let Some(resource) = self.resource.clone() {
            match self.read_objects(resource).await {
                Err(error) if error.code() == Some(404) => missed_at = Some(Instant::now()),
                listing => return listing,
            }
        }
        let kind = match (&self.read.kind, self.resource.as_deref().cloned()) {
            (Kind::Custom(spelt), None) => spelt.clone(),
            // After a 404, the same resource may be served in another version, as on an older server.
            (_, known) => {
                let Resource { plural, group, .. } = known.unwrap_or_default();
                CustomKind { name: plural, group: Some(group), version: None, is_ambiguous: false }
            }
        };
        match self.shared.discovery.look_up(&self.reader, &kind, missed_at).await? {
            // A built-in kind is never removed, so its absence must not look like a deletion.
            Lookup::Unserved { reason, certain } => {
                Ok(Listing::Unserved { reason, certain: certain && self.read.kind.builtin().is_none() })
            }
            Lookup::Served(other) if self.read.kind.version_in(&other.group).is_some_and(|it| it != other.version) => {
                let reason =
                    format!("the kind {} is not served in that version, but in {}", self.read.kind, other.version);
                Ok(Listing::Unserved { reason, certain: false })
            }
            Lookup::Served(resource) => {
                // Every target has the same rules.
                if let Some(target) = self.shared.plan.targets.iter().find(|target| target.query().is_some()) {
                    self.shared.discovery.check_rules(&self.reader, &target.criteria.rules, &resource).await?;
                }
                let resource = self.resource.insert(Rc::new(resource)).clone();
                self.read_objects(resource).await
            }
        }
    }

    async fn read_objects(&mut self, resource: Rc<Resource>) -> Result<Listing<'a>, Error> {
        let (Shared { plan, options, own_pod, .. }, views) = (self.shared, &self.scope.views);
        let may_match = |pod: &&PodName| {
            resource.namespaced && views.iter().any(|view| plan.may_match_own_pod(&plan.views[*view], &pod.namespace))
        };
        let own_pod = match options.own_pod.as_ref().filter(may_match) {
            Some(name) => Some(own_pod.get(&self.reader, name, self.fallback.is_all_forbidden).await?),
            None => None,
        };
        let sorter = Sorter::new(plan, self.scope, resource.clone(), own_pod, options.keep_labels);
        let mut objects: BTreeMap<usize, Vec<Rc<Fact>>> = views.iter().map(|view| (*view, Vec::new())).collect();
        let mut pairs = 0;
        let mut keep = |object| {
            if check_pairs(pairs).is_ok()
                && let Some((view, fact)) = sorter.listed(&object)
            {
                pairs += fact.judgements.len();
                objects.entry(view).or_default().push(fact);
            }
        };
        let read = if views.iter().any(|view| plan.checks_webhooks(&plan.views[*view])) {
            Box::pin(self.list_with_webhooks(sorter.selection(), &mut keep)).await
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

    /// Returns no version, since a watch would not tell when a webhook begins or ceases to serve.
    async fn list_with_webhooks(
        &mut self,
        selection: Selection<'_>,
        each: &mut dyn FnMut(Value),
    ) -> Result<String, Error> {
        let mut configurations = Vec::new();
        self.list_or_get(selection, &mut |object| configurations.push(object)).await?;
        for mut configuration in configurations {
            webhooks::examine(&mut configuration, &self.reader, self.shared.options.is_inside).await?;
            each(configuration);
        }
        Ok(String::new())
    }

    /// Returns the version to watch from, which a get does not give.
    async fn list_or_get(&mut self, selection: Selection<'_>, each: &mut dyn FnMut(Value)) -> Result<String, Error> {
        // Only the server can apply a field selector, and only a list spans namespaces.
        let can_get = selection.fields.is_empty() && (selection.namespace.is_some() || !selection.resource.namespaced);
        let Some(name) = selection.name.filter(|_| can_get) else {
            return self.reader.list(selection, self.fallback.page_size(), each).await;
        };
        let tries_list = !self.fallback.is_getting();
        if tries_list {
            match self.reader.list(selection, self.fallback.page_size(), each).await {
                Err(error) if error.is_forbidden() => {}
                listed => return listed,
            }
        }
        let object = self.reader.get(selection, name).await?;
        if tries_list && self.fallback.list_was_forbidden() {
            let rule = Permission::to_read(self.read, selection.resource, &["list", "watch"]);
            let label = selection.resource.label(name);
            tracing::info!("may only get {label}, so polling every 2s; to hear at once, add {rule}");
        }
        object.into_iter().filter(|object| self.read.selector.matches(object.at("metadata.labels"))).for_each(each);
        Ok(String::new())
    }
}
