//! The example chart's migrations, and the server's Pods that wait for them.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::namespace::Namespace;
use super::objects::{SCRIPT_UNTIL_LET_GO, name_of};
use super::{BUSYBOX_IMAGE, GATE_IMAGE, eventually, timestamp};

pub const EXAMPLE: &str = "chart-snippets/example";
pub const WEB: &str = "app.kubernetes.io/component=web";

pub fn migrating_with(script: &str) -> Value {
    json!({"global": {"readygate": {"image": GATE_IMAGE}}, "image": BUSYBOX_IMAGE, "migration": {"script": script}})
}

/// Runs until `Migration::let_go`. Each version is another script, and so another Job.
pub fn held_script(version: &str) -> String {
    format!("echo {version}; {SCRIPT_UNTIL_LET_GO}")
}

pub struct Migration<'a> {
    namespace: &'a Namespace,
    name: String,
}

impl<'a> Migration<'a> {
    /// Waits for the Job that runs `script`. How the chart names it is its own affair.
    #[track_caller]
    pub fn of(namespace: &'a Namespace, script: &str) -> Self {
        let job = eventually(&format!("a Job that runs {script:?}"), || {
            let jobs = namespace.list("jobs", "app.kubernetes.io/component=migrate");
            jobs.into_iter().find(|job| job["spec"]["template"]["spec"]["containers"][0]["command"][2] == script)
        });
        Self { namespace, name: name_of(&job).to_owned() }
    }

    pub fn job(&self) -> String {
        format!("job/{}", self.name)
    }

    #[track_caller]
    pub fn let_go(&self) {
        self.namespace.let_go(&self.selector());
    }

    #[track_caller]
    pub fn ended(&self) -> SystemTime {
        let finished = "/status/containerStatuses/0/state/terminated/finishedAt";
        timestamp(self.namespace.pod_with(&self.selector(), finished).pointer(finished).unwrap())
    }

    /// Waits for a server's Pod whose gate names this migration, and which has the field at `pointer`.
    #[track_caller]
    pub fn web_pod(&self, pointer: &str) -> Value {
        self.namespace.pod_where(WEB, pointer, |pod| {
            pod["spec"]["initContainers"].to_string().contains(&self.name) && pod.pointer(pointer).is_some()
        })
    }

    #[track_caller]
    pub fn assert_ended_before_its_server_started(&self) {
        let started = "/status/containerStatuses/0/state/running/startedAt";
        assert!(timestamp(self.web_pod(started).pointer(started).unwrap()) >= self.ended());
    }

    fn selector(&self) -> String {
        format!("job-name={}", self.name)
    }
}
