//! The log of one container, over its restarts. Each line bears its time, so a stream can be opened again with none twice.

use super::{LAST_LINES, Shared};
use crate::cluster::{error::Error, reader::Selection};
use crate::k8s::{object::Fields, resource::Resource};
use crate::{plan::permission::Permission, text::shorten};
use kube::api::LogParams;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::{collections::BTreeSet, time::Duration};

const MAX_LINE_BYTES: usize = 16 << 10;
const WAIT_FOR_ROOM: Duration = Duration::from_millis(2);

pub struct Log {
    namespace: String,
    pod: String,
    container: String,
    has_siblings: bool,
    /// The time of the latest line that was printed, as the kubelet writes it: of fixed width, so that it sorts.
    printed_until: RefCell<String>,
    /// The runs that have been read to their end, or are gone.
    finished: RefCell<BTreeSet<String>>,
    may_have_more: Cell<bool>,
    is_followed: Cell<bool>,
}

pub struct Run {
    id: String,
    is_previous: bool,
    has_ended: bool,
    follows: bool,
}

impl Run {
    /// The runs whose logs the kubelet keeps, the earlier first.
    pub fn of(status: &Value, is_last_look: bool) -> Vec<Run> {
        let is_running = !status.at("state.running").is_null();
        let runs = [
            (status.text("lastState.terminated.containerID"), true, true),
            (status.text("state.terminated.containerID"), false, true),
            (if is_running { status.text("containerID") } else { "" }, false, false),
        ];
        let run = |(id, is_previous, has_ended): (&str, bool, bool)| {
            (!id.is_empty()).then(|| Run {
                id: id.into(),
                is_previous,
                has_ended,
                follows: !has_ended && !is_last_look,
            })
        };
        runs.into_iter().filter_map(run).collect()
    }
}

impl Log {
    pub fn new(pod: &Value, container: &str, has_siblings: bool) -> Self {
        let (printed_until, finished, may_have_more, is_followed) = Default::default();
        let (namespace, pod, container) = (pod.namespace().into(), pod.name().into(), container.into());
        Log { namespace, pod, container, has_siblings, printed_until, finished, may_have_more, is_followed }
    }

    /// Notes what is about to be read.
    pub fn expect(&self, runs: &[Run]) {
        self.is_followed.set(runs.iter().any(|run| run.follows));
    }

    /// Whether its stream lasts for as long as the container does.
    pub fn is_followed(&self) -> bool {
        self.is_followed.get()
    }

    /// Whether the last reading stopped short of the container's end.
    pub fn may_have_more(&self) -> bool {
        self.may_have_more.get()
    }

    pub async fn print(&self, runs: Vec<Run>, shared: &Shared) {
        let Ok(_turn) = shared.streams.acquire().await else { return };
        self.may_have_more.set(false);
        for run in runs.into_iter().filter(|run| !self.finished.borrow().contains(&run.id)) {
            match self.read(&run, shared).await {
                // Its Pod is gone, or the kubelet has not kept that run.
                Err(error) if matches!(error.code(), Some(400 | 404)) => {}
                Err(Error::Silent(_)) => return self.may_have_more.set(true),
                Err(error) => {
                    shared.note(&error, Permission::on_logs(Some(&self.namespace)));
                    return self.may_have_more.set(true);
                }
                Ok(()) => {}
            }
            self.may_have_more.set(!run.has_ended);
            if run.has_ended {
                self.finished.borrow_mut().insert(run.id);
            }
        }
    }

    async fn read(&self, run: &Run, shared: &Shared) -> Result<(), Error> {
        let (since, is_hurried) = (self.printed_until.borrow().clone(), shared.is_hurried.get());
        let params = LogParams {
            container: Some(self.container.clone()),
            previous: run.is_previous,
            follow: run.follows && !is_hurried,
            tail_lines: is_hurried.then_some(LAST_LINES),
            timestamps: true,
            since_time: since.parse().ok(),
            ..LogParams::default()
        };
        let request = Selection::of(&Resource::builtin("Pod"), Some(&self.namespace)).logs(&self.pod, &params)?;
        let (mut response, mut line) = (shared.reader().send(request).await?, Vec::new());
        while let Some(chunk) = response.next_chunk().await? {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                if shared.is_hurried.get() && !is_hurried {
                    drop(response);
                    return Box::pin(self.read(run, shared)).await;
                }
                // More than is shown, so that a password at the cut is still known for one.
                line.extend(piece.iter().take((2 * MAX_LINE_BYTES).saturating_sub(line.len())));
                if piece.ends_with(b"\n") {
                    self.show(&std::mem::take(&mut line), &since, shared).await;
                }
            }
        }
        // A stream may end within a line that goes on.
        if !params.follow {
            self.show(&line, &since, shared).await;
        }
        Ok(())
    }

    async fn show(&self, line: &[u8], since: &str, shared: &Shared) {
        // A write to a full log would stop the gate, which shares this thread. So would a flood that never yields.
        while !(shared.has_room)() {
            tokio::time::sleep(WAIT_FOR_ROOM).await;
        }
        tokio::task::coop::consume_budget().await;
        let line = String::from_utf8_lossy(line);
        // A line with no time is the kubelet's own, as when the container has just been removed.
        let is_new = |(time, _): &(&str, &str)| time.starts_with(|c: char| c.is_ascii_digit()) && *time > since;
        let Some((time, text)) = line.split_once(' ').filter(is_new) else { return };
        if shared.streams.is_closed() {
            return;
        }
        if time > self.printed_until.borrow().as_str() {
            self.printed_until.replace(time.into());
        }
        let text =
            shorten(&anstream::adapter::strip_str(text.trim_end()).to_string().replace("\t", "  "), MAX_LINE_BYTES);
        let container = if self.has_siblings { self.container.as_str() } else { "" };
        tracing::info!(pod = self.pod.as_str(), container, "{text}");
    }
}
