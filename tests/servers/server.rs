//! A server's process, with a folder and a port of its own.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::*;

pub const PROTOCOLS: [&str; 6] = ["postgres", "mysql", "redis", "mongodb", "amqp", "grpc"];

pub struct Server {
    pub port: u16,
    folder: TempDir,
    child: Option<Child>,
}

impl Server {
    /// Its folder has `ca.crt`, and a certificate and key for each of `server` (named localhost) and `client`.
    pub fn new() -> Server {
        static NEXT_PORT: AtomicU16 = AtomicU16::new(11_000);
        let (port, authority) = (NEXT_PORT.fetch_add(4, Ordering::Relaxed), Authority::new());
        let server = Server { port, folder: tempfile::tempdir().unwrap(), child: None };
        server.write("ca.crt", &authority.pem());
        for (file, name) in [("server", "localhost"), ("client", "app")] {
            let Identity { certificate, key } = authority.issue(name);
            server.write(&format!("{file}.pem"), &format!("{certificate}{key}"));
            server.write(&format!("{file}.crt"), &certificate);
            server.write(&format!("{file}.key"), &key);
        }
        server
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o600)).unwrap();
    }

    /// A shell in its folder, with its port in `PORT`.
    fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(&self.folder).stdin(Stdio::null());
        command.env("PORT", self.port.to_string()).envs(["HOME", "TMPDIR"].map(|name| (name, self.folder.path())));
        command
    }

    pub fn try_run(&self, script: &str) -> Output {
        self.shell(script).output().unwrap()
    }

    /// Returns its output.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let Output { status, stdout, stderr } = self.try_run(script);
        let output = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
        assert!(status.success(), "{script}: {output}");
        output
    }

    /// In place of any that runs.
    pub fn start(&mut self, script: &str) {
        self.stop();
        let log = File::create(self.path("log")).unwrap();
        let mut command = self.shell(script);
        self.child = Some(command.stdout(log.try_clone().unwrap()).stderr(log).process_group(0).spawn().unwrap());
    }

    fn stop(&mut self) {
        if let Some(mut child) = self.child.take() {
            self.try_run(&format!("kill -KILL -- -{}", child.id()));
            child.wait().unwrap();
        }
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.path("log")).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        // RabbitMQ can take over a minute to boot on a busy machine.
        let deadline = Instant::now() + 3 * PATIENCE;
        while !self.log().contains(text) {
            assert!(Instant::now() < deadline, "the server never logged {text:?}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// In `target`, `PORT` is its port and `DIR` its folder.
    pub fn gate(&self, target: &str) -> Gate {
        let target = target.replace("PORT", &self.port.to_string()).replace("DIR/", &self.path(""));
        Gate::waiting_for(&target).env("WAIT_LOG_LEVEL", "trace")
    }

    /// Also asserts that no output holds the password that the tests use.
    #[track_caller]
    pub fn assert_ready(&self, target: &str, reason: &str) {
        let outcome = self.gate(target).look().assert_ready();
        assert_contains(&outcome.reasons(), &[reason]);
        assert_lacks(&outcome.everything(), &["hunter2"]);
    }

    #[track_caller]
    pub fn assert_pending(&self, target: &str, reason: &str) {
        let outcome = self.gate(target).look().assert_pending();
        assert_contains(&outcome.reasons(), &[reason]);
        assert_lacks(&outcome.everything(), &["hunter2"]);
    }

    /// Asserts that the server's own client, which `script` runs, and a look at `target` both come to `works`.
    #[track_caller]
    pub fn assert_agrees(&self, script: &str, target: &str, works: bool) -> Outcome {
        // We go first, so that the client has warmed no cache for us.
        let ours = self.gate(target).look();
        let theirs = self.try_run(&script.replace("PORT", &self.port.to_string()).replace("DIR/", &self.path("")));
        assert_eq!(theirs.status.success(), works, "{script}: {theirs:?}");
        assert_lacks(&ours.everything(), &["hunter2"]);
        if works { ours.assert_ready() } else { ours.assert_pending() }
    }

    /// A gate that tries `target` every 100 ms for as long as it runs, whether or not it holds.
    pub fn prober(&self, target: &str) -> Gate {
        self.gate(target).env("WAIT_PROBE_INTERVAL", "100ms").env("WAIT_STABLE_FOR", "2500ms")
    }

    /// The lines that a gate adds to the log while it probes `target` ten times a second for up to 3 s.
    pub fn logged_while_probing(&self, target: &str) -> Vec<String> {
        let before = self.log().lines().count();
        assert_ne!(self.prober(target).timeout("3s").run().report["outcome"], "error");
        self.log().lines().skip(before).map(str::to_owned).collect()
    }

    /// The one line allowed is for a try that the gate's exit cuts off.
    #[track_caller]
    pub fn assert_logs_nothing(&self, target: &str) {
        let logged = self.logged_while_probing(target);
        assert!(logged.len() <= 1, "{logged:#?}");
    }

    pub fn assert_is_taken_for_no_other_protocol(&self, own: &str) {
        side_by_side(PROTOCOLS.into_iter().filter(|other| *other != own), |other| {
            let outcome = self.gate(&format!("{other}://localhost:PORT")).timeout("1s").run().assert_outcome("timeout");
            assert_ne!(outcome.states(), ["ready"]);
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("the server's log ends:\n{}", &log[log.ceil_char_boundary(log.len().saturating_sub(3000))..]);
        }
    }
}
