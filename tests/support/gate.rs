//! Runs the binary under test in a clean environment, and follows it while it waits.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::{Kubeconfig, Object, Outcome, PATIENCE};

/// How long a gate that has logged a state gets to exit wrongly. A slow machine can only hide a fault here, never
/// invent one; `assert_passes_on` closes that gap.
const CHANCE_TO_EXIT: Duration = Duration::from_millis(300);

/// READYGATE_BIN, else the one that cargo built.
pub fn binary() -> PathBuf {
    let chosen = std::env::var_os("READYGATE_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_readygate").into());
    std::path::absolute(chosen).unwrap()
}

/// A run that has not started. It has a private folder, which is its HOME and its working directory.
#[derive(Clone)]
pub struct Gate {
    command_line: Vec<OsString>,
    env: BTreeMap<OsString, OsString>,
    folder: Arc<TempDir>,
}

impl Gate {
    /// The bare binary, with nothing set but HOME and PATH.
    pub fn command(args: &[&str]) -> Gate {
        Gate::program([binary()]).args(args)
    }

    /// As `command`, for a command line that ends by executing the binary.
    pub fn program(command_line: impl IntoIterator<Item = impl Into<OsString>>) -> Gate {
        let folder = Arc::new(tempfile::tempdir().unwrap());
        let home = folder.path().to_owned();
        Gate { command_line: command_line.into_iter().map(Into::into).collect(), env: BTreeMap::new(), folder }
            .env("HOME", home)
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .stdin("")
    }

    /// Waits for `targets` with a report, JSON logs, and a deadline beyond any test's patience.
    pub fn waiting_for(targets: &str) -> Gate {
        Gate::command(&[])
            .env("WAIT_FOR", targets)
            .env("WAIT_TIMEOUT", "240s")
            .env("WAIT_LOG_FORMAT", "json")
            .env("WAIT_REPORT", "report.json")
    }

    pub fn args(mut self, args: &[&str]) -> Gate {
        self.command_line.extend(args.iter().map(OsString::from));
        self
    }

    /// Has another program start it, such as `prlimit`.
    pub fn under(mut self, command_line: &[&str]) -> Gate {
        self.command_line.splice(..0, command_line.iter().map(Into::into));
        self
    }

    /// kubectl in the binary's place, with the same files and environment. The gate must have no arguments yet.
    pub fn kubectl(&self, args: &[&str]) -> Gate {
        let mut kubectl = self.clone();
        *kubectl.command_line.last_mut().unwrap() = "kubectl".into();
        kubectl.args(args)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Gate {
        self.env.insert(name.into(), value.as_ref().into());
        self
    }

    pub fn without_env(mut self, name: &str) -> Gate {
        self.env.remove(OsStr::new(name));
        self
    }

    pub fn timeout(self, duration: &str) -> Gate {
        self.env("WAIT_TIMEOUT", duration)
    }

    pub fn text_logs(self) -> Gate {
        self.without_env("WAIT_LOG_FORMAT")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file into the private folder.
    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Gate {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Writes a file, and puts its path in the variable `name`.
    pub fn env_file(self, name: &str, content: impl AsRef<[u8]>) -> Gate {
        let path = self.path(name);
        self.file(name, content).env(name, path)
    }

    pub fn stdin(self, content: impl AsRef<[u8]>) -> Gate {
        self.file("stdin", content)
    }

    pub fn kubeconfig(self, kubeconfig: &Kubeconfig) -> Gate {
        self.env_file("KUBECONFIG", kubeconfig.to_yaml())
    }

    pub fn start(self) -> RunningGate {
        let child = Command::new(&self.command_line[0])
            .args(&self.command_line[1..])
            .env_clear()
            .envs(&self.env)
            .current_dir(self.folder.path())
            .stdin(File::open(self.path("stdin")).unwrap())
            .stdout(File::create(self.path("stdout")).unwrap())
            .stderr(File::create(self.path("stderr")).unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", self.command_line[0]));
        RunningGate { child, folder: self.folder, started: Instant::now(), skipped_lines: 0 }
    }

    #[track_caller]
    pub fn run(self) -> Outcome {
        self.start().finish()
    }

    /// Runs with `WAIT_TIMEOUT=0`. A look lasts two seconds at most, so one that a loaded server left unanswered is
    /// taken again. A pass never is.
    #[track_caller]
    pub fn look(self) -> Outcome {
        let (gate, deadline) = (self.timeout("0"), Instant::now() + PATIENCE);
        loop {
            let outcome = gate.clone().run();
            if outcome.code == 0 || !outcome.stderr.contains("no answer") || Instant::now() > deadline {
                return outcome;
            }
        }
    }
}

/// A gate's process, killed on drop. A `target` argument is any part of one target's canonical form.
pub struct RunningGate {
    child: Child,
    folder: Arc<TempDir>,
    started: Instant,
    skipped_lines: usize,
}

impl RunningGate {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder().join(name)).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        self.read("stderr")
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Makes later waits ignore what has been logged so far.
    pub fn skip_log(&mut self) {
        self.skipped_lines = self.stderr().matches('\n').count();
    }

    #[track_caller]
    fn wait_until<T>(&mut self, what: &str, found: impl Fn(&[&str]) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let running = self.is_running();
            let log = self.stderr();
            let whole_lines = log.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
            if let Some(value) = found(&whole_lines.skip(self.skipped_lines).collect::<Vec<_>>()) {
                return value;
            }
            assert!(running, "the gate exited before it logged {what}:\n{log}");
            assert!(Instant::now() < deadline, "the gate never logged {what}:\n{log}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits for a log line that holds all of `words`, in either log format, and returns it.
    #[track_caller]
    pub fn wait_for_log(&mut self, words: &[&str]) -> String {
        self.wait_until(&format!("a line with {words:?}"), |lines| {
            lines.iter().find(|line| words.iter().all(|word| line.contains(word))).map(|line| line.to_string())
        })
    }

    /// Waits until the newest JSON line about `target` has this state, and returns its reason.
    #[track_caller]
    pub fn wait_for_state(&mut self, target: &str, state: &str) -> String {
        self.wait_for_reason(target, state, "")
    }

    /// As `wait_for_state`, with a reason that holds `words`.
    #[track_caller]
    pub fn wait_for_reason(&mut self, target: &str, state: &str, words: &str) -> String {
        self.wait_until(&format!("{target:?} as {state} {words}"), |lines| {
            let mut newest_first = lines.iter().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            let line = newest_first.find(|line| {
                line["state"].is_string() && line["target"].as_str().is_some_and(|name| name.contains(target))
            })?;
            let reason = line["reason"].as_str()?;
            (line["state"] == state && reason.contains(words)).then(|| reason.to_owned())
        })
    }

    /// Asserts that the gate shows `target` as pending and then goes on waiting. Returns the reason.
    #[track_caller]
    pub fn assert_waits(&mut self, target: &str) -> String {
        let reason = self.wait_for_state(target, "pending");
        self.assert_still_running();
        reason
    }

    /// As `assert_waits`, on a line logged after `change` began. The change must alter the state or the reason.
    #[track_caller]
    pub fn assert_waits_after<T>(&mut self, target: &str, change: impl FnOnce() -> T) -> String {
        self.skip_log();
        change();
        self.assert_waits(target)
    }

    #[track_caller]
    pub fn assert_still_running(&mut self) {
        std::thread::sleep(CHANCE_TO_EXIT);
        assert!(self.is_running(), "the gate should still be waiting:\n{}", self.stderr());
    }

    /// `name` is such as `TERM`.
    pub fn signal(&self, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.pid())]).status().unwrap();
        assert!(sent.success(), "cannot signal the gate:\n{}", self.stderr());
    }

    /// Stops the process, and lets it go on after `meanwhile`.
    pub fn pause<T>(&self, meanwhile: impl FnOnce() -> T) -> T {
        self.signal("STOP");
        // One that has just exited stays a zombie until it is waited for.
        let state = || fs::read_to_string(format!("/proc/{}/stat", self.pid())).unwrap();
        super::eventually("the gate stops", || [") T ", ") Z "].iter().any(|it| state().contains(it)).then_some(()));
        let result = meanwhile();
        self.signal("CONT");
        result
    }

    /// Sends SIGTERM, for a report of what the gate knows now.
    #[track_caller]
    pub fn interrupt(self) -> Outcome {
        self.signal("TERM");
        self.finish().assert_outcome("interrupted")
    }

    /// Waits for the exit, which must be 0 or 1, and no crash.
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let deadline = Instant::now() + PATIENCE;
        while self.is_running() {
            assert!(Instant::now() < deadline, "the gate never exited:\n{}", self.stderr());
            std::thread::sleep(Duration::from_millis(5));
        }
        let status = self.child.wait().unwrap();
        let Some(code @ (0 | 1)) = status.code() else { panic!("the gate ended with {status}:\n{}", self.stderr()) };
        // A panic is exit 1 too, so the code alone cannot tell.
        let has_crashed = ["a bug in readygate", "panicked at"].iter().any(|words| self.stderr().contains(words));
        assert!(!has_crashed, "the gate crashed:\n{}", self.stderr());
        let report = fs::read(self.folder().join("report.json")).ok();
        Outcome {
            code,
            stdout: self.read("stdout"),
            stderr: self.stderr(),
            report: report.map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).expect("the report is JSON")),
            elapsed: self.started.elapsed(),
        }
    }

    #[track_caller]
    pub fn assert_passes(self) -> Outcome {
        self.finish().assert_ready()
    }

    /// Asserts that the gate passes having seen this very version of `object`, and so no sooner.
    #[track_caller]
    pub fn assert_passes_on(self, object: &Object) -> Outcome {
        let outcome = self.assert_passes();
        let seen = outcome.objects().into_iter().find(|seen| seen["uid"] == object.uid());
        let version = seen.map(|seen| &seen["resourceVersion"]);
        assert!(version.is_some_and(|version| version == object.resource_version()), "passed too soon: {outcome}");
        outcome
    }
}

impl Drop for RunningGate {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
