//! `State::List`: one complete read of a view, by whatever means the server serves and our Role allows.

use super::{State, Watcher, backoff};
use crate::cluster::{api::Api, discovery::Lookup, error::Error, reader::Selection};
use crate::model::kind::{CustomKind, Kind};
use crate::model::update::{Change, Continuity};
use crate::model::{fact::Fact, object::Fields, resource::Resource};
use crate::plan::permission::Permission;
use serde_json::Value;
use std::rc::Rc;
use tokio::time::Instant;

enum Listing {
    /// `version` is empty where no watch can follow.
    Objects {
        resource: Rc<Resource>,
        objects: Vec<Rc<Fact>>,
        version: String,
    },
    Unserved {
        reason: String,
        certain: bool,
    },
}

impl<A: Api> Watcher<'_, A> {
    pub(super) async fn list(&mut self) -> State {
        let limiter = &self.shared.limiter;
        let listing = limiter.run(async {
            self.current_at = Instant::now();
            self.discover_and_read().await
        });
        match listing.await {
            Ok(Listing::Objects { resource, objects, version }) => {
                let listed = Change::Listed { resource: Some(resource.clone()), objects, continuity: self.continuity };
                self.feed.send(listed, self.current_at.elapsed()).await;
                let can_watch = resource.can_watch && !version.is_empty();
                match self.fallback.polling() {
                    None if can_watch => State::Listed { resource, version },
                    polling => self.poll(polling.unwrap_or(Continuity::Polled), backoff::poll_interval()),
                }
            }
            Ok(Listing::Unserved { reason, certain }) => {
                self.feed.send(Change::Unserved { reason, certain }, self.current_at.elapsed()).await;
                // A kind with no group takes the whole of discovery to look for.
                let is_costly = matches!(&self.read.kind, Kind::Custom(kind) if kind.group.is_none());
                self.poll(Continuity::Broken, backoff::poll_interval() * if is_costly { 2 } else { 1 })
            }
            Err(error) => self.fail(error).await,
        }
    }

    async fn discover_and_read(&mut self) -> Result<Listing, Error> {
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
                if let Some(target) = self.shared.plan.targets_of(self.view).next() {
                    self.shared.discovery.check_rules(&self.reader, &target.criteria.rules, &resource).await?;
                }
                let resource = self.resource.insert(Rc::new(resource)).clone();
                self.read_objects(resource).await
            }
        }
    }

    async fn read_objects(&mut self, resource: Rc<Resource>) -> Result<Listing, Error> {
        let shared = self.shared;
        let may_match = |namespace: &str| resource.namespaced && shared.plan.may_match_own_pod(self.view, namespace);
        if let Some(name) = shared.options.own_pod.as_ref().filter(|pod| may_match(&pod.namespace)) {
            self.own_pod = Some(shared.own_pod.get(&self.reader, name, self.fallback.is_all_forbidden).await?);
        }
        let reducer = self.reducer(&resource);
        let (labels, unread) = (self.read.selector.to_string(), reducer.unread_fields());
        let selection = self.selection(&resource, &labels, &unread);
        let mut objects = Vec::new();
        let read = self.list_or_get(selection, &mut |object| objects.push(Rc::new(reducer.reduce(&object)))).await;
        self.fallback.read_ended(read.as_ref().err());
        match read {
            Ok(version) => Ok(Listing::Objects { resource: resource.clone(), objects, version }),
            Err(error) if error.is_forbidden() => {
                let who = error.user().map(|user| format!("{user} is ")).unwrap_or_default();
                let rule = Permission::to_read(self.read, &resource, &["list", "watch"]);
                Err(Error::MissingRule(format!("{who}missing {rule}")))
            }
            Err(error) => Err(error),
        }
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
