//! `--follow-logs`: prints what the containers of awaited Jobs log. It tells the gate nothing, and never holds it up.

mod stream;

use super::reader::{PAGE_SIZE, Reader, Selection};
use super::{client::Client, error::Error};
use crate::k8s::{object::Fields, owners, resource::Resource};
use crate::model::{fact::Fact, update::Seen};
use crate::plan::permission::Permission;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::{rc::Rc, time::Duration};
use stream::{Log, Run};
use tokio::sync::Semaphore;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout_at};

/// Few enough to leave the gate its descriptors. Further containers wait their turn.
const STREAMS: usize = 16;
/// A log that has been silent for this long is opened again where it left off, in case the connection is dead.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const LAST_LINES: i64 = 100;
const REST_AFTER_ERROR: Duration = Duration::from_secs(5);

pub fn permissions(namespace: Option<&str>) -> [Permission; 2] {
    [Permission::new(&Resource::builtin("Pod"), namespace, &["list"]), Permission::on_logs(namespace)]
}

/// What the streams have in common.
struct Shared {
    client: Rc<Client>,
    /// Whether the reader of our own log is keeping up.
    has_room: fn() -> bool,
    streams: Semaphore,
    warnings: RefCell<BTreeSet<String>>,
    resumes_at: Cell<Instant>,
    /// There is time only for the end of each log.
    is_hurried: Cell<bool>,
}

pub struct Follower {
    shared: Rc<Shared>,
    /// By their uids.
    jobs: HashMap<Box<str>, Job>,
}

#[derive(Default)]
struct Job {
    /// Its version at the last list of its Pods, unless one of those had a container yet to start.
    listed_at: Option<Box<str>>,
    /// By their Pod's uid and their name.
    containers: HashMap<(String, String), Container>,
}

struct Container {
    log: Rc<Log>,
    task: JoinHandle<()>,
}

impl Follower {
    pub fn new(client: Rc<Client>, has_room: fn() -> bool) -> Self {
        let (streams, warnings, resumes_at) = (Semaphore::new(STREAMS), RefCell::default(), Instant::now().into());
        Follower {
            shared: Rc::new(Shared { client, has_room, streams, warnings, resumes_at, is_hurried: false.into() }),
            jobs: HashMap::new(),
        }
    }

    /// Opens the logs that have begun since the last look. A Job whose containers all run costs no request.
    pub async fn look(&mut self, jobs: &[Rc<Fact>]) {
        for fact in jobs {
            let job = self.jobs.entry(fact.uid.clone()).or_default();
            let has_stopped = |it: &Container| it.task.is_finished() && it.log.may_have_more();
            let has_news = job.listed_at.as_ref() != Some(&fact.version) || job.containers.values().any(has_stopped);
            if has_news && self.shared.resumes_at.get() <= Instant::now() {
                job.look(fact, &self.shared, false).await;
            }
        }
    }

    /// Prints all that has been logged so far. From `hurry_at` on it skips to each log's end, where its error would be.
    pub async fn finish(&mut self, jobs: &[Rc<Fact>], hurry_at: Instant) {
        let shared = self.shared.clone();
        let mut rest = std::pin::pin!(self.print_the_rest(jobs));
        if timeout_at(hurry_at, &mut rest).await.is_err() {
            tracing::warn!("there is no time for all of the Jobs' logs, so each skips to its last {LAST_LINES} lines");
            shared.is_hurried.set(true);
            rest.await;
        }
    }

    async fn print_the_rest(&mut self, jobs: &[Rc<Fact>]) {
        for fact in jobs {
            self.jobs.entry(fact.uid.clone()).or_default().look(fact, &self.shared, true).await;
        }
        for container in self.jobs.values_mut().flat_map(|job| job.containers.values_mut()) {
            let _ = (&mut container.task).await;
        }
    }

    /// So that nothing follows the summary.
    pub fn stop(&self) {
        self.shared.streams.close();
    }
}

impl Job {
    async fn look(&mut self, fact: &Fact, shared: &Rc<Shared>, is_last: bool) {
        let Some(set) = &fact.pods else { return };
        let (pods, namespace) = (Resource::builtin("Pod"), Some(fact.key.namespace()));
        let unread = &["managedFields", "annotations", "containers", "volumes"];
        let selection = Selection { labels: &set.selector, unread, ..Selection::of(&pods, namespace) };
        let (mut listed, mut has_more_to_start) = (BTreeSet::new(), false);
        let mut each = |Seen { object: pod, .. }: Seen| {
            if owners::controller(&pod).is_some_and(|owner| owner.uid == &*fact.uid) {
                listed.insert(pod.uid().to_owned());
                has_more_to_start |= self.open_logs(&pod, shared, is_last);
            }
        };
        if let Err(error) = shared.reader().list(selection, Some(PAGE_SIZE), &mut each).await {
            // Nothing else would end these.
            self.containers.values().filter(|it| is_last && it.log.is_followed()).for_each(|it| it.task.abort());
            return shared.note(&error, Permission::new(&pods, namespace, &["list"]));
        }
        self.listed_at = (!has_more_to_start).then(|| fact.version.clone());
        self.containers.retain(|(pod, _), container| listed.contains(pod) || !container.task.is_finished());
    }

    /// Returns whether a container of the Pod has yet to start, or to start again.
    fn open_logs(&mut self, pod: &Value, shared: &Rc<Shared>, is_last: bool) -> bool {
        let statuses = pod.items("status.initContainerStatuses").iter().chain(pod.items("status.containerStatuses"));
        let (count, mut is_waiting) = (statuses.clone().count(), false);
        for status in statuses {
            let is_running = !status.at("state.running").is_null();
            is_waiting |= !is_running && status.integer("state.terminated.exitCode") != Some(0);
            let key = (pod.uid().to_owned(), status.text("name").to_owned());
            let (log, earlier) = match self.containers.remove(&key) {
                Some(open) if !is_last && !open.task.is_finished() => {
                    self.containers.insert(key, open);
                    continue;
                }
                Some(Container { log, task }) => (log, Some(task)),
                None => (Rc::new(Log::new(pod, status.text("name"), count > 1)), None),
            };
            let (reading, shared, runs) = (log.clone(), shared.clone(), Run::of(status, is_last));
            // The stream of a container that has ended is left to reach its end: the file may since have been rotated.
            if let Some(endless) = earlier.as_ref().filter(|_| is_running && log.is_followed()) {
                endless.abort();
            }
            log.expect(&runs);
            let task = spawn_local(async move {
                if let Some(earlier) = earlier {
                    let _ = earlier.await;
                }
                reading.print(runs, &shared).await;
            });
            self.containers.insert(key, Container { log, task });
        }
        (is_waiting || count == 0) && !matches!(pod.text("status.phase"), "Succeeded" | "Failed")
    }
}

impl Shared {
    fn reader(&self) -> Reader<'_, Client> {
        Reader { api: &self.client, idle_timeout: IDLE_TIMEOUT }
    }

    /// Warns once of each refusal, and once of other errors.
    fn note(&self, error: &Error, needed: Permission) {
        self.resumes_at.set(Instant::now() + error.retry_after().unwrap_or_default().max(REST_AFTER_ERROR));
        let (sort, why) = match error.is_forbidden() {
            true => (needed.to_string(), format!("missing {needed}")),
            false => (String::new(), error.to_string()),
        };
        if self.warnings.borrow_mut().insert(sort) {
            tracing::warn!("cannot follow a Job's logs: {why}");
        }
    }
}
