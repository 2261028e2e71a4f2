//! The one state machine that follows a view of any kind: list, watch from that version, renew, and recover.
//!
//! kube-runtime's watcher is not used: it spins on watches that close at once, and cannot be asked to list again.

mod backoff;
mod fallback;
mod limiter;
mod list;
mod own_pod;
mod watch;

use super::reader::{Reader, Selection};
use super::{api::Api, discovery::Discovery, error::Error};
use crate::model::update::{Change, Continuity};
use crate::model::{feed::Feed, resource::Resource};
use crate::plan::{Plan, Read, View};
use crate::readiness::own_pod::{OwnPod, PodName};
use crate::readiness::reduce::Reducer;
use std::{rc::Rc, time::Duration};
use tokio::time::{Instant, sleep, timeout};

/// How long other views' lists may hold up a watch.
const LONGEST_WATCH_DELAY: Duration = Duration::from_millis(500);

pub struct Options {
    pub watch_timeout: Duration,
    /// With a timeout of 0 there is no watch and no retry.
    pub lists_once: bool,
    pub keep_labels: bool,
    pub own_pod: Option<PodName>,
}

/// What the watchers of one run have in common.
pub struct Shared {
    plan: Rc<Plan>,
    options: Options,
    own_pod: own_pod::OwnPodCache,
    discovery: Discovery,
    limiter: limiter::Limiter,
}

impl Shared {
    pub fn new(plan: Rc<Plan>, options: Options) -> Rc<Self> {
        let (own_pod, discovery, limiter) = Default::default();
        Rc::new(Shared { plan, options, own_pod, discovery, limiter })
    }
}

enum State {
    /// Reads the whole view, and looks its kind up first if need be.
    ///
    /// Success leads to `Listed`, or to `Pause` where we must poll. An error tells the gate that the view is broken
    /// and leads to `Pause` with a backoff, or to `Done` if no retry can help.
    List,
    /// The list is with the gate, which may decide the run on lists alone; then no watch is ever opened.
    ///
    /// Leads to `Watch` once the gate must wait. The watch replays whatever happened meanwhile.
    Listed { resource: Rc<Resource>, version: String },
    /// Relays the events of one watch request that begins at `version`.
    ///
    /// A clean end leads to `Watch` again from the last version, with no break. A 403 leads to polling. Any other
    /// error, 410 and silence included, breaks the view and leads by `Pause` to `List`. The gate can ask for `List` at
    /// any time, since a dead connection looks like a quiet one.
    Watch { resource: Rc<Resource>, version: String },
    /// Waits, as between polls or retries, and leads to `List`.
    ///
    /// The gate can cut `delay` short, but not `retry_after`, which the server asked for.
    Pause { retry_after: Duration, delay: Duration },
    /// The gate has been told of a fatal error, and will end the run.
    Done,
}

struct Watcher<'a, A> {
    reader: Reader<'a, A>,
    shared: &'a Shared,
    view: &'a View,
    read: &'a Read,
    feed: Feed,
    backoff: backoff::Backoff,
    fallback: fallback::Fallback,
    /// Kept while the kind is unserved, so that only a 404 for this very resource can show that it has gone.
    resource: Option<Rc<Resource>>,
    own_pod: Option<Rc<OwnPod>>,
    /// How the next list will follow on from the last.
    continuity: Continuity,
    /// When the version that a watch goes on from was the current one.
    current_at: Instant,
}

/// Follows the view of `feed`, which must be `read`, until the run ends.
pub async fn run<A: Api>(api: Rc<A>, shared: Rc<Shared>, read: Read, feed: Feed) {
    let mut watcher = Watcher {
        reader: Reader { api: &*api, idle_timeout: shared.options.watch_timeout + watch::GRACE },
        shared: &shared,
        view: &shared.plan.views[feed.view],
        read: &read,
        feed,
        backoff: backoff::Backoff::default(),
        fallback: fallback::Fallback::new(shared.options.watch_timeout),
        resource: Resource::of_builtin(&read.kind).map(Rc::new),
        own_pod: None,
        continuity: Continuity::Broken,
        current_at: Instant::now(),
    };
    let mut state = State::List;
    loop {
        state = match state {
            State::List => watcher.list().await,
            State::Done => return,
            _ if shared.options.lists_once => {
                watcher.feed.list_requested().await;
                watcher.continuity = Continuity::Polled;
                State::List
            }
            State::Listed { resource, version } => {
                tokio::select! {
                    biased;
                    () = watcher.feed.list_requested() => {}
                    () = watcher.feed.watch_requested() => {}
                    () = sleep(LONGEST_WATCH_DELAY) => {}
                }
                State::Watch { resource, version }
            }
            State::Watch { resource, version } => watcher.watch(resource, version).await,
            State::Pause { retry_after, delay } => {
                sleep(retry_after).await;
                let _ = timeout(delay, watcher.feed.list_requested()).await;
                State::List
            }
        };
    }
}

impl<'a, A: Api> Watcher<'a, A> {
    fn poll(&mut self, continuity: Continuity, delay: Duration) -> State {
        self.continuity = continuity;
        self.backoff.reset();
        State::Pause { retry_after: Duration::ZERO, delay }
    }

    async fn fail(&mut self, error: Error) -> State {
        self.continuity = Continuity::Broken;
        if error.is_fatal() {
            self.feed.send(Change::Fatal(error.to_string()), Duration::ZERO).await;
            return State::Done;
        }
        self.feed.send(Change::Broken(error.to_string()), Duration::ZERO).await;
        let retry_after = error.retry_after().unwrap_or_default();
        // With jitter on top, or every gate that was turned away would come back at the same moment.
        State::Pause {
            retry_after,
            delay: self.backoff.next_delay().saturating_sub(retry_after).max(backoff::jitter()),
        }
    }

    fn reducer<'r>(&self, resource: &'r Resource) -> Reducer<'r>
    where
        'a: 'r,
    {
        let Shared { plan, options, .. } = self.shared;
        Reducer { plan, view: self.view, resource, own_pod: self.own_pod.clone(), keep_labels: options.keep_labels }
    }

    fn selection<'s>(&self, resource: &'s Resource, labels: &'s str, unread: &'s [&'s str]) -> Selection<'s>
    where
        'a: 's,
    {
        Selection {
            resource,
            namespace: self.read.namespace_for(resource),
            name: self.read.name.as_deref(),
            labels,
            fields: self.read.fields.as_deref().unwrap_or_default(),
            only_metadata: self.shared.plan.needs_only_metadata(self.view),
            unread,
        }
    }
}
