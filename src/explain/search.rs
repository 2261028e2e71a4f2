//! The search for one target's causes: its reads, each counted against a shared allowance.

use super::Explainer;
use super::causes::{ASIDE, Causes, Place};
use super::events::{self, Occurrence};
use crate::cluster::reader::{PAGE_SIZE, Reader, Selection};
use crate::cluster::{client::Client, descent::Below, error::Error};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::fact::Entry;
use crate::model::{evidence::Root, target::Target};
use crate::plan::{Source, permission::Permission};
use crate::readiness::trouble::Trouble;
use k8s_openapi::api::core::v1::Event;
use kube::api::LogParams;
use serde_json::Value;
use std::{cell::Cell, collections::BTreeSet, time::Duration};

/// The caller's deadline ends a search well before this.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_EVENTS: u32 = 100;
pub const MAX_LOG_BYTES: usize = 1 << 20;

pub struct Search<'a> {
    pub explainer: &'a Explainer,
    target: usize,
    causes: &'a Causes,
    requests_left: &'a Cell<usize>,
    reader: Reader<'a, Client>,
    /// The Pods in trouble so far, by uid. Under one target, a workload, its Service and a selector lead to the same ones.
    pub told: BTreeSet<String>,
    /// Those that got a line, whose details are still to be added.
    pub examples: Vec<ToldPod>,
    /// Where the next line goes.
    pub place: Place,
    /// Whether it has wanted a request that the allowance did not cover.
    has_stopped: Cell<bool>,
    /// Whether Pods may be listed from the server's cache, which costs it a tenth as much.
    pub may_use_cache: bool,
    /// What is below each blocker that is a custom resource, found at once for all targets.
    pub below: &'a [(Root, Below)],
}

/// What is kept of a Pod that gets a line.
pub struct ToldPod {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub created: String,
    pub claims: Vec<String>,
    pub trouble: Trouble,
    /// Its line, and where that stands.
    pub told: (Place, String),
}

impl<'a> Search<'a> {
    pub fn new(
        explainer: &'a Explainer,
        client: &'a Client,
        target: usize,
        causes: &'a Causes,
        requests_left: &'a Cell<usize>,
    ) -> Self {
        let reader = Reader { api: client, idle_timeout: IDLE_TIMEOUT };
        let (told, examples, has_stopped) = Default::default();
        Search {
            explainer,
            target,
            causes,
            requests_left,
            reader,
            told,
            examples,
            place: 0,
            has_stopped,
            may_use_cache: false,
            below: &[],
        }
    }

    pub fn target(&self) -> &'a Target {
        &self.explainer.plan.targets[self.target]
    }

    /// The target's reads of `kind`.
    pub fn read_of(&self, kind: &str) -> Option<&'a crate::plan::Read> {
        let views =
            self.explainer.plan.views.iter().filter(|view| view.uses.iter().any(|usage| usage.target == self.target));
        views.into_iter().find_map(|view| match &view.source {
            Source::Cluster(read) if read.kind.is(kind) => Some(read),
            _ => None,
        })
    }

    pub fn say(&self, cause: String) {
        self.causes.add(self.target, self.place, &cause);
    }

    pub fn say_more(&self, cause: &str, more: &str, below: &[String]) {
        self.causes.extend(self.target, cause, more, below);
    }

    pub fn say_aside(&self, remark: String) {
        self.causes.add(self.target, ASIDE, &remark);
    }

    /// The count stands in the causes until each of the blockers has been [`explored`](Self::explored).
    pub fn expect_blockers(&self, blockers: usize) {
        self.causes.set_unexplored(self.target, blockers);
    }

    pub fn explored(&self, blockers: usize) {
        if !self.has_stopped.get() {
            self.expect_blockers(self.causes.unexplored(self.target).saturating_sub(blockers));
        }
    }

    fn may_ask(&self) -> bool {
        self.has_stopped.set(self.requests_left.get() == 0);
        self.requests_left.update(|left| left.saturating_sub(1));
        !self.has_stopped.get()
    }

    /// Names the rule behind a refusal. Any other error ends the search: the server has troubles enough.
    fn note(&self, error: &Error, permission: &Permission) {
        match error.code() {
            Some(403) => self.say_aside(format!("to learn more, add {permission}")),
            Some(400 | 404 | 410) => {}
            _ => {
                self.requests_left.set(0);
                self.say_aside(format!("stopped looking for causes: {error}"));
            }
        }
    }

    /// Reads the page at `token`, and returns the next one's. `None` if it could not be read.
    pub async fn page(&mut self, selection: Selection<'_>, token: &str, each: &mut dyn FnMut(Value)) -> Option<String> {
        let page = self.try_page(selection, token, each).await?;
        page.inspect_err(|error| self.note(error, &Permission::new(selection.resource, selection.namespace, &["list"])))
            .ok()
    }

    /// As `page`, but leaves an error to the caller.
    pub async fn try_page(
        &mut self,
        selection: Selection<'_>,
        token: &str,
        each: &mut dyn FnMut(Value),
    ) -> Option<Result<String, Error>> {
        if !self.may_ask() {
            return None;
        }
        // The cache ignores a limit, so it is not asked for a whole namespace.
        let is_cached = self.may_use_cache && selection.resource.is("Pod") && !selection.labels.is_empty();
        let selection = Selection { is_cached, ..selection };
        let limit = if selection.resource.is("Event") { MAX_EVENTS } else { PAGE_SIZE };
        Some(
            self.reader
                .page(selection, Some(limit), token, &mut |seen| each(seen.object))
                .await
                .map(|metadata| metadata.text("continue").to_owned()),
        )
    }

    /// The whole of an object that the gate kept only facts of, by a list or a get, as its Role allows.
    pub async fn read_again(&mut self, entry: &Entry) -> Option<Value> {
        let key = &entry.fact.key;
        let namespace = Some(key.namespace()).filter(|namespace| !namespace.is_empty());
        let only_metadata = entry.resource.holds_data();
        let selection =
            Selection { name: Some(key.name()), only_metadata, ..Selection::of(&entry.resource, namespace) };
        let mut found = None;
        match self.try_page(selection, "", &mut |object| found = Some(object)).await? {
            Err(error) if error.is_forbidden() && self.may_ask() => {
                found = self.reader.get(selection, key.name()).await.ok().flatten().map(|seen| seen.object)
            }
            Err(error) => self.note(&error, &Permission::new(&entry.resource, namespace, &["list"])),
            Ok(_) => {}
        }
        found.filter(|object| object.uid() == &*entry.fact.uid)
    }

    /// The Events about an object, newest first, one of each sort. `uid` may be empty.
    pub async fn events(&mut self, kind: &str, namespace: &str, name: &str, uid: &str) -> Vec<Occurrence> {
        let (resource, fields) =
            (Resource::builtin("Event"), format!("involvedObject.kind={kind},involvedObject.name={name}"));
        let mut found = Vec::new();
        let mut each = |event: Value| found.extend(serde_json::from_value::<Event>(event).ok());
        self.page(Selection { fields: &fields, ..Selection::of(&resource, Some(namespace)) }, "", &mut each).await;
        events::latest(found, uid)
    }

    /// At most `MAX_LOG_BYTES`, counted from the first of the `lines`.
    pub async fn log_tail(&mut self, pod: &ToldPod, is_previous: bool, lines: i64) -> Option<String> {
        let params = LogParams {
            container: pod.trouble.container.clone(),
            previous: is_previous,
            tail_lines: Some(lines),
            limit_bytes: MAX_LOG_BYTES.try_into().ok(),
            ..LogParams::default()
        };
        let (namespace, pod) = (pod.namespace.as_str(), pod.name.as_str());
        let request = Selection::of(&Resource::builtin("Pod"), Some(namespace)).logs(pod, &params).ok()?;
        if !self.may_ask() {
            return None;
        }
        match self.reader.bytes(request).await {
            Ok(log) => return Some(String::from_utf8_lossy(&log).into_owned()),
            Err(error) if error.is_forbidden() => self.note(&error, &Permission::on_logs(Some(namespace))),
            // A Pod with no node has no log.
            Err(error) if error.code() == Some(204) => {}
            // The kubelet may be what is down, which says nothing of the API server.
            Err(error) => self.say_aside(format!("the log of pod/{pod} cannot be read: {error}")),
        }
        None
    }
}
