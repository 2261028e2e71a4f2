//! `State::List`: one complete read of a scope, and the state that follows from it.

use super::read::Listing;
use super::{State, Watcher, limiter::Turn};
use crate::cluster::{api::Api, error::Error};
use crate::k8s::kind::Kind;
use crate::model::update::{Change, Continuity};
use tokio::time::Instant;

impl<'a, A: Api> Watcher<'a, A> {
    pub(super) async fn list(&mut self, turn: Turn<'_>) -> State<'a> {
        let reading = async {
            let _connection = self.shared.connections.take().await;
            self.current_at = Instant::now();
            self.discover_and_read().await
        };
        match turn.run(reading).await {
            Ok(listing) => self.after_success(listing).await,
            Err(error) => self.after_failure(error).await,
        }
    }

    async fn after_success(&mut self, listing: Listing<'a>) -> State<'a> {
        self.set_failing(false);
        let interval = self.shared.limiter.poll_interval();
        let (sorter, objects, version) = match listing {
            Listing::Objects { sorter, objects, version } => (sorter, objects, version),
            Listing::Unserved { reason, certain } => {
                self.feed.send_for_all(Change::Unserved { reason, certain }, self.current_at).await;
                // A kind with no group takes the whole of discovery to look for.
                let is_costly = matches!(&self.read.kind, Kind::Custom(kind) if kind.group.is_none());
                return self.poll(Continuity::Broken, if is_costly { 2 * interval } else { interval });
            }
        };
        let (resource, continuity) = (Some(sorter.resource.clone()), self.continuity);
        let listed = |(view, objects)| (view, Change::Listed { resource: resource.clone(), objects, continuity });
        self.feed.send(objects.into_iter().map(listed).collect(), self.current_at).await;

        if let Some(continuity) = self.fallback.polling() {
            return self.poll(continuity, interval);
        }
        match version {
            Some(version) if sorter.resource.can_watch && self.reserve_watch() => State::Listed { sorter, version },
            _ => self.poll(Continuity::Polled, interval),
        }
    }

    async fn after_failure(&mut self, error: Error) -> State<'a> {
        let plan = &self.shared.plan;
        if matches!(error, Error::MissingRule(_))
            && self.scope.views.iter().all(|it| plan.can_do_without(&plan.views[*it]))
        {
            if !self.shared.has_been_refused_endpoints.replace(true) {
                tracing::warn!(
                    "the manifest's Services are judged by their workloads, and not their endpoints: {error}"
                );
            }
            self.set_failing(false);
            self.feed.send_for_all(Change::Withheld, self.current_at).await;
            return self.poll(Continuity::Broken, self.fallback.forbidden_for);
        }
        let must_split = self.must_split_list(&error).await;
        self.set_failing(!must_split);
        if must_split { State::Split } else { self.fail(error).await }
    }

    fn set_failing(&mut self, is_failing: bool) {
        self.shared.limiter.list_ended(self.is_failing, is_failing);
        self.is_failing = is_failing;
    }

    fn reserve_watch(&mut self) -> bool {
        self.may_watch = self.may_watch || self.shared.options.lists_once || self.shared.connections.reserve_watch();
        if !self.may_watch && !self.shared.has_run_out_of_watches.replace(true) {
            tracing::info!("there is too much to watch with the connections that we may open, so some of it is polled");
        }
        self.may_watch
    }
}
