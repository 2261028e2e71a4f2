//! The one state machine that follows views of any kind: list, watch from that version, renew, and recover.
//!
//! kube-runtime's watcher is not used: it spins on watches that close at once, and cannot be asked to list again.

mod backoff;
mod fallback;
mod limiter;
mod list;
mod own_pod;
mod read;
mod sorter;
mod split;
mod watch;
mod webhooks;

use super::{api::Api, discovery::Discovery, error::Error, reader::Reader};
use crate::k8s::resource::Resource;
use crate::model::update::{Change, Continuity};
use crate::net::connections::Connections;
use crate::plan::{Plan, Read, feed::Feed, scope::Scope};
use crate::readiness::own_pod::PodName;
use futures_util::future::join_all;
use sorter::Sorter;
use std::{cell::Cell, rc::Rc, time::Duration};
use tokio::time::{Instant, sleep};

pub struct Options {
    pub watch_timeout: Duration,
    /// With a timeout of 0 there is no watch and no retry.
    pub lists_once: bool,
    pub keep_labels: bool,
    pub own_pod: Option<PodName>,
    /// Whether we run in a Pod of this very cluster, where its Services can be reached.
    pub is_inside: bool,
}

/// What the watchers of one run have in common.
pub struct Shared {
    pub(super) plan: Rc<Plan>,
    pub(super) options: Options,
    own_pod: own_pod::OwnPodCache,
    pub(super) discovery: Discovery,
    limiter: limiter::Limiter,
    pub(super) connections: Rc<Connections>,
    has_run_out_of_watches: Cell<bool>,
    has_been_refused_a_definition: Cell<bool>,
    has_been_refused_endpoints: Cell<bool>,
}

impl Shared {
    pub fn new(plan: Rc<Plan>, options: Options, connections: Rc<Connections>) -> Rc<Self> {
        let (own_pod, discovery, limiter, has_run_out_of_watches, has_been_refused_a_definition) = Default::default();
        Rc::new(Shared {
            plan,
            options,
            own_pod,
            discovery,
            limiter,
            connections,
            has_run_out_of_watches,
            has_been_refused_a_definition,
            has_been_refused_endpoints: Cell::default(),
        })
    }
}

enum State<'a> {
    /// Reads the whole scope, and looks its kind up first if need be.
    ///
    /// Success leads to `Listed`, or to `Pause` where we must poll. An error tells the gate that the views are broken
    /// and leads to `Pause` with a backoff, or to `Done` if no retry can help. Where only sharing may be at fault, it
    /// leads to `Split`, and the gate hears nothing.
    List,
    /// The list is with the gate, which may decide the run on lists alone; then no watch is ever opened.
    ///
    /// Leads to `Watch` once the gate must wait. The watch replays whatever happened meanwhile.
    Listed { sorter: Sorter<'a>, version: String },
    /// Relays the events of one watch request that begins at `version`.
    ///
    /// A clean end leads to `Watch` again from the last version, with no break. A 403 leads to `Split` or polling. Any other
    /// error, 410 and silence included, breaks the views and leads by `Pause` to `List`. The gate can ask for `List` at
    /// any time, since a dead connection looks like a quiet one.
    Watch { sorter: Sorter<'a>, version: String },
    /// Waits, as between polls or retries, and leads to `List`.
    ///
    /// The gate can cut `delay` short, but not `retry_after`, which the server asked for.
    Pause { retry_after: Duration, delay: Duration },
    /// The shared read will not do, most often as the Role has `resourceNames`. Each view gets a watcher of its own.
    Split,
    /// The gate has been told of a fatal error, and will end the run.
    Done,
}

struct Watcher<'a, A> {
    reader: Reader<'a, A>,
    shared: &'a Shared,
    scope: &'a Scope,
    read: &'a Read,
    feed: &'a Feed,
    backoff: backoff::Backoff,
    fallback: fallback::Fallback,
    /// Kept while the kind is unserved, so that only a 404 for this very resource can show that it has gone.
    resource: Option<Rc<Resource>>,
    /// Whether its last list failed.
    is_failing: bool,
    /// Whether it is among those that may keep a connection for a watch.
    may_watch: bool,
    has_examined_webhooks: bool,
    /// How the next list will follow on from the last.
    continuity: Continuity,
    /// When the version that a watch goes on from was the current one.
    current_at: Instant,
}

/// Follows the views of `scope` until the run ends.
pub async fn run<A: Api>(api: Rc<A>, shared: Rc<Shared>, scope: Scope, feed: Feed) {
    if matches!(Watcher::new(&*api, &shared, &scope, &feed).run().await, State::Split) {
        tracing::debug!("one read of {} will not do, so each name gets its own", scope.read.kind);
        let scopes = scope.views.iter().filter_map(|view| shared.plan.scope_of(*view));
        let parts: Vec<(Feed, Scope)> = scopes.map(|scope| (feed.for_views(&scope.views), scope)).collect();
        let mut watchers = Vec::from_iter(parts.iter().map(|(feed, scope)| Watcher::new(&*api, &shared, scope, feed)));
        join_all(watchers.iter_mut().map(Watcher::run)).await;
    }
}

impl<'a, A: Api> Watcher<'a, A> {
    fn new(api: &'a A, shared: &'a Shared, scope: &'a Scope, feed: &'a Feed) -> Self {
        shared.limiter.add_watcher();
        Watcher {
            reader: Reader { api, idle_timeout: shared.options.watch_timeout + watch::GRACE },
            shared,
            scope,
            read: &scope.read,
            feed,
            backoff: backoff::Backoff::default(),
            fallback: fallback::Fallback::new(shared.options.watch_timeout),
            resource: Resource::of_builtin(&scope.read.kind).map(Rc::new),
            is_failing: false,
            may_watch: false,
            has_examined_webhooks: false,
            continuity: Continuity::Broken,
            current_at: Instant::now(),
        }
    }

    /// Returns the state that it ends in.
    async fn run(&mut self) -> State<'a> {
        let mut state = State::List;
        loop {
            state = match state {
                State::List => {
                    let turn = self.shared.limiter.turn().await;
                    // On the heap, so that thousands of watchers take no room for it while they wait.
                    Box::pin(self.list(turn)).await
                }
                State::Split | State::Done => return state,
                _ if self.shared.options.lists_once => {
                    self.feed.list_requested().await;
                    self.continuity = Continuity::Polled;
                    State::List
                }
                State::Listed { sorter, version } => {
                    tokio::select! {
                        biased;
                        () = self.feed.list_requested() => {}
                        () = self.feed.watch_requested() => {}
                    }
                    State::Watch { sorter, version }
                }
                State::Watch { sorter, version } => Box::pin(self.watch(sorter, version)).await,
                State::Pause { retry_after, delay } => self.pause(retry_after, delay).await,
            };
        }
    }

    async fn pause(&self, retry_after: Duration, delay: Duration) -> State<'a> {
        sleep(retry_after).await;
        let paused = async {
            sleep(delay).await;
            if self.is_failing {
                self.shared.limiter.retry_turn().await;
            }
        };
        tokio::select! {
            biased;
            () = self.feed.list_requested() => {}
            () = paused => {}
        }
        State::List
    }

    fn poll(&mut self, continuity: Continuity, delay: Duration) -> State<'a> {
        self.continuity = continuity;
        self.backoff.reset();
        State::Pause { retry_after: Duration::ZERO, delay }
    }

    async fn fail(&mut self, error: Error) -> State<'a> {
        self.continuity = Continuity::Broken;
        if error.is_fatal() {
            self.feed.send_for_all(Change::Fatal(error.to_string()), Instant::now()).await;
            return State::Done;
        }
        let retry_after = error.retry_after().unwrap_or_default();
        if error.code() == Some(429) {
            self.shared.limiter.keep_away_for(retry_after);
        }
        self.feed.send_for_all(Change::Broken(error.to_string()), Instant::now()).await;
        // With jitter on top, or every gate that was turned away would come back at the same moment.
        State::Pause {
            retry_after,
            delay: self.backoff.next_delay().saturating_sub(retry_after).max(backoff::jitter()),
        }
    }
}
